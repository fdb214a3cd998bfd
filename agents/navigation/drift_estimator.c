// A bank of extended Kalman filters. Each assumes a different cause of the drift, and is weighted
// by how well it predicts the ranges. A single filter linearises the range circle, and on a vehicle
// that keeps station it can diverge along that tangent by kilometres.
#include "agents/navigation/drift_estimator.h"

enum { NORTH, EAST, DRIFT_NORTH, DRIFT_EAST, SCALE_ERROR, HEADING_ERROR, STATE_COUNT };
enum { FILTER_COUNT = 64 };

// Each filter starts with this fraction of the standard deviation of the dominant error source.
#define FILTER_SD_FRACTION 0.25
// The time over which a current may change by its own magnitude.
#define DRIFT_TIME_CONSTANT_S 10000.0
#define RANDOM_WALK_M2_PER_S 0.002
// Discounts a filter's past likelihood at each range, so that a low-weight filter can recover.
#define FORGETTING_FACTOR 0.98

typedef struct {
    double state[STATE_COUNT], covariance[STATE_COUNT][STATE_COUNT];
    double neg_log_likelihood; // twice the negative logarithm of its weight
} filter_t;

struct drift_estimator {
    double drift_sd_mps;
    vec_t displacement; // `displacement` and `elapsed_s` accumulate between predictions
    double elapsed_s;
    double mean[STATE_COUNT];
    filter_t filters[FILTER_COUNT];
};

// The initial states lie on a golden-angle spiral, which approximates a normal distribution without
// random draws.
drift_estimator_t *drift_estimator_new(arena_t *arena, double drift_sd_mps,
                                       double distance_sd_fraction) {
    drift_estimator_t *estimator = ARENA_NEW(arena, drift_estimator_t, 1);
    estimator->drift_sd_mps = drift_sd_mps;
    int dominant_state = drift_sd_mps > 0 ? DRIFT_NORTH : SCALE_ERROR;
    for (int filter_index = 0; filter_index < FILTER_COUNT; filter_index++) {
        filter_t *filter = &estimator->filters[filter_index];
        vec_t normal_samples = vec_scale(vec_from_heading(2.399963229728653 * filter_index),
                                         sqrt(-2 * maths_log((filter_index + 0.5) / FILTER_COUNT)));
        for (int i = DRIFT_NORTH; i < STATE_COUNT; i++) {
            double sd = i < SCALE_ERROR ? drift_sd_mps : distance_sd_fraction;
            bool is_sampled = i == dominant_state || i == dominant_state + 1;
            double sample = i == dominant_state ? normal_samples.north : normal_samples.east;
            filter->state[i] = is_sampled ? sd * sample : 0;
            filter->covariance[i][i] = square(is_sampled ? FILTER_SD_FRACTION * sd : sd);
        }
    }
    return estimator;
}

// Multiplies a state vector, whose elements are `stride` apart, by the transition matrix. Only
// NORTH and EAST change.
static void apply_transition(double *column, size_t stride, vec_t displacement, double elapsed_s) {
    vec_t increment = vec_add_scaled(
        vec_rotate((vec_t){column[SCALE_ERROR * stride], column[HEADING_ERROR * stride]},
                   displacement),
        (vec_t){column[DRIFT_NORTH * stride], column[DRIFT_EAST * stride]}, elapsed_s);
    column[NORTH * stride] += increment.north;
    column[EAST * stride] += increment.east;
}

// Displacements are additive, so the filters' prediction is deferred until the next range.
void drift_estimator_advance(drift_estimator_t *estimator, vec_t displacement, double elapsed_s) {
    apply_transition(estimator->mean, 1, displacement, elapsed_s);
    estimator->displacement = vec_add(estimator->displacement, displacement);
    estimator->elapsed_s += elapsed_s;
}

