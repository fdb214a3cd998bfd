// Counts groundings and measures the lowest altitude of any vehicle.
#include "world/evaluation/incident_log.h"

enum { GROUNDINGS, MIN_ALTITUDE_M };

static const char *const metric_names[] = {
    [GROUNDINGS] = "groundings",
    [MIN_ALTITUDE_M] = "min_altitude_m",
    NULL,
};

typedef struct {
    const evaluator_context_t *context;
    incident_log_t groundings;
    double *min_altitudes_m; // Indexed by address.
    size_t lowest_vehicle;   // The vehicle and the time of the fleet's lowest altitude.
    double lowest_time_s;
} seabed_record_t;

static void *create_record(const evaluator_context_t *context, const void *settings) {
    (void)settings;
    size_t vehicle_count = context->state->vehicle_count;
    seabed_record_t record = {.context = context,
                              .groundings = incident_log_new(context),
                              .min_altitudes_m = ARENA_NEW(context->arena, double, vehicle_count)};
    for (size_t i = 0; i < vehicle_count; i++)
        record.min_altitudes_m[i] = INFINITY;
    return arena_copy(context->arena, &record, sizeof record);
}

// The drift of a killed vehicle is not evaluated.
static void update_min_altitude(seabed_record_t *record, size_t vehicle, double altitude_m) {
    const world_state_t *state = record->context->state;
    if (state->bodies[vehicle].is_killed)
        return;
    if (altitude_m < record->min_altitudes_m[record->lowest_vehicle]) {
        record->lowest_vehicle = vehicle;
        record->lowest_time_s = state->time_s;
    }
    record->min_altitudes_m[vehicle] = min_double(record->min_altitudes_m[vehicle], altitude_m);
}

static void record_altitude(void *instance, const world_event_t *event) {
    update_min_altitude(instance, event->vehicle, event->altitude_m);
}

static void record_grounding(void *instance, const world_event_t *event) {
    seabed_record_t *record = instance;
    incident_log_add(&record->groundings, event->vehicle, "ran aground", NULL);
    update_min_altitude(record, event->vehicle, 0);
}

static void write_metrics(const void *instance, double *values) {
    const seabed_record_t *record = instance;
    values[GROUNDINGS] = (double)record->groundings.total_count;
    values[MIN_ALTITUDE_M] = record->min_altitudes_m[record->lowest_vehicle];
}

static void write_vehicle_metrics(const void *instance, size_t vehicle, double *values) {
    const seabed_record_t *record = instance;
    values[GROUNDINGS] = record->groundings.counts[vehicle];
    values[MIN_ALTITUDE_M] = record->min_altitudes_m[vehicle];
}

static void write_causes(const void *instance, metric_cause_t *causes) {
    const seabed_record_t *record = instance;
    const evaluator_context_t *context = record->context;
    causes[GROUNDINGS] = record->groundings.first;
    if (isfinite(record->min_altitudes_m[record->lowest_vehicle]))
        causes[MIN_ALTITUDE_M] =
            (metric_cause_t){arena_printf(context->arena, "%s was closest to the seabed",
                                          context->state->bodies[record->lowest_vehicle].id),
                             record->lowest_time_s};
}

const evaluator_t seabed_evaluator = {
    .name = "seabed",
    .metric_names = metric_names,
    .create = create_record,
    .on_event = {[WORLD_EVENT_ALTITUDE_MINIMUM] = record_altitude,
                 [WORLD_EVENT_GROUNDING] = record_grounding},
    .write_metrics = write_metrics,
    .write_vehicle_metrics = write_vehicle_metrics,
    .write_causes = write_causes,
};
