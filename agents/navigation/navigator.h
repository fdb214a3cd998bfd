// A vehicle's estimate of its own motion and of the current.
#pragma once

#include "proto/messages.h"

#define CURRENT_TIME_CONSTANT_S 200.0

typedef struct {
    double time_s;
    pose_t pose;
    vec_t forward; // the unit vector along the heading
    double speed_mps, depth_m;
    vec_t current; // in m/s: the drift of position readings from dead reckoning
} navigator_t;

void navigator_update(navigator_t *navigator, const observation_t *observation);

static inline vec_t navigator_get_ground_velocity(const navigator_t *navigator) {
    return vec_add_scaled(navigator->current, navigator->forward, navigator->speed_mps);
}

// Returns the position of `contact`, which must be from the current tick.
vec_t navigator_locate_contact(const navigator_t *navigator, const contact_t *contact);
