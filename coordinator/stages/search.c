// The search in formation. It is complete when there is a recent fix of the target, and it begins
// again if the target is lost.
#include "coordinator/stages/stages.h"

// The maximum age of a fix that completes the search, as a fraction of the target timeout.
#define MAX_FIX_AGE_FRACTION 0.75

// After a pursuit, centres the search on the target's predicted position and releases the team.
static void enter_stage(stage_context_t *context, const mission_stage_t *previous_stage,
                        double now_s) {
    if (!previous_stage->assign_team)
        return;
    const mission_t *mission = context->mission;
    vec_t last_position = box_get_centre(mission->chart.search_area);
    if (context->has_target) {
        last_position = kalman_predict_position(&context->target, now_s);
        double uncertainty_m =
            (now_s - context->target.time_s) * mission->settings->search.target_speed_kn * KNOT_MPS;
        search_map_reset_to_gaussian(&context->map, last_position,
                                     uncertainty_m + mission->briefing->sonar->range_m / 2);
    }
    if (stage_context_is_whole_fleet_pursuing(context, previous_stage, now_s)) {
        route_order_t route;
        route_scheduler_restart_search(&context->scheduler, &context->fleet_status, last_position,
                                       now_s, &route);
        stage_context_issue_route(context, route);
    }
    stage_context_issue_task(context, now_s);
}

static stage_result_t update_stage(stage_context_t *context, double now_s) {
    double max_age_s = MAX_FIX_AGE_FRACTION * context->mission->target_timeout_s;
    bool has_recent_fix = context->has_target && now_s - context->target.time_s < max_age_s;
    return (stage_result_t){.is_complete = has_recent_fix};
}

static bool can_resume(const inherited_orders_t *orders, double now_s) {
    return orders->route && orders->route->is_searching && orders->route->start_s <= now_s;
}

const mission_stage_t search_stage = {
    .name = "search",
    .uses_search_map = true,
    .enter = enter_stage,
    .update = update_stage,
    .can_resume = can_resume,
};
