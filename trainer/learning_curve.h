// Writes a training's learning curve: a CSV file with one row for each reported score.
#pragma once

#include "core/error.h"

#include <stdint.h>
#include <stdio.h>

typedef struct {
    FILE *file;          // NULL unless it is open
    size_t column_count; // excluding `updates` and `wall_s`
} learning_curve_t;

// Opens `path` for the NULL-terminated `column_names`. If `resume_bytes` is positive and the file
// exists, truncates it to that size and appends to it; otherwise starts a new file with a header.
bool learning_curve_open(learning_curve_t *curve, const char *path, const char *const *column_names,
                         long resume_bytes, error_info_t *error);

// Writes and flushes one row. `values` has one number for each column.
void learning_curve_append_row(learning_curve_t *curve, uint64_t update_count, double elapsed_s,
                               const double *values);

// Flushes the file and returns its size, which a checkpoint stores as `resume_bytes`.
long learning_curve_flush(learning_curve_t *curve);

// Returns whether the file `path` is empty, or starts as a learning curve does.
bool learning_curve_is_curve_file(const char *path);

void learning_curve_close(learning_curve_t *curve);
