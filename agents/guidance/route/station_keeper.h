// Holds a vehicle that cannot hover near a position, and at its depth.
#pragma once

#include "agents/guidance/route/steering.h"

typedef struct {
    vec_t station;
    orbit_t orbit;
    // If set, the vehicle circles `orbit` unless the current is strong enough to head into.
    // Otherwise it heads into any current and drifts in slack water, until it has a depth error.
    bool must_circle;

    bool is_heading_upstream;
    bool is_returning; // from `return_start` to `station`
    vec_t return_start;
} station_keeper_t;

// Returns a keeper whose orbit is centred on `station`, and begins with a turn into the current.
station_keeper_t station_keeper_new(const steering_t *steering, vec_t station, bool must_circle);

// Returns the next setpoint. A drifting vehicle keeps the heading of `previous_setpoint`.
setpoint_t station_keeper_update(station_keeper_t *keeper, const steering_t *steering,
                                 setpoint_t previous_setpoint);
