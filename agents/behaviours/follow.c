// The `follow` behaviour: keeps station on the leader of a formation, using the leader's beacons,
// their acoustic ranges, and camera sightings.
#include "agents/behaviour.h"
#include "agents/behaviours/control_period.h"
#include "agents/controller_host/observation_conversion.h"
#include "agents/formation/estimator.h"
#include "agents/formation/follower_avoidance.h"
#include "agents/policies/follower_settings.h"
#include "proto/conversion/estimate.h"

#define RECOVERY_RANGE_ERROR_M 1.5
#define RECOVERY_ANGLE_ERROR_DEG 30.0
#define PURSUIT_SPEED_GAIN 0.25  // closing speed in m/s per metre from the station
#define PURSUIT_HEADING_GAIN 2.0 // amplifies the heading error, since the autopilot alone is slow

typedef enum { PHASE_STATION_KEEPING, PHASE_PURSUIT, PHASE_LEADER_TIMEOUT } follower_phase_t;

typedef struct {
    const follower_settings_t *settings;
    const formation_estimator_t *estimator;
    formation_estimate_t estimate;
    virtual_leader_t virtual_leader;
    follower_avoidance_t *avoidance;
    follower_phase_t phase;
    double last_decision_s;
    double leader_observed_s; // the time of the last beacon or sighting of the leader
    double elapsed_s;         // between the last two decisions
    motion_state_t own;       // with the compass error removed
    follower_errors_t errors;
    pid_state_t pid;
    evolved_policy_t evolved_policy;
} follower_state_t;

static const follower_settings_t *get_settings(const agent_context_t *agent) {
    return &((const follow_config_t *)agent->settings)->follow;
}

static bool check_settings(const settings_scope_t *scope, const agent_context_t *agent) {
    const briefing_t *briefing = agent->briefing;
    const follower_settings_t *settings = get_settings(agent);
    if (briefing->hull->actuators != ACTUATORS(PERCENT))
        return REJECT(scope, settings->policy,
                      "expected the model usimmarine for `behaviour: follow`; %s is a %s",
                      briefing->ids[briefing->seat], briefing->hull->model);
    follow_config_t *config = agent->settings;
    if (!control_period_check(scope, agent, &config->follow.decide_every_s,
                              "follow.decide_every_s"))
        return false;
    return evolved_config_check(scope, &settings->network);
}

static size_t list_models(const agent_context_t *agent,
                          model_requirement_t requirements[MAX_MODELS]) {
    const follower_settings_t *settings = get_settings(agent);
    requirements[0] =
        (model_requirement_t){EVOLVED_POLICY_PURPOSE, &settings->model, evolved_policy_check_model};
    return settings->policy == FOLLOW_POLICY_AEEO;
}

static void *create_state(agent_context_t *agent) {
    const briefing_t *briefing = agent->briefing;
    const follower_settings_t *settings = get_settings(agent);
    follower_state_t *state = ARENA_NEW(agent->arena, follower_state_t, 1);
    state->settings = settings;
    state->estimator =
        settings->estimator == FOLLOW_ESTIMATOR_EKF ? &ekf_estimator : &dead_reckoning_estimator;
    state->estimate = formation_estimate_new(state->estimator, briefing);
    state->virtual_leader = virtual_leader_new(agent->arena, briefing->convoy);
    state->avoidance = follower_avoidance_new(agent->arena, briefing->n_ids);
    if (settings->policy == FOLLOW_POLICY_AEEO)
        evolved_policy_init(&state->evolved_policy,
                            briefing_find_model(briefing, EVOLVED_POLICY_PURPOSE));
    return state;
}

static void process_beacons(follower_state_t *state, const agent_context_t *agent) {
    double now_s = agent->observation->time_s;
    const datagram_t *inbox;
    for (size_t i = 0, count = network_get_inbox(agent->network, &inbox); i < count; i++) {
        beacon_t beacon;
        if (!beacon_decode(&beacon, &inbox[i], now_s))
            continue;
        if (inbox[i].origin != agent->briefing->convoy->leader) {
            state->avoidance->neighbours[inbox[i].origin] =
                (follower_neighbour_t){beacon.time_s, beacon};
            continue;
        }
        state->estimator->update_beacon(&state->estimate, &beacon, now_s - beacon.time_s);
        state->leader_observed_s = now_s;
    }
}

// A modem measures the slant range at the time of transmission. The estimator takes the horizontal
// range.
static void process_ranges(follower_state_t *state, const agent_context_t *agent) {
    const observation_t *observation = agent->observation;
    const briefing_t *briefing = agent->briefing;
    double depth_difference_m =
        briefing->launch->depth_m - briefing->convoy->leader_launch->depth_m;
    for (size_t i = 0; i < observation->n_receptions; i++) {
        const reception_t *reception = observation->receptions[i];
        if (reception->sender != briefing->convoy->leader || !reception->ranging_case)
            continue;
        double sent_s =
            reception->end_s - modem_compute_airtime_s(briefing->modem, reception->payload.len);
        state->estimator->update_range(
            &state->estimate,
            sqrt(max_double(square(reception->range_m) - square(depth_difference_m), 0)),
            briefing->modem->ranging_sd_m, observation->time_s - sent_s);
    }
}

