// The on-board motion model of a vehicle in a leader-follower formation, including its autopilot.
#pragma once

#include "core/math/geometry.h"

typedef struct {
    vec_t position;
    double heading_rad, speed_mps;
    double rudder;                         // from -1 to 1, positive to starboard
    double course_rad, speed_setpoint_mps; // the autopilot's setpoints
} motion_state_t;

// Advances the rudder, heading and speed by one short step of a usimmarine's response to its
// setpoints.
void motion_step_autopilot(motion_state_t *motion, double step_s);

// Advances the whole state by any `elapsed_s`, in water that moves at the velocity `current`.
void motion_advance(motion_state_t *motion, vec_t current, double elapsed_s);

// Sets the heading and speed from a reading `elapsed_s` later, and estimates the rudder, which no
// sensor measures.
void motion_apply_reading(motion_state_t *motion, double elapsed_s, double heading_rad,
                          double speed_mps);

// Advances the position at constant velocity.
void motion_extrapolate(motion_state_t *motion, vec_t current, double elapsed_s);

// Returns the fraction of a small heading error that the autopilot removes per second.
double motion_get_heading_gain(const motion_state_t *motion);

// Returns how many equal steps divide `elapsed_s` finely enough for motion_step_autopilot.
static inline int motion_count_steps(double elapsed_s) {
    return (int)min_double(ceil(elapsed_s / 0.1 - 1e-6), 1e4);
}

static inline vec_t motion_get_velocity(const motion_state_t *motion) {
    return vec_scale(vec_from_heading(motion->heading_rad), motion->speed_mps);
}
