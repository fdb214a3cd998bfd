// A route as the scenario states it, before planning. A behaviour declares it, and the world
// evaluates the vehicle's true track against it.
#pragma once

#include "proto/messages.h"

typedef struct {
    vec_t position;
    double depth_m; // NaN for the vehicle's launch depth, or that of the last waypoint with one.
    double wait_s;  // The time to keep station there.
} route_goal_waypoint_t;

typedef struct {
    LIST_OF(route_goal_waypoint_t) waypoints; // Empty if the vehicle has no route.
    int64_t lap_count;                        // 0 if the route repeats until the run ends.
    double pass_m;                            // The acceptance radius.
    // If set, `waypoints` are those of the group's first vehicle, and the others keep their launch
    // offsets from it.
    bool is_group_route;
    const Shoal__Accuracy *accuracy; // The specification of the vehicle's navigation.
    vec_t offset;                    // Added to the position of each waypoint.
} route_goal_t;
