// The batch integrator. It stores the vehicles of each model as a structure of arrays, and steps
// one SIMD vector of vehicles at a time.
#pragma once

#include "world/digest.h"
#include "world/dynamics/vehicle_model.h"
#include "world/environment/ocean.h"
#include "world/state.h"
#include "world/vehicle_config.h"

typedef struct dynamics_batch dynamics_batch_t;

// Returns the variant of a model with the most lanes that this CPU supports, up to `*lane_count`,
// and stores that variant's lane count in `*lane_count`.
const vehicle_model_t *dynamics_select_model(int model_index, size_t *lane_count);

// Creates the integrator, and initialises the vehicles' entries of state->bodies. The environment
// variable SHOAL_LANES caps the lane count, which affects the speed but never the results.
dynamics_batch_t *dynamics_new(arena_t *arena, const vehicle_list_t *vehicles, const ocean_t *ocean,
                               world_state_t *state);

// Sets the axes that `command` specifies. `compass_error_rad` is the measured heading minus the
// true one, and offsets a heading setpoint.
void dynamics_apply_command(dynamics_batch_t *dynamics, size_t vehicle, const command_t *command,
                            double compass_error_rad);

// Turns off the autopilots and sets every actuator command to zero.
void dynamics_cut_power(dynamics_batch_t *dynamics, size_t vehicle);

// Cuts the power, and marks `body` as lost and immobilised, which also disables its modem.
void dynamics_disable_vehicle(dynamics_batch_t *dynamics, body_t *body, size_t vehicle);

// Reverts the last step's horizontal displacement, and holds the vehicle at body->depth_m.
void dynamics_hold_position(dynamics_batch_t *dynamics, body_t *body, size_t vehicle);

void dynamics_set_current(dynamics_batch_t *dynamics, size_t vehicle, vec_t current);

// Returns the throttle in [0, 1].
double dynamics_get_throttle(const dynamics_batch_t *dynamics, size_t vehicle);

// Advances all vehicles by state->step_s and updates their bodies. Returns the first vehicle whose
// state is not finite, or NULL.
const body_t *dynamics_step(dynamics_batch_t *dynamics, world_state_t *state);

void dynamics_get_attitude(const dynamics_batch_t *dynamics, size_t vehicle, double *roll_rad,
                           double *pitch_rad);
void dynamics_add_to_digest(const dynamics_batch_t *dynamics, digest_t *digest);
