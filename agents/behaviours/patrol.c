// The `patrol` behaviour: loops clockwise around a square that has the launch position as one
// corner.
#include "agents/behaviour.h"
#include "agents/behaviours/control_period.h"

typedef struct {
    struct patrol_settings {
        double side_m, speed_mps, decide_every_s, report_every_s;
        int64_t report_bytes;
    } patrol;
} patrol_config_t;

typedef struct {
    vec_t corners[4];
    int next_corner_index;
    double next_report_s;
} patrol_state_t;

static const setting_t patrol_keys[] = {
    KEY_DOUBLE("side_m", struct patrol_settings, side_m, "100", 1, MAX_DISTANCE_M,
               "Side length of the patrolled square."),
    KEY_DOUBLE("speed_mps", struct patrol_settings, speed_mps, "1.5", 0, 50,
               "Patrol speed through the water."),
    KEY_DOUBLE("decide_every_s", struct patrol_settings, decide_every_s, "0.25", 1e-4,
               MAX_DURATION_S, "Mean interval between decisions, each of which falls on a tick."),
    KEY_DOUBLE("report_every_s", struct patrol_settings, report_every_s, "0", 0, MAX_DURATION_S,
               "Interval between one-hop broadcasts, sent through medium access; 0 disables them."),
    KEY_INTEGER("report_bytes", struct patrol_settings, report_bytes, "16", 1, DATAGRAM_MAX_PAYLOAD,
                "Payload size of each broadcast."),
    {0}};

static const setting_t behaviour_keys[] = {
    KEY_GROUP("patrol", patrol_config_t, patrol, patrol_keys,
              "Settings for vehicles with `behaviour: patrol`."),
    {0}};

static bool check_settings(const settings_scope_t *scope, const agent_context_t *agent) {
    patrol_config_t *settings = agent->settings;
    return control_period_check(scope, agent, &settings->patrol.decide_every_s,
                                "patrol.decide_every_s");
}

static void *create_state(agent_context_t *agent) {
    static const vec_t unit_square[] = {{1, 0}, {1, 1}, {0, 1}, {0, 0}};
    const patrol_config_t *settings = agent->settings;
    patrol_state_t *state = ARENA_NEW(agent->arena, patrol_state_t, 1);
    pose_t launch = navigation_to_pose(agent->briefing->launch);
    vec_t side = vec_scale(vec_from_heading(launch.heading_rad), settings->patrol.side_m);
    for (size_t i = 0; i < COUNT_OF(unit_square); i++)
        state->corners[i] = vec_add(launch.position, vec_rotate(unit_square[i], side));
    return state;
}

static void patrol_decide(void *context, agent_context_t *agent) {
    uint8_t zero_payload[DATAGRAM_MAX_PAYLOAD] = {0};
    patrol_state_t *state = context;
    const struct patrol_settings *patrol = &((const patrol_config_t *)agent->settings)->patrol;
    const navigator_t *navigator = &agent->navigator;
    const Shoal__Hull *hull = agent->briefing->hull;

    for (int i = 0; i <= 4 && !agent->observation->tick; i++)
        belief_add_waypoint(&agent->builder.belief, &agent->builder.command, agent->arena,
                            state->corners[(i + 3) % 4]);

    // A corner is passed once the distance to it along the side is less than the turn radius, or
    // than the distance covered between decisions.
    vec_t side = vec_sub(state->corners[state->next_corner_index],
                         state->corners[(state->next_corner_index + 3) % 4]);
    double remaining_m =
        vec_dot(vec_sub(state->corners[state->next_corner_index], navigator->pose.position), side) /
        patrol->side_m;
    if (remaining_m < max_double(hull->turn_radius_m, patrol->speed_mps * patrol->decide_every_s))
        state->next_corner_index = (state->next_corner_index + 1) % 4;
    if (hull->actuators != ACTUATORS(NONE)) {
        command_set_heading(&agent->builder,
                            vec_bearing(vec_sub(state->corners[state->next_corner_index],
                                                navigator->pose.position)));
        command_set_speed(&agent->builder, patrol->speed_mps);
        command_set_depth(&agent->builder, agent->briefing->launch->depth_m);
    }

    if (patrol->report_every_s > 0 && navigator->time_s >= state->next_report_s - 1e-6) {
        network_send(agent->network, MESSAGE_CLASS(BEACON),
                     network_get_broadcast_address(agent->briefing), 1,
                     (bytes_t){(size_t)patrol->report_bytes, zero_payload});
        state->next_report_s = get_next_multiple(navigator->time_s, patrol->report_every_s);
    }
    command_request_wake(&agent->builder,
                         get_next_multiple(navigator->time_s, patrol->decide_every_s));
}

const behaviour_t patrol_behaviour = {.name = "patrol",
                                      .keys = behaviour_keys,
                                      .settings_size = sizeof(patrol_config_t),
                                      .check_settings = check_settings,
                                      .create = create_state,
                                      .decide = patrol_decide};
