// Route parameters that are derived from a vehicle's hull.
#pragma once

#include "proto/messages.h"

// Returns the length scale of a vehicle's manoeuvres: its turn radius, or 3 s at top speed if that
// is more.
static inline double hull_get_manoeuvre_m(const Shoal__Hull *hull) {
    return max_double(hull->turn_radius_m, 3 * hull->max_speed_mps);
}

// Returns the default speed of a route.
static inline double hull_get_cruise_speed_mps(const Shoal__Hull *hull) {
    return 0.6 * hull->max_speed_mps;
}

// Returns the default clearance of a route, which leaves space for a U-turn.
static inline double hull_get_default_clearance_m(const Shoal__Hull *hull) {
    return 4 * hull_get_manoeuvre_m(hull);
}

// Returns whether the vehicle can change its depth. It does so with fins, which need speed.
static inline bool hull_has_depth_control(const Shoal__Hull *hull) {
    return hull->actuators == ACTUATORS(FINS);
}

// Returns the lowest speed through the water at which fins control the depth, with a margin.
static inline double hull_get_min_speed_mps(const Shoal__Hull *hull) {
    return 0.25 * hull->max_speed_mps;
}

// Returns the radius of a holding circle or a spiral. It exceeds the turn radius, since a current
// widens the downstream half of a turn.
static inline double hull_get_hold_radius_m(const Shoal__Hull *hull) {
    return 1.6 * hull_get_manoeuvre_m(hull);
}

// Returns the time constant of the depth autopilot, which follows Froude scaling.
static inline double hull_get_depth_time_constant_s(const Shoal__Hull *hull) {
    return 12 * sqrt(hull->turn_radius_m);
}

#define DEPTH_TOLERANCE_M 2.0 // A vehicle is at a mark's depth if its error is at most this.

// Returns a lower bound on the rate of climb or dive at `speed_mps` through the water. The fins'
// moment grows with the square of the speed, and acts against a constant righting moment.
static inline double hull_get_depth_rate_mps(const Shoal__Hull *hull, double speed_mps) {
    speed_mps = max_double(speed_mps, hull_get_min_speed_mps(hull));
    return speed_mps * min_double(0.9 * square(speed_mps / hull->max_speed_mps) - 0.03, 0.35);
}

// Returns the largest change of depth that the vehicle completes in `duration_s` at `speed_mps`.
static inline double hull_get_max_depth_change_m(const Shoal__Hull *hull, double speed_mps,
                                                 double duration_s) {
    double time_constant_count = min_double(duration_s / hull_get_depth_time_constant_s(hull), 20);
    return min_double(DEPTH_TOLERANCE_M + hull_get_depth_rate_mps(hull, speed_mps) * duration_s,
                      DEPTH_TOLERANCE_M * maths_exp(time_constant_count));
}

// Returns the time in which a spiral reduces a depth error from `from_m` to `to_m`.
static inline double hull_get_spiral_duration_s(const Shoal__Hull *hull, double from_m,
                                                double to_m) {
    return max_double((from_m - to_m) /
                          hull_get_depth_rate_mps(hull, hull_get_cruise_speed_mps(hull)),
                      hull_get_depth_time_constant_s(hull) * maths_log(from_m / to_m));
}
