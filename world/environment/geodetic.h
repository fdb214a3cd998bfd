// Converts positions and boxes between the scenario's plane and latitude and longitude.
#pragma once

#include "core/geo/projection.h"
#include "world/environment/grid.h"

typedef struct {
    value_range_t lat_deg, lon_deg;
} geodetic_bounds_t;

// Returns the geodetic position with a longitude within 180 degrees of the origin's, so that it is
// continuous across the antimeridian. `true_north` may be NULL.
geodetic_position_t geodetic_unproject_unwrapped(const projection_t *projection, vec_t position,
                                                 vec_t *true_north);

// Returns the smallest bounds that contain `box`.
geodetic_bounds_t geodetic_get_enclosing_bounds(const projection_t *projection, box_t box);

// Returns the largest box that lies inside `bounds`.
box_t geodetic_get_inscribed_box(const projection_t *projection, geodetic_bounds_t bounds);
