// A grid of square cells over a box, indexed row by row from its south-west corner.
#pragma once

#include "core/math/geometry.h"

#include <stddef.h>

typedef struct {
    vec_t origin;
    double cell_m;
    int row_count, column_count;
} raster_t;

typedef struct {
    vec_t apex, forward;
    double range_m, cos_half_angle;
} sector_t;

raster_t raster_from_box(box_t box, double cell_m);

static inline size_t raster_get_cell_count(const raster_t *raster) {
    return (size_t)raster->row_count * (size_t)raster->column_count;
}

vec_t raster_get_cell_centre(const raster_t *raster, size_t cell_index);

// Converts `point` to fractional (row, column) coordinates.
static inline vec_t raster_to_cell_coordinates(const raster_t *raster, vec_t point) {
    return vec_scale(vec_sub(point, raster->origin), 1 / raster->cell_m);
}

// Sets `*cell_index` to the cell that contains `point`. Returns false if it is outside the raster.
static inline bool raster_find_cell(const raster_t *raster, vec_t point, size_t *cell_index) {
    vec_t coordinates = raster_to_cell_coordinates(raster, point);
    if (!(coordinates.north >= 0 && coordinates.east >= 0 &&
          coordinates.north < raster->row_count && coordinates.east < raster->column_count))
        return false;
    *cell_index = (size_t)(int)coordinates.north * (size_t)raster->column_count +
                  (size_t)(int)coordinates.east;
    return true;
}

// Multiplies by `factor` the value of each cell whose centre is in `sector`. Returns the total
// decrease.
double raster_scale_sector(const raster_t *raster, double *values, sector_t sector, double factor);
