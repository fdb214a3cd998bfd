// Builds a vehicle's route on the chart, before launch.
#pragma once

#include "agents/planning/grid_planner.h"
#include "agents/planning/mark.h"
#include "agents/planning/planning_context.h"

typedef struct {
    arena_t *arena;
    const chart_t *chart;
    double clearance_m;
    vec_t position; // The end of the route so far.
    double depth_m, heading_rad;
    LIST_OF(mark_t *) marks;
} route_builder_t;

// Returns an empty route that starts at the launch pose of `seat`.
route_builder_t route_builder_new(const planning_context_t *planning, uint32_t seat,
                                  double clearance_m);

// Adds a straight leg to `mark`, without checking that it is navigable.
void route_builder_add_leg(route_builder_t *builder, mark_t mark);

// Adds a path to `mark` around any obstacles and shallows. Returns false, adding nothing, if there
// is none.
bool route_builder_add_path(route_builder_t *builder, mark_t mark);

// Like route_builder_add_path, but arrives along `arrival_direction` unless that is zero, and
// replaces a sharp turn at either end by an arc of `radius_m` where that is navigable. The route
// then matches the vehicle's actual track.
bool route_builder_add_curved_path(route_builder_t *builder, mark_t mark, vec_t arrival_direction,
                                   double radius_m);

// Returns a copy that can be extended without changing the original.
static inline route_builder_t route_builder_clone(const route_builder_t *builder) {
    route_builder_t clone = *builder;
    clone.marks.capacity = clone.marks.count; // The next push then copies the list.
    return clone;
}

// Returns the route as an itinerary of one lap.
Shoal__Itinerary *route_builder_finish(const route_builder_t *builder);
