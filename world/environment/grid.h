// One quantity on a grid of time, depth, latitude and longitude: the hyperslab of a file that a
// scenario needs.
#pragma once

#include "core/arena.h"

#include <stdint.h>

enum { AXIS_TIME, AXIS_DEPTH, AXIS_LAT, AXIS_LON, AXIS_COUNT };

typedef struct {
    double low, high;
} value_range_t;

// Times are in seconds since the start of the run. Longitudes are unwrapped across the
// antimeridian.
typedef struct {
    double *coordinates; // in ascending order
    size_t count;
    value_range_t extent; // of the whole file; unbounded if the file lacks this axis
} grid_axis_t;

typedef struct {
    grid_axis_t axes[AXIS_COUNT];
    float *values; // the last axis varies fastest; NaN marks a missing value
    uint64_t hash; // of the axes and the values
} grid_t;

static inline size_t grid_get_value_count(const grid_t *grid) {
    return grid->axes[0].count * grid->axes[1].count * grid->axes[2].count * grid->axes[3].count;
}

grid_t *grid_copy(arena_t *arena, const grid_t *grid);

// Returns the index of the last node at or before `coordinate`, but at most count - 2 (0 for a
// single node). Stores the relative position between that node and the next, in [0, 1], in
// `*fraction`.
size_t grid_axis_find_node(const grid_axis_t *axis, double coordinate, double *fraction);

// Interpolates multilinearly among the neighbours that have a value. Returns NaN if none has one,
// or if `point` is outside the file's extent.
double grid_sample(const grid_t *grid, const double point[AXIS_COUNT]);

// Replaces each missing value with the value of the depth level above it.
void grid_extrapolate_downward(grid_t *grid);

// Returns the minimum and maximum, ignoring missing values. low > high if all are missing.
value_range_t grid_get_value_range(const grid_t *grid);
