// The kinematics that the built-in motions share: a constant speed, a limited turn rate, and
// avoidance of obstacles, shallows and the search area's border. A motion requests a turn by
// setting steering.remaining_turn_rad.
#pragma once

#include "world/objects/motion/motion.h"

// Initialises instance->steering, unconfined, from its settings and its body's heading.
void steering_init(motion_instance_t *instance, double step_s);

// Returns the distance that the body needs to turn around: twice its turn radius, plus twice its
// travel between two avoidance checks.
double steering_compute_turn_clearance_m(const motion_instance_t *instance);

// Replaces the requested turn if it leads into an obstacle, the border or the shallows.
void steering_avoid_hazards(motion_instance_t *instance, const chart_t *chart);

// Turns and moves the body for one tick, without any avoidance.
void steering_move_body(motion_instance_t *instance, const world_state_t *world_state);

// Calls steering_avoid_hazards if its periodic check is due, and then steering_move_body.
void steering_step(motion_instance_t *instance, const world_state_t *world_state);
