// Writes CSV fields. The stream is not locked, so only one thread may write to it at a time.
#pragma once

#include <stdio.h>

// Writes `text` as one CSV field, then `terminator`. Text that a spreadsheet would evaluate as a
// formula is escaped.
void csv_write_string(FILE *out, const char *text, char terminator);

// Writes `value` as one CSV field, then `terminator`. NaN gives an empty field.
void csv_write_number(FILE *out, double value, int decimals, char terminator);
