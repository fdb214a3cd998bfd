#include "coordinator/stages/pursuit.h"

#define MIN_REASSIGN_INTERVAL_S 15.0

void pursuit_enter_stage(stage_context_t *context, const mission_stage_t *previous_stage,
                         double now_s) {
    (void)previous_stage;
    stage_context_issue_task(context, now_s);
}

bool pursuit_is_target_lost(const stage_context_t *context, double now_s) {
    double last_fix_s = context->has_target ? context->target.time_s : context->stage_start_s;
    return now_s - last_fix_s > context->mission->target_timeout_s;
}

void pursuit_reassign_if_due(stage_context_t *context, double now_s) {
    if (!context->has_target)
        return;
    double interval_s = max_double(MIN_REASSIGN_INTERVAL_S, 0.9 * context->mission->mac_cycle_s);
    if (!context->task.member_count || now_s - context->task_issued_s >= interval_s)
        stage_context_issue_task(context, now_s);
}
