// The object steers for the widest gap between the vehicles within flee_m, and zigzags while there
// are none.
#include "world/objects/motion/steering.h"
#include "world/objects/motion/zigzag.h"

typedef struct {
    zigzag_t zigzag;
    double *bearings_rad; // a buffer with capacity for one bearing per vehicle
} flee_state_t;

static void *create_state(arena_t *arena, const motion_settings_t *settings,
                          const world_state_t *world_state, rng_t *rng) {
    flee_state_t *flee = ARENA_NEW(arena, flee_state_t, 1);
    zigzag_init(&flee->zigzag, settings, rng);
    flee->bearings_rad = ARENA_NEW(arena, double, world_state->vehicle_count);
    return flee;
}

// Stores the bearing of each active vehicle within flee_m in `bearings_rad`. Returns their count.
static size_t collect_pursuer_bearings(const motion_instance_t *instance,
                                       const world_state_t *world_state, double *bearings_rad) {
    size_t pursuer_count = 0;
    for (size_t i = 0; i < world_state->vehicle_count; i++) {
        const body_t *vehicle = &world_state->bodies[i];
        vec_t offset = vec_sub(vehicle->position, instance->body->position);
        if (!vehicle->is_lost && body_get_slant_range_squared(vehicle, instance->body) <=
                                     square(instance->settings->flee_m))
            bearings_rad[pursuer_count++] = vec_bearing(offset);
    }
    return pursuer_count;
}

static void step_flee(motion_instance_t *instance, const world_state_t *world_state) {
    flee_state_t *flee = instance->state;
    size_t pursuer_count = collect_pursuer_bearings(instance, world_state, flee->bearings_rad);
    if (!pursuer_count) {
        zigzag_step(&flee->zigzag, instance, world_state);
        return;
    }
    double gap_width_rad;
    double escape_bearing_rad =
        find_widest_bearing_gap(flee->bearings_rad, pursuer_count, &gap_width_rad);
    instance->steering.remaining_turn_rad =
        wrap_rad(escape_bearing_rad - instance->body->heading_rad);

    // The turn changes at every tick, so the periodic check for hazards is not enough.
    steering_avoid_hazards(instance, &world_state->chart);
    steering_move_body(instance, world_state);
}

const motion_t flee_motion = {.name = "flee", .create_state = create_state, .step = step_flee};
