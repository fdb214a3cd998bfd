// Evaluates a run: drives the registered evaluators, decides the outcome, and records the stages.
#pragma once

#include "world/evaluation/evaluator.h"
#include "world/evaluation/requirements.h"

typedef enum {
    OUTCOME_RUNNING,
    OUTCOME_SUCCESS,
    OUTCOME_TIMEOUT,
    OUTCOME_FAILED,
    OUTCOME_ABORTED
} outcome_t;

// What ended a run. A violated requirement never does.
typedef enum {
    RUN_END_NONE,
    RUN_END_GOAL, // The goal was met, or it failed.
    RUN_END_TIME_LIMIT,
    RUN_END_ERROR, // The world could not simulate another tick.
    RUN_END_ABORT
} run_end_t;

typedef struct {
    uint32_t stage_index;
    const char *name; // The entry at `stage_index` in the scenario's stage list.
    double start_s, end_s;
} stage_span_t;

typedef struct {
    outcome_t outcome;
    run_end_t ended_by;
    bool is_goal_met; // Whatever the requirements.
    reason_t reason;  // Zeroed for a success. `text` lists every cause; `category` is the first's.
    size_t collision_count;
    LIST_OF(stage_span_t) stages;
    double metrics[MAX_METRIC_COUNT]; // Indexed as in metrics.h; NaN where one does not apply.
} score_t;

typedef struct evaluation evaluation_t;

extern const char *const outcome_names[];
extern const char *const run_end_names[];

// Binds the keys of every evaluator to the scenario's top-level `scope`. Returns their settings,
// indexed as evaluator_registry, or NULL on an invalid value.
void **evaluation_bind_settings(arena_t *arena, settings_scope_t *scope);

// Creates the evaluators that apply to the run, and subscribes them to context->events. `context`
// and `requirements` must outlive the evaluation. `duration_s` is the run's time limit.
evaluation_t *evaluation_new(const evaluator_context_t *context, void *const *evaluator_settings,
                             const requirements_t *requirements, double duration_s);

// Evaluates the current tick. Returns RUN_END_NONE unless the run has ended.
run_end_t evaluation_step(evaluation_t *evaluation);

// Returns the index of the current stage, or NO_STAGE before the first.
uint32_t evaluation_get_stage_index(const evaluation_t *evaluation);

// Records that the stage at `stage_index` starts at the current time.
void evaluation_record_stage(evaluation_t *evaluation, uint32_t stage_index, const char *name);

// Returns the score of a run that has ended. `interruption` is the reason for RUN_END_ERROR or
// RUN_END_ABORT, and is zeroed otherwise.
score_t evaluation_compute_score(evaluation_t *evaluation, run_end_t ended_by,
                                 reason_t interruption);

// Sets `metrics` to those of the vehicle at the address `vehicle`, indexed as `names`, the result
// of metric_get_names. A metric that does not apply to the vehicle is NaN.
void evaluation_get_vehicle_metrics(const evaluation_t *evaluation, const metric_names_t *names,
                                    size_t vehicle, double metrics[MAX_METRIC_COUNT]);

// Returns the value of the metric `name`, which must exist; NaN if it does not apply to the run.
static inline double score_get_metric(const score_t *score, const char *name) {
    return score->metrics[metric_get_index(name)];
}
