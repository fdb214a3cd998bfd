// A vehicle's behaviour in the four-stage mission: it senses, reports, and follows its orders.
// While it leads, it also relays between the coordinator and the acoustic network. Its parts are in
// mission/.
#include "agents/behaviours/control_period.h"
#include "agents/behaviours/mission/messaging.h"
#include "agents/behaviours/mission/reporting.h"
#include "agents/behaviours/mission/steering.h"
#include "core/config/settings_scope.h"
#include "proto/briefing.h"

#include <string.h>

// Below this target speed, surround.model takes longer than `guidance` or never closes the ring.
#define MIN_LEARNED_SURROUND_SPEED_KN 5.0

// The built-in models are the default only for the hull, the sonar and the kind of target that they
// were trained on. The LSTM has not seen a target that reacts to the fleet.
static bool resolve_capture_defaults(const settings_scope_t *scope,
                                     struct capture_settings *capture, const briefing_t *briefing,
                                     const target_description_t *target) {
    bool is_interceptor = strcmp(briefing->hull->model, "interceptor") == 0;
    bool is_surround = briefing->goal->kind == GOAL(SURROUND);
    bool ping_period_matches = fabs(briefing->sonar->ping_s - PREDICTOR_PERIOD_S) < 1e-6;
    bool suits_builtin_policy =
        is_interceptor && (!is_surround || target->speed_kn >= MIN_LEARNED_SURROUND_SPEED_KN);
    bool suits_builtin_lstm =
        is_interceptor && !is_surround &&
        (strcmp(target->motion, "zigzag") == 0 || strcmp(target->motion, "straight") == 0);
    if (capture->policy < 0)
        capture->policy =
            suits_builtin_policy || capture->model ? STEERING_DDPG : STEERING_GUIDANCE;
    if (!capture->model && capture->policy == STEERING_DDPG)
        capture->model = is_surround ? "surround.model" : "capture.model";
    const char *lstm_name = settings_scope_abbreviate_path(scope, capture->predictor_model);
    bool has_own_lstm = strcmp(lstm_name, BUILTIN_PREDICTOR_MODEL) != 0;
    if (capture->predictor < 0)
        capture->predictor = ping_period_matches && (suits_builtin_lstm || has_own_lstm)
                                 ? PREDICTOR_LSTM
                                 : PREDICTOR_KALMAN;
    if (capture->predictor == PREDICTOR_LSTM && !ping_period_matches)
        return REJECT(scope, capture->predictor,
                      "expected another predictor, since the LSTM needs a ping every %g s and "
                      "there is one every %g s",
                      PREDICTOR_PERIOD_S, briefing->sonar->ping_s);
    return true;
}

static bool check_settings(const settings_scope_t *scope, const agent_context_t *agent) {
    mission_settings_t *settings = agent->settings;
    if (!mission_settings_resolve(scope, settings, agent->mac, agent->briefing))
        return false;
    if (!control_period_check(scope, agent, &settings->capture.decide_every_s,
                              "capture.decide_every_s"))
        return false;
    return resolve_capture_defaults(scope, &settings->capture, agent->briefing,
                                    agent->target_description);
}

static bool resolve_target_depth(const settings_scope_t *scope, void *settings,
                                 double fleet_depth_m, double max_depth_m) {
    struct search_settings *search = &((mission_settings_t *)settings)->search;
    settings_apply_default(&search->target_depth_m, min_double(fleet_depth_m, max_depth_m));
    if (search->target_depth_m > max_depth_m)
        return REJECT(scope, search->target_depth_m,
                      "expected at most %g m, to clear the seabed; found %g", max_depth_m,
                      search->target_depth_m);
    return true;
}

static size_t list_models(const agent_context_t *agent,
                          model_requirement_t requirements[MAX_MODELS]) {
    const struct capture_settings *capture =
        &((const mission_settings_t *)agent->settings)->capture;
    size_t count = 0;
    if (capture->policy == STEERING_DDPG)
        requirements[count++] = (model_requirement_t){CAPTURE_POLICY_PURPOSE, &capture->model,
                                                      capture_policy_check_model};
    if (capture->predictor == PREDICTOR_LSTM)
        requirements[count++] = (model_requirement_t){PREDICTOR_PURPOSE, &capture->predictor_model,
                                                      lstm_predictor_check_model};
    return count;
}

