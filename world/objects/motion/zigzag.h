// The zigzag pattern, which other motions may embed.
#pragma once

#include "world/objects/motion/motion.h"

typedef struct {
    double remaining_leg_s; // counts down only while the object is not turning
    double next_turn_sign;  // 1 for starboard, -1 for port
} zigzag_t;

// Draws the first turn's direction and the first leg's duration from `rng`.
void zigzag_init(zigzag_t *zigzag, const motion_settings_t *settings, rng_t *rng);

// Advances instance->body along the zigzag by one tick.
void zigzag_step(zigzag_t *zigzag, motion_instance_t *instance, const world_state_t *world_state);
