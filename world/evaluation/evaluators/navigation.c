// Measures the root-mean-square error of the positions that the vehicles act on.
#include "world/evaluation/evaluator.h"

enum { NAVIGATION_ERROR_M };

static const char *const metric_names[] = {
    [NAVIGATION_ERROR_M] = "navigation_error_m",
    NULL,
};

typedef struct {
    double squared_error_sum, sample_count;
} error_totals_t;

typedef struct {
    error_totals_t fleet;
    error_totals_t *vehicles; // Indexed by address.
} navigation_errors_t;

static void *create_totals(const evaluator_context_t *context, const void *settings) {
    (void)settings;
    navigation_errors_t *errors = ARENA_NEW(context->arena, navigation_errors_t, 1);
    errors->vehicles = ARENA_NEW(context->arena, error_totals_t, context->state->vehicle_count);
    return errors;
}

static void add_sample(error_totals_t *totals, double squared_error) {
    totals->squared_error_sum += squared_error;
    totals->sample_count++;
}

static void record_position_error(void *instance, const world_event_t *event) {
    navigation_errors_t *errors = instance;
    double squared_error = vec_dot(event->position_error, event->position_error);
    add_sample(&errors->fleet, squared_error);
    add_sample(&errors->vehicles[event->vehicle], squared_error);
}

static double compute_rms_error_m(error_totals_t totals) {
    return totals.sample_count > 0 ? sqrt(totals.squared_error_sum / totals.sample_count) : NAN;
}

static void write_metrics(const void *instance, double *values) {
    const navigation_errors_t *errors = instance;
    values[NAVIGATION_ERROR_M] = compute_rms_error_m(errors->fleet);
}

static void write_vehicle_metrics(const void *instance, size_t vehicle, double *values) {
    const navigation_errors_t *errors = instance;
    values[NAVIGATION_ERROR_M] = compute_rms_error_m(errors->vehicles[vehicle]);
}

const evaluator_t navigation_evaluator = {
    .name = "navigation",
    .metric_names = metric_names,
    .create = create_totals,
    .on_event = {[WORLD_EVENT_POSITION_ERROR] = record_position_error},
    .write_metrics = write_metrics,
    .write_vehicle_metrics = write_vehicle_metrics,
};
