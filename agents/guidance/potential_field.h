// The potential field that converts a desired velocity into a collision-free heading and speed.
//
// The desired velocity attracts. Each obstacle and teammate repels with the potential whose
// gradient is the paper's equation 4. A vehicle that needs 108 m to turn cannot follow the local
// gradient, so it selects the setpoint with the lowest potential along the resulting path.
#pragma once

#include "agents/guidance/obstacle_tracks.h"

typedef struct {
    double heading_rad, speed_mps; // Through the water.
    bool is_avoiding;
    double stopped_since_s; // When the stop began, if `speed_mps` is 0.
} field_setpoint_t;

// How predictable the vehicle's teammates are.
typedef enum {
    NEIGHBOURS_INDEPENDENT,  // Any teammate may turn at any time.
    NEIGHBOURS_IN_FORMATION, // A teammate with the same velocity keeps that velocity.
    NEIGHBOURS_IN_LINE,      // In addition, the schedule is more accurate than an old report.
} neighbour_model_t;

// Returns the setpoint for the desired `ground_velocity`. While avoiding, a change from the
// `previous` setpoint has a small cost.
field_setpoint_t potential_field_steer(const mission_t *mission, const navigator_t *navigator,
                                       const obstacle_tracks_t *obstacles, vec_t ground_velocity,
                                       neighbour_model_t neighbour_model,
                                       field_setpoint_t previous);