static void *create_state(agent_context_t *agent) {
    mission_state_t *state = ARENA_NEW(agent->arena, mission_state_t, 1);
    uint32_t rank = (uint32_t)briefing_find_rank(agent->briefing, agent->briefing->seat);
    state->mission =
        mission_from_briefing(agent->arena, agent->briefing, agent->settings, agent->mac);
    election_init(&state->election, &state->mission, rank);
    tracker_init(&state->tracker, &state->mission, rank);
    state->predictor = target_predictor_new(agent->arena, &state->mission);
    state->has_learned_policy =
        agent->policy_io.is_external || state->mission.settings->capture.policy == STEERING_DDPG;
    if (state->has_learned_policy)
        state->policy =
            capture_policy_new(agent->arena, &state->mission,
                               briefing_find_model(agent->briefing, CAPTURE_POLICY_PURPOSE), rank);
    return state;
}

// The vehicle wakes at every ping, so each contact is from the current tick.
static void process_contacts(mission_state_t *state, const agent_context_t *agent) {
    const Shoal__Sonar *sonar = agent->briefing->sonar;
    for (size_t i = 0; i < agent->observation->n_contacts; i++) {
        const contact_t *contact = agent->observation->contacts[i];
        double range_m = contact->range_m;
        if (contact->kind == BODY(TARGET))
            range_m = fmax(range_m, fabs(agent->navigator.depth_m -
                                         state->mission.settings->search.target_depth_m));
        // The factor allows for navigation error.
        double sd_m = max_double(1.1 * sonar_compute_noise_sd_m(sonar, range_m), 1);
        if (contact->kind == BODY(TARGET))
            tracker_add_contact(&state->tracker,
                                (target_fix_t){time_to_tick_floor(contact->time_s, sonar->ping_s),
                                               navigator_locate_contact(&agent->navigator, contact),
                                               sd_m});
        else
            obstacle_tracks_add_contact(&state->obstacles, &agent->navigator, contact, sd_m,
                                        state->mission.max_speed_mps);
    }
}

static void mission_sense(void *context, agent_context_t *agent) {
    mission_state_t *state = context;
    double now_s = agent->navigator.time_s;
    election_update(&state->election, now_s);
    obstacle_tracks_expire(&state->obstacles, now_s);
    mission_process_inbox(state, agent);
    mission_process_orders(state, agent);
    process_contacts(state, agent);
    state->is_pursuing = mission_update_target_estimate(state, agent);
}

static policy_shape_t get_policy_shape(const agent_context_t *agent) {
    return capture_policy_get_shape(briefing_find_model(agent->briefing, CAPTURE_POLICY_PURPOSE));
}

static void mission_publish(void *context, agent_context_t *agent) {
    mission_state_t *state = context;
    leader_election_t *election = &state->election;
    double now_s = agent->navigator.time_s, ping_s = agent->briefing->sonar->ping_s;
    command_set_sonar(&agent->builder, state->sonar_on);
    command_request_wake(&agent->builder, get_next_multiple(now_s, ping_s));
    mission_publish_beliefs(state, agent);
    if (network_poll_transmit_slot(agent->network))
        mission_broadcast_report(state, agent);
    if (election->leader_rank != state->announced_leader) {
        command_add_note(&agent->builder, "leader", "%s",
                         agent->briefing->ids[agent->briefing->team[election->leader_rank]]);
        state->announced_leader = election->leader_rank;
    }

    // The leader reports to the coordinator once per ping.
    if (election_is_leader(election) &&
        (election->became_leader ||
         time_to_tick_floor(now_s, ping_s) == time_to_tick_ceil(now_s, ping_s)))
        mission_send_status_report(state, agent);
}

const behaviour_t mission_behaviour = {.name = "mission",
                                       .keys = mission_keys,
                                       .settings_size = sizeof(mission_settings_t),
                                       .needs_coordinator = true,
                                       .min_team_size = MISSION_MIN_VEHICLES,
                                       .max_team_size = MISSION_MAX_VEHICLES,
                                       .check_settings = check_settings,
                                       .resolve_target_depth = resolve_target_depth,
                                       .list_models = list_models,
                                       .create = create_state,
                                       .sense = mission_sense,
                                       .decide = mission_steer,
                                       .publish = mission_publish,
                                       .write_observation = mission_write_observation,
                                       .get_policy_shape = get_policy_shape};
