#include "world/evaluation/incident_log.h"

incident_log_t incident_log_new(const evaluator_context_t *context) {
    return (incident_log_t){
        .arena = context->arena,
        .state = context->state,
        .counts = ARENA_NEW(context->arena, uint32_t, context->state->vehicle_count + 1)};
}

void incident_log_add(incident_log_t *log, size_t seat, const char *predicate, const char *object) {
    const world_state_t *state = log->state;
    bool is_vehicle = seat < state->vehicle_count;
    if (is_vehicle && state->bodies[seat].is_killed)
        return;
    log->total_count++;
    log->counts[seat]++;
    if (log->first.text)
        return;
    const char *id = is_vehicle ? state->bodies[seat].id : "coordinator";
    log->first = (metric_cause_t){arena_printf(log->arena, "%s %s%s%s", id, predicate,
                                               object ? " " : "", object ? object : ""),
                                  state->time_s};
}
