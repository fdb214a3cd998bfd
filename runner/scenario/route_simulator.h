// Verifies a planned route before launch. It runs the route follower on a private copy of the
// vehicle's dynamics in the forecast current, and uses nothing of the episode's state or seed.
// A formation's leader runs its own behaviour instead, which draws a random route from its
// briefing.
#pragma once

#include "agents/planning/planning_context.h"

// `planning->simulator_context` must be the scenario's world_config_t.
route_simulator_t route_simulator_run;
