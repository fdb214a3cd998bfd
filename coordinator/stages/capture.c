// The capture: the team closes on the target from separate bearings. The stage never reports
// completion, since only the world's evaluator can tell that the goal is met.
#include "coordinator/stages/pursuit.h"
#include "coordinator/stages/stages.h"
#include "coordinator/task_allocation.h"

static stage_result_t update_stage(stage_context_t *context, double now_s) {
    if (pursuit_is_target_lost(context, now_s))
        return (stage_result_t){.next_stage = &search_stage};
    pursuit_reassign_if_due(context, now_s);
    return (stage_result_t){0};
}

static bool can_resume(const inherited_orders_t *orders, double now_s) {
    (void)now_s;
    return orders->task && orders->task->member_count > 0 && orders->task_stage == &capture_stage;
}

const mission_stage_t capture_stage = {
    .name = "capture",
    .enter = pursuit_enter_stage,
    .update = update_stage,
    .can_resume = can_resume,
    .assign_team = task_allocation_assign_capture_team,
};
