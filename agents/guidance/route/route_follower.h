// Follows the briefing's itinerary: tracks each leg across the current, keeps to the schedule if
// there is one, passes each waypoint in three dimensions, and keeps station during waits and at
// the end.
#pragma once

#include "agents/behaviour.h"

typedef struct route_follower route_follower_t;

route_follower_t *route_follower_new(agent_context_t *agent);

// Writes the setpoints and milestones of one decision to `agent->builder`. Returns false once the
// last mark is passed.
bool route_follower_decide(route_follower_t *follower, agent_context_t *agent);

// Returns the number of marks that the vehicle has passed and left, over all laps.
size_t route_follower_get_passed_mark_count(const route_follower_t *follower);
