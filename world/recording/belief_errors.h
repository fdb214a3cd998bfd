// Computes the error of each vehicle's reported state against ground truth, for the recording.
#pragma once

#include "world/state.h"

typedef struct belief_errors belief_errors_t;

belief_errors_t *belief_errors_new(arena_t *arena, size_t vehicle_count);

// Updates a vehicle's errors from its `command`. `state` must be at the command's tick.
void belief_errors_record_command(belief_errors_t *errors, const world_state_t *state,
                                  const command_t *command);

// Returns the latest errors, with target estimates extrapolated to `time_s`. The message is valid
// until the next call.
Shoal__Beliefs *belief_errors_build_message(belief_errors_t *errors, double time_s);