static void process_sightings(follower_state_t *state, const observation_t *observation) {
    for (size_t i = 0; i < observation->n_contacts; i++) {
        const contact_t *contact = observation->contacts[i];
        if (!contact->leader)
            continue;
        state->estimator->update_sighting(&state->estimate, contact,
                                          observation->time_s - contact->time_s);
        state->leader_observed_s = observation->time_s;
    }
}

static void update_phase(follower_state_t *state, agent_context_t *agent,
                         const follower_errors_t *errors) {
    static const char *const event_names[] = {"on_station", "leader_lost", "gave_up"};
    const follower_settings_t *settings = state->settings;
    double range_error_m = fabs(errors->range_error_m),
           bearing_error_deg = fabs(degrees(errors->bearing_error_rad));
    bool is_off_station =
        state->phase == PHASE_STATION_KEEPING
            ? range_error_m > settings->lost_m || bearing_error_deg > settings->lost_deg
            : range_error_m > RECOVERY_RANGE_ERROR_M ||
                  bearing_error_deg > RECOVERY_ANGLE_ERROR_DEG ||
                  fabs(degrees(errors->heading_rad)) > RECOVERY_ANGLE_ERROR_DEG;
    bool is_timed_out = agent->observation->time_s - state->leader_observed_s > settings->give_up_s;
    follower_phase_t phase = is_off_station ? PHASE_PURSUIT : PHASE_STATION_KEEPING;
    if (is_timed_out)
        phase = PHASE_LEADER_TIMEOUT;
    if (phase == state->phase)
        return;
    state->phase = phase;
    state->pid = (pid_state_t){0};
    command_add_note(&agent->builder, event_names[phase],
                     "off by %.1f m and %.0f degrees, as it believes", range_error_m,
                     bearing_error_deg);
}

static follower_setpoint_t pursue_station(const virtual_leader_t *virtual_leader,
                                          const motion_state_t *own) {
    vec_t velocity = vec_add_scaled(
        motion_get_velocity(&virtual_leader->motion),
        vec_sub(virtual_leader_get_station(virtual_leader), own->position), PURSUIT_SPEED_GAIN);
    return (follower_setpoint_t){PURSUIT_HEADING_GAIN *
                                     wrap_rad(vec_bearing(velocity) - own->heading_rad),
                                 vec_length(velocity)};
}

static follower_setpoint_t keep_station(follower_state_t *state, const policy_io_t *policy_io,
                                        double max_speed_mps) {
    const follower_settings_t *settings = state->settings;
    double mirror_sign = state->virtual_leader.mirror_sign,
           heading_rad = mirror_sign * state->own.heading_rad;
    follower_setpoint_t setpoint;
    if (policy_io->is_external)
        setpoint = evolved_policy_decode_actions(&settings->network, policy_io, heading_rad,
                                                 max_speed_mps);
    else if (settings->policy == FOLLOW_POLICY_PID)
        setpoint = pid_policy_steer(&state->pid, &settings->pid, &state->errors, state->elapsed_s);
    else
        setpoint = evolved_policy_steer(&state->evolved_policy, &state->errors, heading_rad,
                                        max_speed_mps);
    setpoint.turn_rad *= mirror_sign;
    return setpoint;
}

static void follow_decide(void *context, agent_context_t *agent) {
    follower_state_t *state = context;
    double now_s = agent->observation->time_s, max_speed_mps = agent->briefing->hull->max_speed_mps;
    motion_state_t *own = &state->own;
    follower_setpoint_t setpoint = {0, 0};
    if (state->phase == PHASE_STATION_KEEPING)
        setpoint = keep_station(state, &agent->policy_io, max_speed_mps);
    else if (state->phase == PHASE_PURSUIT)
        setpoint = pursue_station(&state->virtual_leader, own);

    // The rudder saturates before a 90 degree error, and beyond 180 degrees it would turn the wrong
    // way.
    own->course_rad = own->heading_rad + clamp(setpoint.turn_rad, -PI / 2, PI / 2);
    own->speed_setpoint_mps = clamp(setpoint.speed_mps, 0, max_speed_mps);
    if (state->settings->clearance_m > 0)
        follower_avoidance_steer(state->avoidance, now_s, own, &state->estimate.leader,
                                 state->settings->clearance_m, max_speed_mps);
    command_set_heading(&agent->builder, own->course_rad + state->estimate.compass_error_rad);
    command_set_speed(&agent->builder, own->speed_setpoint_mps);
    command_set_depth(&agent->builder, agent->briefing->launch->depth_m);
}

