// Reports a mission vehicle's state to the recording and to a user's controller.
#pragma once

#include "agents/behaviours/mission/state.h"

// Adds the vehicle's leader and stage to its belief, and its route whenever that changes.
void mission_publish_beliefs(mission_state_t *state, agent_context_t *agent);

// The behaviour's `write_observation` hook. `context` is a mission_state_t.
void mission_write_observation(void *context, agent_context_t *agent);
