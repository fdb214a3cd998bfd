// Routes a vehicle around an island or a bank. A potential field alone would trap it against the
// near shore, where the tide could ground it.
#pragma once

#include "agents/planning/mission/mission_config.h"

// Returns `ground_velocity` unchanged, unless shallows lie close ahead with open water beyond them.
// In that case, returns the same speed along a route around them.
vec_t detour_adjust_velocity(const mission_t *mission, vec_t position, vec_t ground_velocity);
