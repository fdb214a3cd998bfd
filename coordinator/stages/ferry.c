// The transit to the search area, in line. It is complete when the first search leg starts.
#include "coordinator/stages/stages.h"

static stage_result_t update_stage(stage_context_t *context, double now_s) {
    const timed_leg_t *leg = formation_plan_find_leg(&context->scheduler.plan, now_s);
    return (stage_result_t){.is_complete = leg && leg->is_searching && leg->start_s <= now_s};
}

static bool can_resume(const inherited_orders_t *orders, double now_s) {
    (void)now_s;
    return orders->route;
}

const mission_stage_t ferry_stage = {
    .name = "ferry",
    .update = update_stage,
    .can_resume = can_resume,
};
