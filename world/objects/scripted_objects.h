// Places and steps the objects of an episode: the bodies that the world moves itself.
#pragma once

#include "core/config/settings.h"
#include "world/objects/motion/motion.h"

// How an object's start pose is drawn. A NaN position, bearing or heading is random.
typedef struct {
    double north_m, east_m;
    double min_offset_m, max_offset_m, bearing_deg; // of a displacement from that position
    double heading_deg;
} placement_settings_t;

// The description of one object, which is independent of the seed.
typedef struct {
    const char *id; // also names its random stream
    object_class_t object_class;
    double depth_m, speed_mps, radius_m, noise_radius_m;
    const motion_t *motion;
    motion_settings_t motion_settings;
    const placement_settings_t *placement; // NULL for a random pose in the search area
    bool is_confined;                      // if it starts in the search area, it stays there
} object_spec_t;

typedef LIST_OF(object_spec_t) object_spec_list_t;

typedef struct scripted_objects scripted_objects_t;

// Creates state->objects from `specs`, whose items must outlive the result. Their bodies are the
// specs.count entries of state->bodies after the vehicles. The vehicles and the chart must be set.
scripted_objects_t *scripted_objects_new(arena_t *arena, object_spec_list_t specs, uint64_t seed,
                                         world_state_t *state);

// Returns the first object's body that is on land, in too shallow water or off the chart, or NULL.
const body_t *scripted_objects_find_grounded_body(const world_state_t *state);

void scripted_objects_step(scripted_objects_t *objects, const world_state_t *state);
