// A scenario's map projection and start time. The plane is the transverse Mercator projection of
// WGS 84 about the origin, true to scale on the origin's meridian.
#pragma once

#include "core/math/geometry.h"

typedef struct {
    double lat_deg, lon_deg;
} geodetic_position_t;

typedef struct {
    bool has_origin, has_start_time;
    geodetic_position_t origin;
    double origin_northing_m; // from the equator
    double start_time_s;      // Unix time at the start of the run
} projection_t;

void projection_set_origin(projection_t *projection, geodetic_position_t origin);

// Returns the position of `geodetic` in metres from the origin. The longitude may be in [-180, 180]
// or [0, 360].
vec_t projection_to_plane(const projection_t *projection, geodetic_position_t geodetic);

// Inverts the projection, with the longitude in [-180, 180). Sets `*true_north`, unless it is NULL,
// to the unit vector of true north on the plane.
geodetic_position_t projection_to_geodetic(const projection_t *projection, vec_t position,
                                           vec_t *true_north);

// Wraps `angle_deg` to [-180, 180).
static inline double wrap_deg(double angle_deg) {
    return angle_deg - 360 * floor(angle_deg / 360 + 0.5);
}
