// The steering laws of the route follower: tracking a line or a circle across a current, and
// choosing the direction of a sharp turn from the chart.
#pragma once

#include "agents/navigation/navigator.h"
#include "agents/planning/hull.h"

#define POSITION_TIME_CONSTANT_S 20.0

typedef struct {
    double heading_rad, speed_mps;
} setpoint_t;

typedef struct {
    vec_t centre;
    double turn_sign; // 1 for clockwise, -1 for anticlockwise
} orbit_t;

typedef struct {
    const Shoal__Hull *hull;
    const navigator_t *navigator;
    chart_t chart;
    double manoeuvre_m;

    // The follower updates these before each decision.
    vec_t current;
    double depth_m; // the depth setpoint

    double turn_sign; // of the sharp turn in progress near a hazard; 0 if there is none
} steering_t;

// Returns whether the vehicle has depth control and a depth error of more than `tolerance_m`.
static inline bool steering_has_depth_error(const steering_t *steering, double tolerance_m) {
    return hull_has_depth_control(steering->hull) &&
           fabs(steering->navigator->depth_m - steering->depth_m) > tolerance_m;
}

// Returns the unit course that converges on the leg from `from` to `to`. With `must_reach`, the
// lookahead shrinks near `to`.
vec_t steering_compute_leg_course(const steering_t *steering, vec_t from, vec_t to,
                                  bool must_reach);

// Returns the setpoint for `ground_mps` on `course`. At the speed limit, cancelling the cross-track
// current has priority over along-track speed. The speed through the water is at least a fraction
// of `nominal_mps`, and enough to correct a depth error.
setpoint_t steering_hold_ground_speed(const steering_t *steering, vec_t course, double ground_mps,
                                      double nominal_mps);

// Returns the setpoint for `water_mps` on `course`, or for a higher speed if the vehicle would not
// progress against the current.
setpoint_t steering_hold_water_speed(const steering_t *steering, vec_t course, double water_mps);

// Returns the setpoint that converges on the circle of the hull's hold radius.
setpoint_t steering_follow_orbit(const steering_t *steering, orbit_t orbit);

// Returns an orbit through `position` that is clear of the chart, or else the one with the most
// clearance.
orbit_t steering_choose_orbit(const steering_t *steering, vec_t position);

// Returns the heading to command for `heading_rad`. Near a hazard, a sharp turn is made in the
// opposite direction if that has more clearance.
double steering_guard_turn(steering_t *steering, double heading_rad);
