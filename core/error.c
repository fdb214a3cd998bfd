#include "core/error.h"

#include "core/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

// A message may quote a scenario or a participant, and is printed and recorded.
static void format_error(error_info_t *error, int exit_status, const char *format,
                         va_list arguments) {
    vsnprintf(error->message, sizeof error->message, format, arguments);
    utf8_make_printable(error->message);
    error->exit_status = exit_status;
}

bool error_set_bad_input(error_info_t *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    format_error(error, EXIT_BAD_INPUT, format, arguments);
    va_end(arguments);
    return false;
}

bool error_set_failure(error_info_t *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    format_error(error, EXIT_FAILURE, format, arguments);
    va_end(arguments);
    return false;
}

int error_report(const error_info_t *error) {
    fprintf(stderr, "shoal: %s\n", error->message);
    return error->exit_status;
}
