// Adds a participant's estimated state and plan to its command. They are recorded for display; no
// other participant receives them.
#pragma once

#include "core/geo/raster.h"
#include "core/math/leg.h"
#include "proto/messages.h"

enum { MAX_ROUTE_POINTS = 10000 };

// The storage that `command->belief` and `command->plan` point into.
typedef struct {
    Shoal__Belief own_state; // a behaviour with its own estimator may overwrite this
    double next_report_s;
    Shoal__Plan plan;
    Shoal__Route route;
    LIST_OF(float) north_m, east_m;
    Shoal__SearchGrid grid;
    message_buffer_t cells;
} belief_builder_t;

// Adds the vehicle's own state to the command, at most once per simulated second.
void belief_report_own_state(belief_builder_t *builder, command_t *command, double now_s,
                             const navigation_t *navigation);

// Each appends to the command's reported route. Points after MAX_ROUTE_POINTS are dropped.
void belief_add_waypoint(belief_builder_t *builder, command_t *command, arena_t *arena,
                         vec_t position);
void belief_add_leg(belief_builder_t *builder, command_t *command, arena_t *arena,
                    const leg_t *leg);

// Reports the search grid of `vehicle_index`. `odds` has one value for each cell of `raster`.
void belief_set_search_grid(belief_builder_t *builder, command_t *command, arena_t *arena,
                            uint32_t vehicle_index, const raster_t *raster, const double *odds);

// Returns whether the plan's array lengths are consistent and its grid geometry is finite.
bool belief_is_plan_valid(const Shoal__Plan *plan);
