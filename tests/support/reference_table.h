// Reads the CSV tables of tests/reference.
#pragma once

#include "core/config/settings.h"

typedef struct {
    string_list_t column_names, cells;
    size_t row_count;
} reference_table_t;

// Reads tests/reference/NAME.csv, or fails the test.
reference_table_t reference_table_read(const char *name);
const char *reference_get_string(const reference_table_t *table, size_t row, const char *column);

// Returns NaN for an empty cell.
double reference_get_number(const reference_table_t *table, size_t row, const char *column);
