// The depth at which a vehicle on the mission travels.
#pragma once

#include "agents/planning/mission/mission_config.h"

// Returns the depth setpoint at `position`: the nearest to the launch depth from which the vehicle
// can detect and capture a target at search.target_depth_m, as far as the seabed allows.
double mission_select_depth_m(const mission_t *mission, vec_t position);
