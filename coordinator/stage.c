#include "coordinator/stage.h"

static order_header_t make_next_header(const stage_context_t *context, order_header_t previous) {
    return (order_header_t){context->rank, (previous.serial + 1) & ((1U << ORDER_SERIAL_BITS) - 1)};
}

// Encoding rounds the order in place, so the leader plans with exactly the values that its
// followers decode.
void stage_context_issue_route(stage_context_t *context, route_order_t route) {
    pending_order_t *pending = &context->pending_route;
    bitstream_t bits = bitstream_make_writer(pending->encoded.bytes, sizeof pending->encoded.bytes);
    route.header = make_next_header(context, context->route.header);
    mission_code_route_order(&bits, context->mission, &route);
    pending->encoded.size = bitstream_get_byte_count(&bits);
    pending->sent_s = -INFINITY;
    context->route = route;
    formation_plan_apply_route(&context->scheduler.plan, &route);
}

void stage_context_issue_task(stage_context_t *context, double now_s) {
    task_order_t *task = &context->task;
    task->header = make_next_header(context, task->header);
    task->stage = context->stage_index;
    task->target = context->target;
    if (context->stage->assign_team && context->has_target)
        context->stage->assign_team(task, &context->fleet_status, &context->scheduler.plan, now_s);
    else
        task->member_count = 0;
    pending_order_t *pending = &context->pending_task;
    bitstream_t bits = bitstream_make_writer(pending->encoded.bytes, sizeof pending->encoded.bytes);
    mission_code_task_order(&bits, context->mission, task, now_s);
    pending->encoded.size = bitstream_get_byte_count(&bits);
    pending->sent_s = -INFINITY;
    context->task_issued_s = now_s;
}

bool stage_context_is_whole_fleet_pursuing(const stage_context_t *context,
                                           const mission_stage_t *stage, double now_s) {
    if (!stage->assign_team)
        return false;
    return !context->has_target ||
           context->task.member_count >= fleet_status_count_present(&context->fleet_status, now_s);
}
