// An extended Kalman filter over both vehicles and the follower's sensor biases. It predicts each
// vehicle from its autopilot setpoints, and applies measurements one scalar at a time.
#include "agents/formation/estimator.h"

// A vehicle's state indices are offsets from OWN or LEADER.
enum { NORTH, EAST, HEADING, SPEED };
enum { OWN = 0, LEADER = 4, COMPASS_ERROR = 8, SPEED_ERROR, STATE_COUNT };
static_assert((int)STATE_COUNT == (int)ESTIMATOR_STATE_COUNT, "the covariance holds every state");

#define BEACON_SD_M 0.07
#define SPEED_GAIN 0.5  // the fraction of a speed error that the autopilot removes per second
#define MIN_RANGE_M 0.3 // below this range, the direction to the leader is ill-conditioned

// Standard deviations in SI units: the initial uncertainty, and the process noise over one second.
static const double initial_sd[STATE_COUNT] = {0.5, 0.5, 0.2, 0.2, 0.1, 0.1, 0.1, 0.2, 0.15, 0.1};
static const double process_noise_sd[STATE_COUNT] = {0.012, 0.012, 0.005, 0.01, 0.02,
                                                     0.02,  0.05,  0.03,  3e-4, 3e-4};

// One nonzero partial derivative of a measurement, or of a state's increment, with respect to a
// state.
typedef struct {
    int state_index;
    double derivative;
} jacobian_term_t;

static void init_covariance(formation_estimate_t *estimate) {
    for (int i = 0; i < STATE_COUNT; i++)
        estimate->covariance[i][i] = square(initial_sd[i]);

    // The launch heading is a true heading, so the compass heading is correlated with the compass
    // error.
    estimate->covariance[OWN + HEADING][COMPASS_ERROR] = square(initial_sd[COMPASS_ERROR]);
    estimate->covariance[COMPASS_ERROR][OWN + HEADING] = square(initial_sd[COMPASS_ERROR]);
}

// Updates the covariance for the step `state[state_index] += term.derivative *
// state[term.state_index]`. The two indices may be equal.
static void propagate_covariance(formation_estimate_t *estimate, int state_index,
                                 jacobian_term_t term) {
    double(*covariance)[STATE_COUNT] = estimate->covariance;
    for (int i = 0; i < STATE_COUNT; i++)
        covariance[state_index][i] += term.derivative * covariance[term.state_index][i];
    covariance[state_index][state_index] +=
        term.derivative * covariance[state_index][term.state_index];
    for (int i = 0; i < STATE_COUNT; i++)
        covariance[i][state_index] = covariance[state_index][i];
}

static void predict_vehicle(formation_estimate_t *estimate, int base_index, double step_s) {
    motion_state_t *motion = base_index == OWN ? &estimate->own : &estimate->leader;
    double previous_heading_rad = motion->heading_rad;
    motion_step_autopilot(motion, step_s);
    double compass_error_rad = base_index == OWN ? estimate->compass_error_rad : 0;
    vec_t forward =
        vec_from_heading((previous_heading_rad + motion->heading_rad) / 2 - compass_error_rad);
    vec_t displacement = vec_scale(forward, motion->speed_mps * step_s);
    motion->position =
        vec_add_scaled(vec_add(motion->position, displacement), estimate->current, step_s);

    propagate_covariance(estimate, base_index + NORTH,
                         (jacobian_term_t){base_index + HEADING, -displacement.east});
    propagate_covariance(estimate, base_index + EAST,
                         (jacobian_term_t){base_index + HEADING, displacement.north});
    propagate_covariance(estimate, base_index + NORTH,
                         (jacobian_term_t){base_index + SPEED, forward.north * step_s});
    propagate_covariance(estimate, base_index + EAST,
                         (jacobian_term_t){base_index + SPEED, forward.east * step_s});

    // The leader's setpoints may have changed, so only the follower's own autopilot reduces the
    // uncertainty.
    if (base_index != OWN)
        return;
    propagate_covariance(estimate, OWN + NORTH,
                         (jacobian_term_t){COMPASS_ERROR, displacement.east});
    propagate_covariance(estimate, OWN + EAST,
                         (jacobian_term_t){COMPASS_ERROR, -displacement.north});
    propagate_covariance(
        estimate, OWN + HEADING,
        (jacobian_term_t){OWN + HEADING, -motion_get_heading_gain(motion) * step_s});
    propagate_covariance(estimate, OWN + SPEED,
                         (jacobian_term_t){OWN + SPEED, -SPEED_GAIN * step_s});
}

static void apply_correction(motion_state_t *motion, const double *correction, double scale) {
    motion->position =
        vec_add_scaled(motion->position, (vec_t){correction[NORTH], correction[EAST]}, scale);
    motion->heading_rad += correction[HEADING] * scale;
    motion->speed_mps += correction[SPEED] * scale;
}

// Applies one measurement with standard deviation `sd`. `innovation` is the measured minus the
// predicted value, and `terms` are the nonzero entries of its Jacobian.
static void update_scalar(formation_estimate_t *estimate, double innovation, double sd,
                          const jacobian_term_t *terms, size_t term_count) {
    double cross_covariance[STATE_COUNT] = {0}, variance = square(sd) + 1e-8;
    for (const jacobian_term_t *term = terms; term < terms + term_count; term++)
        for (int i = 0; i < STATE_COUNT; i++)
            cross_covariance[i] += term->derivative * estimate->covariance[term->state_index][i];
    for (const jacobian_term_t *term = terms; term < terms + term_count; term++)
        variance += term->derivative * cross_covariance[term->state_index];
    for (int i = 0; i < STATE_COUNT; i++) {
        double gain = cross_covariance[i] / variance;
        for (int j = 0; j < STATE_COUNT; j++)
            estimate->covariance[i][j] -= gain * cross_covariance[j];
    }

    double scale = innovation / variance;
    apply_correction(&estimate->own, cross_covariance + OWN, scale);
    apply_correction(&estimate->leader, cross_covariance + LEADER, scale);
    estimate->compass_error_rad += cross_covariance[COMPASS_ERROR] * scale;
    estimate->speed_error_mps += cross_covariance[SPEED_ERROR] * scale;

    // Assume that an observed change in the leader's heading or speed is a change of its setpoints.
    estimate->leader.course_rad += cross_covariance[LEADER + HEADING] * scale;
    estimate->leader.speed_setpoint_mps = max_double(
        estimate->leader.speed_setpoint_mps + cross_covariance[LEADER + SPEED] * scale, 0);
}

