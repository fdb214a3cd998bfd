// Chooses the next search leg from the probability grid.
#pragma once

#include "agents/planning/mission/formation_plan.h"
#include "coordinator/planning/search_map.h"
#include "core/rng.h"

enum { ROLLOUT_DEPTH = 3 };

typedef struct {
    const search_map_t *map;
    const formation_plan_t *plan;
    rng_t rng;
    double *rollout_grids[ROLLOUT_DEPTH + 1]; // The predicted grid at each depth of the rollout.
} search_planner_t;

search_planner_t search_planner_new(arena_t *arena, const search_map_t *map,
                                    const formation_plan_t *plan, rng_t rng);

// Returns the leg that follows `legs`, which have been ordered but not yet completed.
leg_t search_planner_plan_next_leg(search_planner_t *planner, const timed_leg_t *legs,
                                   size_t leg_count, double now_s);
