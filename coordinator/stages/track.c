// Tracking: one vehicle trails the target while the others move to its flanks. The stage lasts at
// least one MAC cycle, and is complete when the team is at the standoff or after track.longest_s.
#include "coordinator/stages/pursuit.h"
#include "coordinator/stages/stages.h"
#include "coordinator/task_allocation.h"

static bool is_stage_complete(const stage_context_t *context, double now_s) {
    double elapsed_s = now_s - context->stage_start_s;
    if (!context->has_target || elapsed_s < context->mission->mac_cycle_s)
        return false;
    if (elapsed_s >= context->mission->settings->track.longest_s)
        return true;
    task_order_t current_task = context->task;
    current_task.target = context->target;
    return task_allocation_is_team_at_standoff(&current_task, &context->fleet_status,
                                               &context->scheduler.plan, now_s);
}

static stage_result_t update_stage(stage_context_t *context, double now_s) {
    if (pursuit_is_target_lost(context, now_s))
        return (stage_result_t){.next_stage = &search_stage};
    if (is_stage_complete(context, now_s))
        return (stage_result_t){.is_complete = true};
    pursuit_reassign_if_due(context, now_s);
    return (stage_result_t){0};
}

static bool can_resume(const inherited_orders_t *orders, double now_s) {
    (void)now_s;
    return orders->task && orders->task->member_count > 0;
}

const mission_stage_t track_stage = {
    .name = "track",
    .enter = pursuit_enter_stage,
    .update = update_stage,
    .can_resume = can_resume,
    .assign_team = task_allocation_assign_tracking_team,
};
