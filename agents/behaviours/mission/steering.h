// Steers a mission vehicle: it pursues the target or follows the formation plan, and avoids
// collisions.
#pragma once

#include "agents/behaviours/mission/state.h"

// Predicts the target and prepares the capture policy's inputs. Returns false if the vehicle is not
// on the pursuing team, or its last fix is older than twice the target timeout.
bool mission_update_target_estimate(mission_state_t *state, agent_context_t *agent);

// The behaviour's `decide` hook. `context` is a mission_state_t.
void mission_steer(void *context, agent_context_t *agent);
