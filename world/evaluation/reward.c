#include "world/evaluation/reward.h"

#include "proto/briefing.h"

// Parameters of the progress reward.

// The weight of the arc to the assigned bearing, for a `near` goal.
#define NEAR_ARC_WEIGHT 0.2
// The horizon beyond which the target's mean velocity predicts better than its current velocity.
#define COURSE_PERSISTENCE_S 50.0
#define VELOCITY_AVERAGING_S 400.0
// The time to go at which the intercept point and the target have equal weight.
#define INTERCEPT_BLEND_S 40.0
enum { LEAD_ITERATION_COUNT = 16 };
#define OFF_STATION_COST 0.3
// The distance from the station at which half of that cost applies, as a fraction of goal.radius_m.
#define OFF_STATION_FRACTION 0.5

// Parameters of the first paper's equation 8, which does not give their values.
#define PAPER_LAMBDA 0.1
#define PAPER_ALPHA_PER_M 1e-3
#define PAPER_THETA_DEG 30.0
#define PAPER_BETA_PER_M 1e-3
#define PAPER_TURN_LIMIT_DPS 2.5

// The state of a vehicle at one decision.
typedef struct {
    uint64_t count;
    double time_s, heading_rad;
    vec_t position, offset; // `offset` is relative to the target.
    double vertical_gap_m;  // To the target.
    vec_t mean_velocity;    // Of the target, averaged over the decisions so far.
    double bearing_rad, ring_radius_m;
} decision_state_t;

struct rewards {
    const evaluator_context_t *context;
    sample_sink_t sample_sink;
    decision_state_t *last_decisions; // Indexed by vehicle address.
    const body_t *target;             // NULL if there is none.
};

rewards_t *rewards_new(const evaluator_context_t *context, sample_sink_t sample_sink) {
    arena_t *arena = context->arena;
    rewards_t *rewards = ARENA_NEW(arena, rewards_t, 1);
    *rewards = (rewards_t){context, sample_sink,
                           ARENA_NEW(arena, decision_state_t, context->state->vehicle_count),
                           world_state_find_object(context->state, OBJECT_TARGET)};
    return rewards;
}

static double compute_bearing_error_rad(const decision_state_t *decision, vec_t offset) {
    return fabs(wrap_rad(vec_bearing(offset) - decision->bearing_rad));
}

// Returns the distance to the station, from the radial distance to the ring, the arc along it,
// and the part of `vertical_gap_m` that exceeds the station's tolerance.
static double compute_remaining_path_m(const goal_settings_t *goal,
                                       const decision_state_t *decision, vec_t offset,
                                       double vertical_gap_m) {
    double arc_m = decision->ring_radius_m * compute_bearing_error_rad(decision, offset) *
                   (goal->kind == GOAL(SURROUND) ? 1 : NEAR_ARC_WEIGHT);
    double tolerance_m = goal_compute_depth_tolerance_m(goal->radius_m, decision->ring_radius_m);
    double climb_m = max_double(vertical_gap_m - tolerance_m, 0);
    return sqrt(square(vec_length(offset) - decision->ring_radius_m) + square(arc_m) +
                square(climb_m));
}

// Returns the target's predicted displacement by the time the vehicle can reach its ring, and sets
// `time_to_go_s` to that time.
static vec_t compute_target_lead_m(const decision_state_t *decision, vec_t target_velocity,
                                   double max_speed_mps, double *time_to_go_s) {
    vec_t lead = {0, 0};
    for (int iteration = 0; iteration < LEAD_ITERATION_COUNT; iteration++) {
        *time_to_go_s =
            max_double(vec_distance(decision->offset, lead) - decision->ring_radius_m, 0) /
            max_speed_mps;
        double steady_s =
            COURSE_PERSISTENCE_S * *time_to_go_s / (COURSE_PERSISTENCE_S + *time_to_go_s);
        lead = vec_add_scaled(vec_scale(target_velocity, steady_s), decision->mean_velocity,
                              *time_to_go_s - steady_s);
    }
    return lead;
}

// Returns the closing speed to the station as a fraction of `max_speed_mps`, less an off-station
// cost. In a long chase the target's manoeuvres would mask the effect of one decision, so at long
// range the distance is measured to a fixed intercept point. A fleeing target reacts to the
// vehicle, so for a `surround` goal the distance is always measured to the target itself.
static double compute_progress_reward(const goal_settings_t *goal, const decision_state_t *previous,
                                      const decision_state_t *current, double max_speed_mps) {
    double elapsed_s = current->time_s - previous->time_s, time_to_go_s = 0;
    vec_t target_displacement = vec_sub(vec_sub(current->position, current->offset),
                                        vec_sub(previous->position, previous->offset));
    vec_t lead = {0, 0};
    if (goal->kind != GOAL(SURROUND))
        lead = compute_target_lead_m(previous, vec_scale(target_displacement, 1 / elapsed_s),
                                     max_speed_mps, &time_to_go_s);
    vec_t offset = vec_add_scaled(vec_sub(current->offset, lead), target_displacement,
                                  time_to_go_s / (time_to_go_s + INTERCEPT_BLEND_S));
    double progress_m = compute_remaining_path_m(goal, previous, vec_sub(previous->offset, lead),
                                                 previous->vertical_gap_m) -
                        compute_remaining_path_m(goal, previous, offset, current->vertical_gap_m);
    double remaining_m =
        compute_remaining_path_m(goal, previous, current->offset, current->vertical_gap_m);
    return progress_m / elapsed_s / max_speed_mps -
           OFF_STATION_COST * remaining_m / (remaining_m + OFF_STATION_FRACTION * goal->radius_m);
}

