// Error reporting: a one-sentence message for the user, and the matching process exit status.
#pragma once

#include <assert.h>
#include <stdbool.h>

#ifdef NDEBUG
#error "Shoal asserts its invariants in release builds too"
#endif

enum { EXIT_BAD_INPUT = 2, EXIT_UNSUCCESSFUL_RUN = 3 };

typedef struct {
    char message[1024];
    int exit_status;
} error_info_t;

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// Format the message of `error`, with the exit status EXIT_BAD_INPUT or EXIT_FAILURE respectively.
// Both return false, so that a caller can `return error_set_bad_input(...)`.
bool error_set_bad_input(error_info_t *error, const char *format, ...) PRINTF_LIKE(2);
bool error_set_failure(error_info_t *error, const char *format, ...) PRINTF_LIKE(2);

// Prints the message on standard error and returns the exit status.
int error_report(const error_info_t *error);
