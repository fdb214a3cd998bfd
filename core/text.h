// Conversion between numbers and text.
#pragma once

#include <stdbool.h>

enum { NUMBER_BUFFER_BYTES = 40 };

// Parses `text` into `*value`. Returns false unless all of it is one finite decimal number.
bool text_parse_number(const char *text, double *value);

// Formats `value` with the first precision from 15 to 17 digits that round-trips. Returns `buffer`.
const char *text_format_exact(char buffer[NUMBER_BUFFER_BYTES], double value);

// Formats `value` rounded to `decimals` digits (at most 9), without trailing zeros or a negative
// zero. Returns a pointer into `buffer`, not necessarily to its start.
const char *text_format_fixed(char buffer[NUMBER_BUFFER_BYTES], double value, int decimals);
