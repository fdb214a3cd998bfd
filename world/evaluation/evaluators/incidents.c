// Counts the pairs that collided, and the participants that entered failsafe.
#include "world/evaluation/incident_log.h"

enum { COLLISIONS, FAILSAFES };

static const char *const metric_names[] = {
    [COLLISIONS] = "collisions",
    [FAILSAFES] = "failsafes",
    NULL,
};

typedef struct {
    incident_log_t collisions, failsafes;
} incidents_t;

static void *create_incidents(const evaluator_context_t *context, const void *settings) {
    (void)settings;
    incidents_t incidents = {incident_log_new(context), incident_log_new(context)};
    return arena_copy(context->arena, &incidents, sizeof incidents);
}

// A collision of two vehicles counts once in total, and once for each of them.
static void record_collision(void *instance, const world_event_t *event) {
    incident_log_t *collisions = &((incidents_t *)instance)->collisions;
    incident_log_add(collisions, event->vehicle, "collided with", event->collision.other_name);
    if (event->collision.other_index < collisions->state->vehicle_count)
        collisions->counts[event->collision.other_index]++;
}

static void record_failsafe(void *instance, const world_event_t *event) {
    incidents_t *incidents = instance;
    incident_log_add(&incidents->failsafes, event->vehicle, "entered failsafe", NULL);
}

static void write_metrics(const void *instance, double *values) {
    const incidents_t *incidents = instance;
    values[COLLISIONS] = (double)incidents->collisions.total_count;
    values[FAILSAFES] = (double)incidents->failsafes.total_count;
}

static void write_vehicle_metrics(const void *instance, size_t vehicle, double *values) {
    const incidents_t *incidents = instance;
    values[COLLISIONS] = incidents->collisions.counts[vehicle];
    values[FAILSAFES] = incidents->failsafes.counts[vehicle];
}

static void write_causes(const void *instance, metric_cause_t *causes) {
    const incidents_t *incidents = instance;
    causes[COLLISIONS] = incidents->collisions.first;
    causes[FAILSAFES] = incidents->failsafes.first;
}

const evaluator_t incidents_evaluator = {
    .name = "incidents",
    .metric_names = metric_names,
    .create = create_incidents,
    .on_event =
        {[WORLD_EVENT_COLLISION] = record_collision, [WORLD_EVENT_FAILSAFE] = record_failsafe},
    .write_metrics = write_metrics,
    .write_vehicle_metrics = write_vehicle_metrics,
    .write_causes = write_causes,
};
