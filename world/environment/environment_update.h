// The step phase that samples the current and the water properties at each vehicle, and detects
// groundings.
#pragma once

#include "world/dynamics/dynamics_batch.h"
#include "world/events.h"

typedef struct environment_update environment_update_t;

// Absorption is computed at `frequency_khz`, and the water is never sampled later than
// `duration_s`.
environment_update_t *environment_update_new(arena_t *arena, const ocean_t *ocean,
                                             double frequency_khz, double duration_s,
                                             world_state_t *state, dynamics_batch_t *dynamics,
                                             const world_observer_t *observer,
                                             const world_event_bus_t *events);

// Runs at tick 0 and after each tick's motion. Returns NULL, or an error message that ends the run.
const char *environment_update_step(environment_update_t *update);
