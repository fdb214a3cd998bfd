// Counts one kind of incident, such as groundings, in total and by vehicle, and describes the
// first.
#pragma once

#include "world/evaluation/evaluator.h"

typedef struct {
    arena_t *arena;
    const world_state_t *state;
    size_t total_count;
    uint32_t *counts;     // Indexed by seat; the coordinator's is the last.
    metric_cause_t first; // Zeroed before the first incident.
} incident_log_t;

incident_log_t incident_log_new(const evaluator_context_t *context);

// Counts an incident of the participant at `seat`, unless a `kill` fault has removed it. The first
// is described as the participant's id, `predicate`, and `object` if that is not NULL.
void incident_log_add(incident_log_t *log, size_t seat, const char *predicate, const char *object);
