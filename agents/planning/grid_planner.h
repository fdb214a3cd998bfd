// Finds short routes around the land, shallows and obstacles of a chart.
#pragma once

#include "core/arena.h"
#include "core/geo/chart.h"

typedef LIST_OF(vec_t) path_t;

// Returns the corners of a route after `from`, ending with `to`, or an empty path if there is no
// route. Each leg keeps `clearance`, except near an endpoint that does not. Unless the straight
// line is clear, this searches the chart's cells, so callers should keep the result.
path_t grid_planner_find_route(arena_t *arena, const chart_t *chart, clearance_t clearance,
                               vec_t from, vec_t to);

// Sets `nearest` to `position` if that is navigable, or else to approximately the nearest navigable
// point within `radius_m`. Returns false if there is none.
bool grid_planner_find_nearest_navigable(const chart_t *chart, clearance_t clearance,
                                         vec_t position, double radius_m, vec_t *nearest);