static double compute_paper_reward(const goal_settings_t *goal, const decision_state_t *previous,
                                   const decision_state_t *current) {
    double range_m = vec_length((vec_t){vec_length(current->offset), current->vertical_gap_m});
    double sector_rad =
        radians(PAPER_THETA_DEG) * maths_exp(min_double(PAPER_BETA_PER_M * range_m, 10));
    double turn_dps = degrees(fabs(wrap_rad(current->heading_rad - previous->heading_rad))) /
                      (current->time_s - previous->time_s);
    double reward = 0;
    if (range_m < goal->radius_m)
        reward = 10;
    else if (compute_bearing_error_rad(previous, current->offset) <= sector_rad)
        reward = 10 * maths_exp(-PAPER_ALPHA_PER_M * range_m);
    return PAPER_LAMBDA * (reward - (turn_dps > PAPER_TURN_LIMIT_DPS));
}

static double compute_pursuit_reward(const evaluator_context_t *context, uint32_t vehicle,
                                     const decision_state_t *previous,
                                     const decision_state_t *current) {
    if (context->goal->reward == REWARD_PAPER)
        return compute_paper_reward(context->goal, previous, current);
    double max_speed_mps = context->vehicles->items[vehicle].group->hull.max_speed_mps;
    return compute_progress_reward(context->goal, previous, current,
                                   max_double(max_speed_mps, 1e-3));
}

static void emit_pursuit_sample(rewards_t *rewards, uint32_t vehicle,
                                const Shoal__Experience *experience) {
    const world_state_t *state = rewards->context->state;
    const body_t *body = &state->bodies[vehicle];
    decision_state_t *previous = &rewards->last_decisions[vehicle];
    decision_state_t current = {.count = previous->count + 1,
                                .time_s = state->time_s,
                                .heading_rad = body->heading_rad,
                                .position = body->position,
                                .offset = vec_sub(body->position, rewards->target->position),
                                .vertical_gap_m = body_get_vertical_gap_m(body, rewards->target)};

    vec_t velocity =
        vec_scale(vec_from_heading(rewards->target->heading_rad), rewards->target->speed_mps);
    double smoothing_factor =
        max_double(1 / (double)current.count,
                   min_double((current.time_s - previous->time_s) / VELOCITY_AVERAGING_S, 1));
    current.mean_velocity = vec_add_scaled(
        previous->mean_velocity, vec_sub(velocity, previous->mean_velocity), smoothing_factor);

    Shoal__Sample sample = SHOAL__SAMPLE__INIT;
    sample.vehicle = vehicle;
    sample.count = current.count;
    sample.time_s = current.time_s;
    sample.experience = (Shoal__Experience *)experience;
    if (previous->count && current.time_s > previous->time_s)
        sample.reward =
            (float)compute_pursuit_reward(rewards->context, vehicle, previous, &current);
    if (experience) {
        current.bearing_rad = radians(experience->bearing_deg);
        current.ring_radius_m = experience->ring_m;
    }
    *previous = current;
    rewards->sample_sink.on_sample(rewards->sample_sink.context, &sample);
}

// The reward is the formation's fitness, computed from this follower's current errors.
static void emit_follower_sample(rewards_t *rewards, uint32_t vehicle,
                                 const Shoal__Experience *experience) {
    const leader_follower_settings_t *settings = rewards->context->follow;
    const Shoal__Convoy *station = leader_follower_get_message(settings, vehicle);
    const body_t *body = &rewards->context->state->bodies[vehicle];
    vec_t offset = vec_sub(leader_follower_get_leader(settings, rewards->context->state)->position,
                           body->position);
    double range_error_m = fabs(vec_length(offset) - station->range_m);
    double bearing_error_rad =
        wrap_rad(vec_bearing(offset) - body->heading_rad - radians(station->bearing_deg));
    Shoal__Sample sample = SHOAL__SAMPLE__INIT;
    sample.vehicle = vehicle;
    sample.count = ++rewards->last_decisions[vehicle].count;
    sample.time_s = rewards->context->state->time_s;
    sample.experience = (Shoal__Experience *)experience;
    if (sample.count > 1)
        sample.reward =
            (float)(1 / (1 + range_error_m / settings->max_error_m + fabs(bearing_error_rad) / PI));
    rewards->sample_sink.on_sample(rewards->sample_sink.context, &sample);
}

void rewards_emit_sample(rewards_t *rewards, uint32_t vehicle,
                         const Shoal__Experience *experience) {
    if (rewards->context->vehicles->items[vehicle].group->is_follower)
        emit_follower_sample(rewards, vehicle, experience);
    else if (rewards->target)
        emit_pursuit_sample(rewards, vehicle, experience);
}

void rewards_emit_terminal_sample(rewards_t *rewards, uint32_t vehicle) {
    if (rewards->last_decisions[vehicle].count)
        rewards_emit_sample(rewards, vehicle, NULL);
}

void rewards_emit_terminal_samples(rewards_t *rewards) {
    for (uint32_t vehicle = 0; vehicle < rewards->context->state->vehicle_count; vehicle++)
        rewards_emit_terminal_sample(rewards, vehicle);
}
