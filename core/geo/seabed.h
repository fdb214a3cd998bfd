// Bathymetry as a raster with one depth per cell. Land has a depth of 0 or less.
#pragma once

#include "core/geo/raster.h"

typedef struct {
    raster_t raster;
    const float *depth_m; // per cell, NaN where unknown; NULL if there is no bathymetry
} seabed_t;

// Returns the depth at `position`: NaN where it is unknown, and infinity if there is no bathymetry.
static inline double seabed_get_depth_m(const seabed_t *seabed, vec_t position) {
    if (!seabed->depth_m)
        return INFINITY;
    size_t cell_index;
    if (!raster_find_cell(&seabed->raster, position, &cell_index))
        return NAN;
    return seabed->depth_m[cell_index];
}

// Returns whether every cell within `clearance_m` of the segment is known to be deeper than
// `depth_m`. A cell that the segment only touches counts, so no path passes between two diagonal
// cells.
bool seabed_is_segment_clear(const seabed_t *seabed, vec_t from, vec_t to, double depth_m,
                             double clearance_m);

// Sets `*shallow_point` to the nearest point within `radius_m` of `position` that is not known to
// be deeper than `depth_m`. Returns false if there is none.
bool seabed_find_nearest_shallow(const seabed_t *seabed, vec_t position, double depth_m,
                                 double radius_m, vec_t *shallow_point);