static void predict_filter(const drift_estimator_t *estimator, filter_t *filter) {
    double *covariance = (double *)filter->covariance, elapsed_s = estimator->elapsed_s;
    double drift_variance = square(estimator->drift_sd_mps) * elapsed_s / DRIFT_TIME_CONSTANT_S;
    for (int i = NORTH; i <= DRIFT_EAST; i++)
        filter->covariance[i][i] += i <= EAST ? RANDOM_WALK_M2_PER_S * elapsed_s : drift_variance;
    apply_transition(filter->state, 1, estimator->displacement, elapsed_s);
    for (size_t i = 0; i < STATE_COUNT; i++)
        apply_transition(covariance + i, STATE_COUNT, estimator->displacement, elapsed_s);
    for (size_t i = 0; i < STATE_COUNT; i++)
        apply_transition(covariance + i * STATE_COUNT, 1, estimator->displacement, elapsed_s);
}

static double get_variance_along(const filter_t *filter, vec_t unit) {
    return filter->covariance[NORTH][NORTH] * square(unit.north) +
           filter->covariance[EAST][EAST] * square(unit.east) +
           2 * filter->covariance[NORTH][EAST] * unit.north * unit.east;
}

static void correct_filter(filter_t *filter, vec_t offset, double depth_difference_m,
                           double range_m, double variance) {
    offset = vec_add(offset, (vec_t){filter->state[NORTH], filter->state[EAST]});
    double expected_m = sqrt(vec_dot(offset, offset) + square(depth_difference_m)) + 1e-9;
    vec_t line_of_sight = vec_scale(offset, 1 / expected_m);

    // Uncertainty across the line of sight lengthens the range by an unknown amount.
    variance +=
        get_variance_along(filter, line_of_sight) +
        square(get_variance_along(filter, (vec_t){-line_of_sight.east, line_of_sight.north}) /
               expected_m);
    double cross_covariance[STATE_COUNT], innovation_m = range_m - expected_m;
    for (int i = 0; i < STATE_COUNT; i++)
        cross_covariance[i] = vec_dot(
            (vec_t){filter->covariance[i][NORTH], filter->covariance[i][EAST]}, line_of_sight);
    for (int i = 0; i < STATE_COUNT; i++) {
        filter->state[i] += cross_covariance[i] * (innovation_m / variance);
        for (int j = 0; j < STATE_COUNT; j++)
            filter->covariance[i][j] -= cross_covariance[i] * cross_covariance[j] * (1 / variance);
    }
    filter->neg_log_likelihood = FORGETTING_FACTOR * filter->neg_log_likelihood +
                                 square(innovation_m) / variance + maths_log(variance);
}

void drift_estimator_update_range(drift_estimator_t *estimator, vec_t offset,
                                  double depth_difference_m, double range_m, double variance) {
    double min_neg_log_likelihood = INFINITY, total_weight = 0, weighted_sums[STATE_COUNT] = {0};
    for (filter_t *filter = estimator->filters; filter < estimator->filters + FILTER_COUNT;
         filter++) {
        predict_filter(estimator, filter);
        correct_filter(filter, offset, depth_difference_m, range_m, variance);
        min_neg_log_likelihood = min_double(min_neg_log_likelihood, filter->neg_log_likelihood);
    }
    for (filter_t *filter = estimator->filters; filter < estimator->filters + FILTER_COUNT;
         filter++) {
        double weight = maths_exp((min_neg_log_likelihood - filter->neg_log_likelihood) / 2);
        total_weight += weight;
        for (int i = 0; i < STATE_COUNT; i++)
            weighted_sums[i] += weight * filter->state[i];
    }
    for (int i = 0; i < STATE_COUNT; i++)
        estimator->mean[i] = weighted_sums[i] / total_weight;
    estimator->displacement = (vec_t){0, 0};
    estimator->elapsed_s = 0;
}

vec_t drift_estimator_get_correction(const drift_estimator_t *estimator) {
    return (vec_t){estimator->mean[NORTH], estimator->mean[EAST]};
}
