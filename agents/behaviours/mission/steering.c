#include "agents/behaviours/mission/steering.h"

#include "agents/behaviours/mission/depth.h"
#include "agents/guidance/guidance.h"
#include "proto/conversion/estimate.h"

enum { FIRST_ORDER_TIMEOUT_CYCLES = 6 };

static bool is_learned_policy_active(const mission_state_t *state) {
    return state->election.task.stage == STAGE(CAPTURE) && state->has_learned_policy;
}

bool mission_update_target_estimate(mission_state_t *state, agent_context_t *agent) {
    const navigator_t *navigator = &agent->navigator;
    const task_order_t *task = &state->election.task;
    if (task_order_find_member(task, state->election.rank) == task->member_count)
        return false;
    target_estimate_t target = target_predictor_predict(&state->predictor, &state->tracker,
                                                        &task->target, navigator->time_s);
    state->target = target;
    if (target.age_s > 2 * state->mission.target_timeout_s)
        return false;
    if (is_learned_policy_active(state))
        capture_policy_observe(&state->policy, navigator, target,
                               mission_get_assigned_bearing_rad(state), &agent->policy_io);
    agent->builder.target = estimate_to_message(&(kalman_t){
        .time_s = navigator->time_s, .position = target.position, .velocity = target.velocity});
    agent->builder.command.target = &agent->builder.target;
    return true;
}

static vec_t pursue_target(mission_state_t *state, agent_context_t *agent) {
    const mission_t *mission = &state->mission;
    const navigator_t *navigator = &agent->navigator;
    const task_order_t *task = &state->election.task;
    double bearing_rad = mission_get_assigned_bearing_rad(state);
    if (is_learned_policy_active(state)) {
        capture_policy_select_actions(&state->policy, navigator, &agent->policy_io,
                                      &agent->builder);
        return capture_policy_get_velocity(&state->policy, navigator);
    }
    if (task->stage == STAGE(CAPTURE))
        return guidance_capture_target(mission, navigator, state->target, bearing_rad);
    return task_order_find_member(task, state->election.rank) == 0
               ? guidance_trail_target(mission, navigator, state->target)
               : guidance_approach_station(mission, navigator, state->target, bearing_rad,
                                           mission->settings->track.standoff_m);
}

// Follows the last plan received. After its end, the link is presumed lost and the vehicle goes to
// the rendezvous.
static vec_t follow_plan(mission_state_t *state, agent_context_t *agent) {
    const mission_t *mission = &state->mission;
    const navigator_t *navigator = &agent->navigator;
    const formation_plan_t *plan = &state->election.plan;
    formation_station_t station;
    bool was_off_plan = state->is_off_plan;
    state->is_off_plan = false;
    if (formation_plan_get_station(plan, state->election.rank, navigator->time_s, &station)) {
        state->sonar_on = !station.is_in_line;
        state->is_on_station = vec_distance(station.position, navigator->pose.position) <
                               mission->settings->ferry.spacing_m;
        state->neighbour_model = state->is_on_station && station.is_in_line
                                     ? NEIGHBOURS_IN_LINE
                                     : NEIGHBOURS_IN_FORMATION;
        return guidance_keep_station(mission, navigator, station);
    }
    if (!plan->leg_count &&
        navigator->time_s < max_double(FIRST_ORDER_TIMEOUT_CYCLES * mission->mac_cycle_s,
                                       mission->target_timeout_s)) {
        state->sonar_on = mission->settings->mission.first_stage > 0;
        state->neighbour_model = NEIGHBOURS_IN_FORMATION;
        return vec_scale(vec_from_heading(radians(agent->briefing->launch->heading_deg)),
                         formation_get_transit_speed_mps(mission));
    }
    if (!was_off_plan)
        command_add_note(&agent->builder, "lost_link", "making for the rendezvous");
    state->is_off_plan = true;
    return guidance_loiter(mission, navigator,
                           formation_plan_get_rendezvous(plan, state->election.rank));
}

// A vehicle that crosses the formation detects few of its teammates, so add their planned stations.
static void add_planned_neighbours(mission_state_t *state, const navigator_t *navigator) {
    const leader_election_t *election = &state->election;
    const timed_leg_t *leg = formation_plan_find_leg(&election->plan, navigator->time_s);
    formation_station_t station;
    if (election->rank &&
        formation_plan_predict_leader_to_rear(&election->plan, navigator->time_s, &station))
        obstacle_tracks_add_planned(&state->obstacles, navigator, station.position,
                                    station.velocity);
    for (uint32_t rank = 0;
         leg && leg->is_searching && !leg->is_forming && rank < state->mission.vehicle_count;
         rank++) {
        if (rank != election->rank &&
            task_order_find_member(&election->task, rank) == election->task.member_count &&
            formation_plan_get_station(&election->plan, rank, navigator->time_s, &station))
            obstacle_tracks_add_planned(&state->obstacles, navigator, station.position,
                                        station.velocity);
    }
}

static void steer_with_avoidance(mission_state_t *state, agent_context_t *agent, vec_t velocity) {
    if (!state->is_on_station)
        add_planned_neighbours(state, &agent->navigator);
    state->setpoint = potential_field_steer(&state->mission, &agent->navigator, &state->obstacles,
                                            velocity, state->neighbour_model, state->setpoint);
    command_set_heading(&agent->builder, state->setpoint.heading_rad);
    command_set_speed(&agent->builder, state->setpoint.speed_mps);
}

void mission_steer(void *context, agent_context_t *agent) {
    mission_state_t *state = context;
    const mission_t *mission = &state->mission;
    double now_s = agent->navigator.time_s;
    state->sonar_on = true;
    state->neighbour_model = NEIGHBOURS_INDEPENDENT;
    state->is_on_station = false;
    vec_t velocity = state->is_pursuing ? pursue_target(state, agent) : follow_plan(state, agent);
    if (state->is_pursuing && is_learned_policy_active(state) &&
        state->policy.method == CAPTURE_METHOD_RUDDER)
        capture_policy_command_rudder(&state->policy, &agent->builder);
    else
        steer_with_avoidance(state, agent, velocity);
    command_set_depth(&agent->builder,
                      mission_select_depth_m(mission, agent->navigator.pose.position));
    if (state->is_pursuing || state->setpoint.is_avoiding)
        command_request_wake(&agent->builder,
                             get_next_multiple(now_s, mission->settings->capture.decide_every_s));
}