// Copies a user controller's setpoints, which the estimator needs. The controller commands a true
// heading, as in its observation, so the compass error is added to the command.
static void read_user_setpoints(follower_state_t *state, command_builder_t *builder) {
    const command_t *command = &builder->command;
    motion_state_t *own = &state->own;
    if (command->drive_case)
        own->speed_setpoint_mps = command->drive_case == SHOAL__COMMAND__DRIVE_SPEED_MPS
                                      ? command->speed_mps
                                      : own->speed_mps;
    if (command->steer_case == SHOAL__COMMAND__STEER_HEADING_DEG) {
        own->course_rad =
            own->heading_rad + wrap_rad(radians(command->heading_deg) - own->heading_rad);
        command_set_heading(builder, own->course_rad + state->estimate.compass_error_rad);
    } else if (command->steer_case) {
        own->course_rad = own->heading_rad;
    }
}

static void publish_beliefs(const formation_estimate_t *estimate, const motion_state_t *own,
                            agent_context_t *agent) {
    command_builder_t *builder = &agent->builder;
    builder->belief.own_state.north_m = (float)own->position.north;
    builder->belief.own_state.east_m = (float)own->position.east;
    builder->belief.own_state.heading_deg = (float)rad_to_compass_deg(own->heading_rad);
    builder->belief.own_state.speed_mps = (float)own->speed_mps;
    builder->belief.own_state.leader = agent->briefing->convoy->leader + 1;
    builder->target = estimate_to_message(&(kalman_t){
        .time_s = agent->observation->time_s,
        .position = estimate->leader.position,
        .velocity = vec_add(motion_get_velocity(&estimate->leader), estimate->current)});
    builder->command.target = &builder->target;
}

static void follow_sense(void *context, agent_context_t *agent) {
    follower_state_t *state = context;
    formation_estimate_t *estimate = &state->estimate;
    const briefing_t *briefing = agent->briefing;
    const observation_t *observation = agent->observation;
    double now_s = observation->time_s;
    state->elapsed_s = now_s - state->last_decision_s;
    state->last_decision_s = now_s;
    state->estimator->advance(estimate, state->elapsed_s, observation->navigation,
                              briefing->accuracy);
    process_beacons(state, agent);
    process_ranges(state, agent);
    process_sightings(state, observation);

    state->own = formation_estimate_get_own_motion(estimate);
    virtual_leader_update(&state->virtual_leader, now_s, &estimate->leader, estimate->current);
    state->errors = virtual_leader_compute_errors(&state->virtual_leader, &state->own);
    update_phase(state, agent, &state->errors);
    if (agent->policy_io.is_external &&
        (state->phase == PHASE_STATION_KEEPING || agent->policy_io.is_final))
        evolved_policy_observe(&state->evolved_policy, &state->errors, &agent->policy_io);
}

static void write_observation(void *context, agent_context_t *agent) {
    const follower_state_t *state = context;
    processed_observation_t *processed = &agent->processed;
    double now_s = agent->observation->time_s;
    motion_state_t station = state->virtual_leader.motion;
    station.position = virtual_leader_get_station(&state->virtual_leader);
    processed->message.own = convert_motion_to_track(processed, now_s, &state->own);
    processed->message.leader = convert_motion_to_track(processed, now_s, &state->estimate.leader);
    processed->message.station = convert_motion_to_track(processed, now_s, &station);
    processed->message.current_north_mps = clear_negative_zero(state->estimate.current.north);
    processed->message.current_east_mps = clear_negative_zero(state->estimate.current.east);
}

static policy_shape_t get_policy_shape(const agent_context_t *agent) {
    return evolved_policy_get_shape(&get_settings(agent)->network);
}

static void follow_publish(void *context, agent_context_t *agent) {
    follower_state_t *state = context;
    formation_estimate_t *estimate = &state->estimate;
    double now_s = agent->observation->time_s;
    if (agent->is_user_controlled)
        read_user_setpoints(state, &agent->builder);
    estimate->own.course_rad = state->own.course_rad + estimate->compass_error_rad;
    estimate->own.speed_setpoint_mps = state->own.speed_setpoint_mps;
    publish_beliefs(estimate, &state->own, agent);
    if (agent->briefing->n_team > 1)
        beacon_broadcast_in_slot(&(beacon_t){now_s, state->own, estimate->current}, agent->network,
                                 agent->briefing);
    command_request_wake(&agent->builder,
                         get_next_multiple(now_s, state->settings->decide_every_s));
}

const behaviour_t follow_behaviour = {.name = "follow",
                                      .keys = follow_keys,
                                      .settings_size = sizeof(follow_config_t),
                                      .is_follower = true,
                                      .check_settings = check_settings,
                                      .list_models = list_models,
                                      .create = create_state,
                                      .sense = follow_sense,
                                      .decide = follow_decide,
                                      .publish = follow_publish,
                                      .write_observation = write_observation,
                                      .get_policy_shape = get_policy_shape};
