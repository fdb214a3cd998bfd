// Checks the interval between a behaviour's decisions against the step.
#pragma once

#include "agents/behaviour.h"

// Rejects a `step_s` that exceeds `*period_s`, since the vehicle would decide less often than its
// controller assumes. `period_name` is the period's key, or a description if it has none. A file of
// version 1 is migrated instead, by raising `*period_s` to the step at which it ran, with a
// message in `agent->notices`.
bool control_period_check(const settings_scope_t *scope, const agent_context_t *agent,
                          double *period_s, const char *period_name);
