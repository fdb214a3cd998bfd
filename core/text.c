#include "core/text.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool text_parse_number(const char *text, double *value) {
    char *end;
    *value = strtod(text, &end) + 0.0; // the addition turns -0 into 0
    return *text && !*end && !text[strspn(text, "0123456789+-.eE")] && isfinite(*value);
}

const char *text_format_exact(char buffer[NUMBER_BUFFER_BYTES], double value) {
    for (int digit_count = 15; digit_count <= 17; digit_count++) {
        snprintf(buffer, NUMBER_BUFFER_BYTES, "%.*g", digit_count, value);
        if (strtod(buffer, NULL) == value)
            break;
    }
    return buffer;
}

// Uses integer arithmetic, since printf's %f would dominate the run time of an export.
const char *text_format_fixed(char buffer[NUMBER_BUFFER_BYTES], double value, int decimals) {
    static const double scales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    double scaled = round(fabs(value) * scales[decimals]);
    if (!(scaled < 1e18))
        return text_format_exact(buffer, value);
    uint64_t digits = (uint64_t)scaled;
    bool is_negative = value < 0 && digits;
    for (; decimals && digits % 10 == 0; decimals--)
        digits /= 10;
    char *cursor = buffer + NUMBER_BUFFER_BYTES;
    *--cursor = '\0';
    for (int digit_index = 0; digits || digit_index <= decimals; digit_index++, digits /= 10) {
        if (digit_index && digit_index == decimals)
            *--cursor = '.';
        *--cursor = (char)('0' + digits % 10);
    }
    if (is_negative)
        *--cursor = '-';
    return cursor;
}
