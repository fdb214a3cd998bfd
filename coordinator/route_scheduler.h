// Extends a leader's plan up to the planning horizon: first the transit route, a few legs per
// order, and then the search legs.
#pragma once

#include "coordinator/fleet_status.h"
#include "coordinator/planning/search_planner.h"

// Computed from the briefing before launch, so it is the same for every possible leader.
typedef struct {
    LIST_OF(timed_leg_t) transit_legs;
    bool has_custom_formation;
    vec_t shape[OPTIMISED_FORMATION_SIZE - 1]; // Follower offsets of the custom formation.
} initial_plan_t;

// Optimises the formation and plans the transit. Returns false if no route reaches the search area.
bool route_scheduler_build_initial_plan(arena_t *arena, const mission_t *mission,
                                        initial_plan_t *initial_plan, error_info_t *error);

typedef struct {
    const initial_plan_t *initial_plan;
    formation_plan_t plan;
    search_planner_t planner;
} route_scheduler_t;

void route_scheduler_init(route_scheduler_t *scheduler, arena_t *arena, const search_map_t *map,
                          const initial_plan_t *initial_plan, rng_t rng);

// If the plan needs a new order, replaces `route`, the current order, and returns true.
bool route_scheduler_extend_route(route_scheduler_t *scheduler, const fleet_status_t *fleet_status,
                                  double now_s, route_order_t *route);

// Writes to `route` an order that re-forms a scattered fleet and starts a new search towards
// `destination`.
void route_scheduler_restart_search(route_scheduler_t *scheduler,
                                    const fleet_status_t *fleet_status, vec_t destination,
                                    double now_s, route_order_t *route);
