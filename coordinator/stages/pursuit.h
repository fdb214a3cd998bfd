// The logic that is common to the stages in which a team pursues the target.
#pragma once

#include "coordinator/stage.h"

// A stage's `enter` hook that assigns the team immediately.
void pursuit_enter_stage(stage_context_t *context, const mission_stage_t *previous_stage,
                         double now_s);

// Returns whether the last fix, or without one the stage's start, is older than the target timeout.
bool pursuit_is_target_lost(const stage_context_t *context, double now_s);

// Issues a new task if there is a target estimate, and the team is empty or due for reassignment.
void pursuit_reassign_if_due(stage_context_t *context, double now_s);
