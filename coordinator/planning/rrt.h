// Plans the transit route with rapidly exploring random trees (RRT), and smooths it into legs that
// respect the turn radius.
#pragma once

#include "agents/planning/mission/mission_config.h"
#include "core/math/leg.h"

typedef LIST_OF(leg_t) leg_list_t;

// Returns a route from `start` into the search area that begins with `initial_straight_m` straight
// ahead, or less if that is blocked. The list is empty if no route is found.
leg_list_t rrt_plan_route(arena_t *arena, const mission_t *mission, pose_t start,
                          double initial_straight_m, double turn_radius_m);