#define UPDATE_SCALAR(estimate, innovation, sd, ...)                                               \
    update_scalar(estimate, innovation, sd, (const jacobian_term_t[]){__VA_ARGS__},                \
                  sizeof((const jacobian_term_t[]){__VA_ARGS__}) / sizeof(jacobian_term_t))

static void advance_estimate(formation_estimate_t *estimate, double elapsed_s,
                             const navigation_t *reading, const Shoal__Accuracy *accuracy) {
    for (int step_count = motion_count_steps(elapsed_s), step = 0; step < step_count; step++) {
        predict_vehicle(estimate, OWN, elapsed_s / step_count);
        predict_vehicle(estimate, LEADER, elapsed_s / step_count);
        for (int i = 0; i < STATE_COUNT; i++)
            estimate->covariance[i][i] += square(process_noise_sd[i]) * (elapsed_s / step_count);
    }
    UPDATE_SCALAR(estimate, wrap_rad(radians(reading->heading_deg) - estimate->own.heading_rad),
                  radians(accuracy->heading_sd_deg), {OWN + HEADING, 1});
    UPDATE_SCALAR(estimate,
                  reading->speed_mps - estimate->own.speed_mps - estimate->speed_error_mps,
                  accuracy->speed_sd_mps, {OWN + SPEED, 1}, {SPEED_ERROR, 1});
}

static void update_beacon(formation_estimate_t *estimate, const beacon_t *beacon, double age_s) {
    motion_state_t reported = beacon->motion, *leader = &estimate->leader;
    motion_advance(&reported, beacon->current, age_s);
    estimate->current = beacon->current;

    // A leader far from its predicted position has turned between received beacons. Inflate its
    // variance, so that the innovation does not move the follower's position.
    double added_variance_m2 =
        square(max_double(vec_distance(reported.position, leader->position) - 4 * BEACON_SD_M, 0));
    estimate->covariance[LEADER + NORTH][LEADER + NORTH] += added_variance_m2;
    estimate->covariance[LEADER + EAST][LEADER + EAST] += added_variance_m2;
    UPDATE_SCALAR(estimate, reported.position.north - leader->position.north, BEACON_SD_M,
                  {LEADER + NORTH, 1});
    UPDATE_SCALAR(estimate, reported.position.east - leader->position.east, BEACON_SD_M,
                  {LEADER + EAST, 1});

    // The leader's other states are taken from the beacon as exact.
    reported.position = leader->position;
    *leader = reported;
    propagate_covariance(estimate, LEADER + HEADING, (jacobian_term_t){LEADER + HEADING, -1});
    propagate_covariance(estimate, LEADER + SPEED, (jacobian_term_t){LEADER + SPEED, -1});
}

// Returns the offset from the follower to the leader `age_s` ago.
static vec_t get_past_leader_offset(const formation_estimate_t *estimate, double age_s) {
    motion_state_t own = formation_estimate_get_own_motion(estimate);
    vec_t relative_velocity =
        vec_sub(motion_get_velocity(&estimate->leader), motion_get_velocity(&own));
    return vec_add_scaled(vec_sub(estimate->leader.position, own.position), relative_velocity,
                          -age_s);
}

static void update_range(formation_estimate_t *estimate, double range_m, double sd_m,
                         double age_s) {
    vec_t offset = get_past_leader_offset(estimate, age_s);
    vec_t unit = vec_scale(offset, 1 / max_double(vec_length(offset), MIN_RANGE_M));
    UPDATE_SCALAR(estimate, range_m - vec_length(offset), sd_m, {LEADER + NORTH, unit.north},
                  {LEADER + EAST, unit.east}, {OWN + NORTH, -unit.north}, {OWN + EAST, -unit.east});
}

static void update_sighting(formation_estimate_t *estimate, const contact_t *sighting,
                            double age_s) {
    update_range(estimate, sighting->range_m, sighting->range_sd_m, age_s);
    vec_t offset = get_past_leader_offset(estimate, age_s);
    vec_t gradient = vec_scale((vec_t){-offset.east, offset.north},
                               1 / max_double(vec_dot(offset, offset), square(MIN_RANGE_M)));
    double expected_rad =
        vec_bearing(offset) - formation_estimate_get_own_motion(estimate).heading_rad;
    UPDATE_SCALAR(estimate, wrap_rad(radians(sighting->bearing_deg) - expected_rad),
                  radians(sighting->bearing_sd_deg), {LEADER + NORTH, gradient.north},
                  {LEADER + EAST, gradient.east}, {OWN + NORTH, -gradient.north},
                  {OWN + EAST, -gradient.east}, {OWN + HEADING, -1}, {COMPASS_ERROR, 1});
}

const formation_estimator_t ekf_estimator = {.name = "ekf",
                                             .init = init_covariance,
                                             .advance = advance_estimate,
                                             .update_beacon = update_beacon,
                                             .update_range = update_range,
                                             .update_sighting = update_sighting};
