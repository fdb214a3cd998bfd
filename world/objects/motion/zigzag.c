// The object turns alternately to port and starboard by turn_deg, after legs of random duration.
#include "world/objects/motion/zigzag.h"

#include "world/objects/motion/steering.h"

void zigzag_init(zigzag_t *zigzag, const motion_settings_t *settings, rng_t *rng) {
    zigzag->next_turn_sign = rng_bernoulli(rng, 0.5) ? 1 : -1;
    zigzag->remaining_leg_s = rng_uniform_range(rng, settings->min_leg_s, settings->max_leg_s);
}

static void update_turn(zigzag_t *zigzag, motion_instance_t *instance, double step_s) {
    const motion_settings_t *settings = instance->settings;
    if (instance->steering.remaining_turn_rad != 0)
        return;
    zigzag->remaining_leg_s -= step_s;
    if (zigzag->remaining_leg_s > 0)
        return;
    instance->steering.remaining_turn_rad = zigzag->next_turn_sign * radians(settings->turn_deg);
    zigzag->next_turn_sign = -zigzag->next_turn_sign;
    zigzag->remaining_leg_s =
        rng_uniform_range(&instance->rng, settings->min_leg_s, settings->max_leg_s);
}

void zigzag_step(zigzag_t *zigzag, motion_instance_t *instance, const world_state_t *world_state) {
    update_turn(zigzag, instance, world_state->step_s);
    steering_step(instance, world_state);
}

static void *create_state(arena_t *arena, const motion_settings_t *settings,
                          const world_state_t *world_state, rng_t *rng) {
    (void)world_state;
    zigzag_t *zigzag = ARENA_NEW(arena, zigzag_t, 1);
    zigzag_init(zigzag, settings, rng);
    return zigzag;
}

static void step_zigzag(motion_instance_t *instance, const world_state_t *world_state) {
    zigzag_step(instance->state, instance, world_state);
}

const motion_t zigzag_motion = {
    .name = "zigzag", .create_state = create_state, .step = step_zigzag};
