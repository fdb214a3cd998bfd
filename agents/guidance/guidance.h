// Analytic guidance laws. Each function returns the desired velocity over the ground, before
// collision avoidance by the potential field.
#pragma once

#include "agents/navigation/navigator.h"
#include "agents/planning/mission/formation_plan.h"

// The target as the vehicle predicts it.
typedef struct {
    vec_t position, velocity; // At the current time.
    vec_t mean_velocity;      // Averaged over the target's zigzags.
    double age_s;             // Age of the last fix.
} target_estimate_t;

// Converges on the moving `station`.
vec_t guidance_keep_station(const mission_t *mission, const navigator_t *navigator,
                            formation_station_t station);

// Circles `centre`.
vec_t guidance_loiter(const mission_t *mission, const navigator_t *navigator, vec_t centre);

// Follows the target at the standoff distance, with the bow, and so the sonar, pointing at it.
vec_t guidance_trail_target(const mission_t *mission, const navigator_t *navigator,
                            target_estimate_t target);

// Approaches the station at `bearing_rad` and `distance_m` from the target, going around the target
// and never through it.
vec_t guidance_approach_station(const mission_t *mission, const navigator_t *navigator,
                                target_estimate_t target, double bearing_rad, double distance_m);

// Closes on the target from `bearing_rad`, as the mission's goal requires.
vec_t guidance_capture_target(const mission_t *mission, const navigator_t *navigator,
                              target_estimate_t target, double bearing_rad);
