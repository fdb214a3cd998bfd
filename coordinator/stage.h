// The stage extension point, and the leader's state that stages work on. To add a stage, define a
// mission_stage_t in its own file in stages/ and list it in stages/stages.c.
#pragma once

#include "coordinator/route_scheduler.h"

typedef struct mission_stage mission_stage_t;

// The latest order of one kind.
typedef struct {
    encoded_message_t encoded;
    double sent_s; // -INFINITY until it is first sent.
} pending_order_t;

// What one leader knows and has ordered.
typedef struct {
    const mission_t *mission;
    uint32_t rank;
    const mission_stage_t *stage; // NULL before the first status report.
    uint32_t stage_index;         // The position of `stage` in the list of stages, counting from 1.
    double stage_start_s, task_issued_s;
    fleet_status_t fleet_status;
    search_map_t map;
    route_scheduler_t scheduler;
    route_order_t route;
    task_order_t task;
    pending_order_t pending_route, pending_task;
    bool has_target;
    kalman_t target; // The estimate at the last fix.
} stage_context_t;

// The orders that a vehicle held when it became leader. Each is NULL if it held none.
typedef struct {
    const route_order_t *route;
    const task_order_t *task;
    const mission_stage_t *task_stage; // The stage in which `task` was issued.
} inherited_orders_t;

// The result of an update. All zeros means that the stage continues.
typedef struct {
    bool is_complete;                  // The following stage in the list begins, if there is one.
    const mission_stage_t *next_stage; // If set, this stage begins instead.
} stage_result_t;

struct mission_stage {
    const char *name;
    bool uses_search_map; // The map is updated and published only during such a stage.

    // Called after a transition from `previous_stage`, but not when a leader starts or resumes in
    // this stage. May be NULL.
    void (*enter)(stage_context_t *context, const mission_stage_t *previous_stage, double now_s);
    // Called once for each status report, after its contents have been added to `context`.
    stage_result_t (*update)(stage_context_t *context, double now_s);
    // Returns whether `orders` show that the mission has reached this stage. A new leader resumes
    // in the last stage for which that is true. May be NULL.
    bool (*can_resume)(const inherited_orders_t *orders, double now_s);
    // Sets the team of `task` and its bearings. NULL if no team pursues the target in this stage.
    void (*assign_team)(task_order_t *task, const fleet_status_t *fleet_status,
                        const formation_plan_t *plan, double now_s);
};

// Makes `route` the current route order, with the next serial.
void stage_context_issue_route(stage_context_t *context, route_order_t route);

// Issues a task order for the current stage and target estimate, with the next serial.
void stage_context_issue_task(stage_context_t *context, double now_s);

// Returns whether no vehicle follows the route during `stage`: a team pursues the target, and it
// either includes every present vehicle or has no target estimate yet.
bool stage_context_is_whole_fleet_pursuing(const stage_context_t *context,
                                           const mission_stage_t *stage, double now_s);
