// Schedules a team's routes, and staggers the departures so that the vehicles keep their
// separation.
#pragma once

#include "agents/planning/route_builder.h"

enum { MAX_APPROACHES = 8 };

typedef struct {
    route_builder_t approaches[MAX_APPROACHES]; // Alternatives from the launch to the task's start.
    size_t approach_count;
    route_builder_t task_route; // The marks after the task's start.
    double min_wait_s;          // The least departure delay.
    bool has_rendezvous;        // All vehicles reach their task's start at the same time.

    route_builder_t selected_route; // Output: the chosen approach, then the task route.
} route_candidates_t;

// Chooses each vehicle's approach and departure delay, and sets its marks' times for the ground
// speed `speed_mps`. Two vehicles pass closer than `separation_m` only if no candidate avoids it.
void deconflict_routes(route_candidates_t *candidates, size_t vehicle_count, double speed_mps,
                       double separation_m);
