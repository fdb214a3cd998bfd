#include "agents/behaviours/mission/reporting.h"

#include "agents/controller_host/observation_conversion.h"

#include <string.h>

static Shoal__Stage get_own_stage(const mission_state_t *state) {
    if (state->is_pursuing)
        return (Shoal__Stage)state->election.task.stage;
    if (state->is_off_plan)
        return STAGE(NONE);
    return state->sonar_on ? STAGE(SEARCH) : STAGE(FERRY);
}

void mission_publish_beliefs(mission_state_t *state, agent_context_t *agent) {
    const leader_election_t *election = &state->election;
    command_builder_t *builder = &agent->builder;
    builder->belief.own_state.leader = agent->briefing->team[election->leader_rank] + 1;
    builder->belief.own_state.stage = get_own_stage(state);
    if (memcmp(&state->published_route, &election->route.header, sizeof state->published_route) ==
        0)
        return;
    state->published_route = election->route.header;
    for (size_t i = 0; i < election->plan.leg_count; i++)
        if (election->plan.legs[i].end_s > agent->navigator.time_s)
            belief_add_leg(&builder->belief, &builder->command, builder->arena,
                           &election->plan.legs[i].leg);
}

// A user's controller steers, so only the plan and the task determine the sonar's state.
void mission_write_observation(void *context, agent_context_t *agent) {
    mission_state_t *state = context;
    double now_s = agent->navigator.time_s;
    formation_station_t station;
    bool has_station =
        formation_plan_get_station(&state->election.plan, state->election.rank, now_s, &station);
    state->sonar_on = state->is_pursuing || !has_station || !station.is_in_line;
    if (has_station)
        agent->processed.message.station = processed_add_velocity_track(
            &agent->processed, now_s, station.position, station.velocity);
    if (state->is_pursuing)
        convert_task(&agent->processed, &state->election.task, state->target,
                     mission_get_assigned_bearing_rad(state), now_s);
    convert_inbox_reports(&agent->processed, &state->mission, now_s);
}
