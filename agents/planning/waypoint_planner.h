// Converts a vehicle's waypoints into an itinerary that is clear of the chart.
#pragma once

#include "agents/planning/planning_context.h"

// An unset value is NaN.
typedef struct {
    double north_m, east_m, depth_m, speed_mps, wait_s;
} waypoint_settings_t;

typedef struct {
    LIST_OF(waypoint_settings_t) waypoints;
    struct route_settings {
        double speed_mps, pass_m, berth_m;
        int64_t laps;
    } route;
} waypoint_plan_settings_t;

// Sets the itinerary in the briefing of `planning->seat`. Returns false after reporting an error to
// `planning->scope`.
bool waypoint_plan_route(const planning_context_t *planning,
                         const waypoint_plan_settings_t *settings);
