#include "core/csv_writer.h"

#include "core/text.h"

#include <math.h>
#include <string.h>

void csv_write_string(FILE *out, const char *text, char terminator) {
    double number;
    bool is_formula = *text && strchr("=+-@\t\r", *text) && !text_parse_number(text, &number);
    if (!is_formula && !strpbrk(text, ",;\"\r\n")) {
        fputs_unlocked(text, out);
    } else {
        fputs_unlocked(is_formula ? "\"'" : "\"", out);
        for (; *text; text++) {
            if (*text == '"')
                putc_unlocked('"', out);
            putc_unlocked(*text, out);
        }
        putc_unlocked('"', out);
    }
    putc_unlocked(terminator, out);
}

void csv_write_number(FILE *out, double value, int decimals, char terminator) {
    char buffer[NUMBER_BUFFER_BYTES];
    if (!isnan(value))
        fputs_unlocked(text_format_fixed(buffer, value, decimals), out);
    putc_unlocked(terminator, out);
}
