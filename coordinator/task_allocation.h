// Selects the team that pursues the target, and each member's approach bearing.
#pragma once

#include "coordinator/fleet_status.h"

// Updates the team of `task` for its target: the first member trails it and the others flank it. A
// member stays on the team unless another vehicle is much nearer to the target.
void task_allocation_assign_tracking_team(task_order_t *task, const fleet_status_t *fleet_status,
                                          const formation_plan_t *plan, double now_s);

// Selects the team in the same way, but spreads the members' current bearings as the goal requires.
void task_allocation_assign_capture_team(task_order_t *task, const fleet_status_t *fleet_status,
                                         const formation_plan_t *plan, double now_s);

// Returns whether as many members as the goal requires are near the standoff distance.
bool task_allocation_is_team_at_standoff(const task_order_t *task,
                                         const fleet_status_t *fleet_status,
                                         const formation_plan_t *plan, double now_s);

// Moves `bearings_rad` as little as possible, preserving their order, until neighbours are at least
// `separation_rad` apart.
void task_allocation_spread_bearings(double *bearings_rad, size_t count, double separation_rad);
