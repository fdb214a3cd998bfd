// The object motion extension point. A motion steps the body of one object, such as a target or a
// noise source. It is one file in this directory, and one entry in motion.c.
#pragma once

#include "core/rng.h"
#include "world/state.h"

// The number of draws at the start of an object's random stream that are reserved for
// create_state, so that a seed gives the same start pose with every motion.
enum { MOTION_RESERVED_DRAW_COUNT = 2 };

// One struct serves all motions, since a stored scenario lists every key whichever motion it uses.
typedef struct {
    double turn_rate_dps;
    double turn_deg, min_leg_s, max_leg_s; // of a zigzag
    double flee_m;
} motion_settings_t;

// The turn-rate-limited steering of steering.h.
typedef struct {
    vec_t forward; // the unit vector of the body's heading
    double turn_rate_rad_per_s;
    double remaining_turn_rad; // positive to starboard
    int64_t avoidance_period_ticks;
    bool is_confined; // it turns back at the border of the search area
} steering_t;

// One object's motion during one episode.
typedef struct {
    const motion_settings_t *settings;
    body_t *body;
    rng_t rng;
    steering_t steering;
    void *state; // the result of create_state
} motion_instance_t;

typedef struct {
    const char *name; // the value of `target.motion`

    // Returns the motion's own state, allocated in `arena`. It may draw up to
    // MOTION_RESERVED_DRAW_COUNT numbers from `rng`. May be NULL.
    void *(*create_state)(arena_t *arena, const motion_settings_t *settings,
                          const world_state_t *world_state, rng_t *rng);

    // Advances instance->body by one tick, including its previous_position.
    void (*step)(motion_instance_t *instance, const world_state_t *world_state);
} motion_t;

// The index of `none`, which means that the object does not exist. It has no functions.
enum { MOTION_NONE };

extern const motion_t *const motion_registry[]; // ends with NULL

// Returns the index in motion_registry of the motion called `name`, or -1.
int motion_find_index(const char *name);
