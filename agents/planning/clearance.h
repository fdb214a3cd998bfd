// Measures the distance to a chart's hazards: its obstacles, land, shallows and uncharted water.
#pragma once

#include "core/geo/chart.h"

static inline bool chart_has_hazards(const chart_t *chart) {
    return chart->obstacle_count || chart->seabed.depth_m;
}

// Returns the distance from `position` to the nearest hazard for a vehicle at `limit.depth_m`, or
// `limit.horizontal_m` if that is less. It is negative inside an obstacle.
static inline double chart_measure_clearance_m(const chart_t *chart, clearance_t limit,
                                               vec_t position) {
    double clearance_m = limit.horizontal_m;
    vec_t shallow_point;
    if (seabed_find_nearest_shallow(&chart->seabed, position, limit.depth_m + chart->clearance_m,
                                    clearance_m, &shallow_point))
        clearance_m = vec_distance(position, shallow_point);
    for (size_t i = 0; i < chart->obstacle_count; i++)
        clearance_m = min_double(clearance_m, vec_distance(position, chart->obstacles[i].position) -
                                                  chart->obstacles[i].radius_m);
    return clearance_m;
}
