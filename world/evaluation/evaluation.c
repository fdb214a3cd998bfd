#include "world/evaluation/evaluation.h"

#include "proto/stage_list.h"

const char *const outcome_names[] = {"running", "success", "timeout", "failed", "aborted"};
const char *const run_end_names[] = {"none", "goal", "time_limit", "error", "abort"};

// An evaluator that applies to this run.
typedef struct {
    const evaluator_t *evaluator;
    void *instance;
} active_evaluator_t;

typedef struct {
    void (*function)(void *instance);
    void *instance;
} step_callback_t;

typedef LIST_OF(step_callback_t) step_callback_list_t;

// A violated requirement, or an unmet part of the goal.
typedef struct {
    reason_t reason;
    double time_s; // Orders the failures; infinite for a metric that no single event explains.
} failure_t;

typedef LIST_OF(failure_t) failure_list_t;

struct evaluation {
    arena_t *arena;
    const world_state_t *state;
    const world_observer_t *observer;
    LIST_OF(active_evaluator_t) evaluators;
    step_callback_list_t steps, post_steps;
    LIST_OF(active_evaluator_t) goals; // The evaluators that define a part of the goal.
    const requirements_t *requirements;
    int64_t last_tick;
    score_t score;
};

void **evaluation_bind_settings(arena_t *arena, settings_scope_t *scope) {
    void **settings = ARENA_NEW(arena, void *, evaluator_count);
    for (size_t i = 0; i < evaluator_count; i++) {
        const evaluator_t *evaluator = evaluator_registry[i];
        if (!evaluator->keys)
            continue;
        settings[i] = settings_bind(scope, evaluator->keys, evaluator->settings_size);
        if (!settings[i])
            return NULL;
    }
    return settings;
}

static goal_status_t get_goal_status(active_evaluator_t active) {
    if (!active.evaluator->get_goal_status)
        return GOAL_STATUS_NONE;
    return active.evaluator->get_goal_status(active.instance);
}

static void add_evaluator(evaluation_t *evaluation, world_event_bus_t *events,
                          active_evaluator_t active) {
    arena_t *arena = evaluation->arena;
    const evaluator_t *evaluator = active.evaluator;
    *LIST_PUSH(arena, evaluation->evaluators) = active;
    for (world_event_kind_t kind = 0; kind < WORLD_EVENT_KIND_COUNT; kind++)
        if (evaluator->on_event[kind])
            world_event_subscribe(
                arena, events, kind,
                (world_event_subscriber_t){evaluator->on_event[kind], active.instance});
    if (evaluator->step)
        *LIST_PUSH(arena, evaluation->steps) = (step_callback_t){evaluator->step, active.instance};
    if (evaluator->post_step)
        *LIST_PUSH(arena, evaluation->post_steps) =
            (step_callback_t){evaluator->post_step, active.instance};
    bool is_excluded =
        evaluation->goals.count && evaluation->goals.items[0].evaluator->has_exclusive_goal;
    if (!is_excluded && get_goal_status(active) != GOAL_STATUS_NONE)
        *LIST_PUSH(arena, evaluation->goals) = active;
}

evaluation_t *evaluation_new(const evaluator_context_t *context, void *const *evaluator_settings,
                             const requirements_t *requirements, double duration_s) {
    evaluation_t *evaluation = ARENA_NEW(context->arena, evaluation_t, 1);
    *evaluation =
        (evaluation_t){.arena = context->arena,
                       .state = context->state,
                       .observer = context->observer,
                       .requirements = requirements,
                       .last_tick = time_to_tick_ceil(duration_s, context->state->step_s)};
    for (size_t i = 0; i < evaluator_count; i++) {
        void *instance = evaluator_registry[i]->create(context, evaluator_settings[i]);
        if (instance)
            add_evaluator(evaluation, context->events,
                          (active_evaluator_t){evaluator_registry[i], instance});
    }
    return evaluation;
}

static void run_callbacks(const step_callback_list_t *callbacks) {
    for (size_t i = 0; i < callbacks->count; i++)
        callbacks->items[i].function(callbacks->items[i].instance);
}

static bool is_goal_decided(const evaluation_t *evaluation) {
    bool is_any_met = false, is_any_in_progress = false;
    for (size_t i = 0; i < evaluation->goals.count; i++) {
        goal_status_t status = get_goal_status(evaluation->goals.items[i]);
        if (status == GOAL_STATUS_FAILED)
            return true;
        is_any_met |= status == GOAL_STATUS_MET;
        is_any_in_progress |= status == GOAL_STATUS_UNMET || status == GOAL_STATUS_MET_SO_FAR;
    }
    return is_any_met && !is_any_in_progress;
}

run_end_t evaluation_step(evaluation_t *evaluation) {
    run_callbacks(&evaluation->steps);
    bool is_decided = is_goal_decided(evaluation);
    if (evaluation->post_steps.count && !is_decided) {
        run_callbacks(&evaluation->post_steps);
        is_decided = is_goal_decided(evaluation);
    }
    if (is_decided)
        return RUN_END_GOAL;
    return evaluation->state->tick < evaluation->last_tick ? RUN_END_NONE : RUN_END_TIME_LIMIT;
}

uint32_t evaluation_get_stage_index(const evaluation_t *evaluation) {
    const score_t *score = &evaluation->score;
    return score->stages.count ? score->stages.items[score->stages.count - 1].stage_index
                               : NO_STAGE;
}

void evaluation_record_stage(evaluation_t *evaluation, uint32_t stage_index, const char *name) {
    score_t *score = &evaluation->score;
    *LIST_PUSH(evaluation->arena, score->stages) = (stage_span_t){
        .stage_index = stage_index, .name = name, .start_s = evaluation->state->time_s};
    world_observer_emit_event(evaluation->observer, "stage", "coordinator", name);
}

static void clear_metrics(double values[MAX_METRIC_COUNT]) {
    for (size_t i = 0; i < MAX_METRIC_COUNT; i++)
        values[i] = NAN;
}

// Copies the finite `values` of `evaluator` to their indices in `metrics`.
static void copy_metrics(const evaluator_t *evaluator, const double *values,
                         const metric_names_t *names, double *metrics) {
    for (size_t i = 0; evaluator->metric_names[i]; i++) {
        if (!isfinite(values[i]))
            continue;
        double *metric = &metrics[metric_find_index(names, evaluator->metric_names[i])];
        assert(isnan(*metric));
        *metric = values[i];
    }
}

static void collect_metrics(const evaluation_t *evaluation, const metric_names_t *names,
                            double metrics[MAX_METRIC_COUNT]) {
    clear_metrics(metrics);
    for (size_t i = 0; i < evaluation->evaluators.count; i++) {
        active_evaluator_t active = evaluation->evaluators.items[i];
        double values[MAX_METRIC_COUNT];
        clear_metrics(values);
        active.evaluator->write_metrics(active.instance, values);
        copy_metrics(active.evaluator, values, names, metrics);
    }
}

void evaluation_get_vehicle_metrics(const evaluation_t *evaluation, const metric_names_t *names,
                                    size_t vehicle, double metrics[MAX_METRIC_COUNT]) {
    clear_metrics(metrics);
    for (size_t i = 0; i < evaluation->evaluators.count; i++) {
        active_evaluator_t active = evaluation->evaluators.items[i];
        if (!active.evaluator->write_vehicle_metrics)
            continue;
        double values[MAX_METRIC_COUNT];
        clear_metrics(values);
        active.evaluator->write_vehicle_metrics(active.instance, vehicle, values);
        copy_metrics(active.evaluator, values, names, metrics);
    }
}

// Returns the cause that an evaluator gives for the metric `name`, or a zeroed one.
static metric_cause_t find_metric_cause(const evaluation_t *evaluation, const char *name) {
    for (size_t i = 0; i < evaluation->evaluators.count; i++) {
        active_evaluator_t active = evaluation->evaluators.items[i];
        const char *const *own_names = active.evaluator->metric_names;
        for (size_t j = 0; own_names[j] && active.evaluator->write_causes; j++) {
            if (strcmp(own_names[j], name) != 0)
                continue;
            metric_cause_t causes[MAX_METRIC_COUNT] = {0};
            active.evaluator->write_causes(active.instance, causes);
            return causes[j];
        }
    }
    return (metric_cause_t){0};
}

// Names the vehicle with the highest or the lowest value of a metric. The result's text is NULL if
// no vehicle has that metric.
static metric_cause_t find_extreme_vehicle(const evaluation_t *evaluation,
                                           const metric_names_t *names, size_t metric_index,
                                           bool is_highest) {
    const world_state_t *state = evaluation->state;
    const char *id = NULL;
    double extreme = is_highest ? -INFINITY : INFINITY;
    for (size_t i = 0; i < state->vehicle_count; i++) {
        double metrics[MAX_METRIC_COUNT];
        evaluation_get_vehicle_metrics(evaluation, names, i, metrics);
        if (is_highest ? metrics[metric_index] > extreme : metrics[metric_index] < extreme) {
            extreme = metrics[metric_index];
            id = state->bodies[i].id;
        }
    }
    return (metric_cause_t){id ? arena_printf(evaluation->arena, "%s had the %s value, %.6g,", id,
                                              is_highest ? "highest" : "lowest", extreme)
                               : NULL,
                            state->time_s};
}

// Returns the violation of the requirement on a metric; its reason is zeroed if there is none.
static failure_t check_requirement(const evaluation_t *evaluation, const metric_names_t *names,
                                   size_t metric_index, double value) {
    arena_t *arena = evaluation->arena;
    const char *text =
        requirements_describe_violation(arena, evaluation->requirements, metric_index, value);
    if (!text)
        return (failure_t){0};
    const char *name = names->items[metric_index];
    metric_cause_t cause = find_metric_cause(evaluation, name);
    bool is_event = cause.text;
    if (!is_event)
        cause = find_extreme_vehicle(evaluation, names, metric_index,
                                     value > evaluation->requirements->bounds[metric_index].max);
    text = arena_printf(arena, "%s%sat %.10g s: %s", cause.text ? cause.text : "",
                        cause.text ? " " : "", cause.time_s, text);
    return (failure_t){{name, text}, is_event ? cause.time_s : INFINITY};
}

// Inserts `failure` after those that are not later.
static void insert_failure(arena_t *arena, failure_list_t *failures, failure_t failure) {
    LIST_PUSH(arena, *failures);
    size_t index = failures->count - 1;
    for (; index && failures->items[index - 1].time_s > failure.time_s; index--)
        failures->items[index] = failures->items[index - 1];
    failures->items[index] = failure;
}

// Adds each violated requirement to `failures`.
static void check_requirements(const evaluation_t *evaluation, const metric_names_t *names,
                               const double *metrics, failure_list_t *failures) {
    for (size_t i = 0; i < names->count; i++) {
        failure_t failure = check_requirement(evaluation, names, i, metrics[i]);
        if (failure.reason.text)
            insert_failure(evaluation->arena, failures, failure);
    }
}

// Adds each unmet part of the goal to `failures`. Returns the outcome of the goal alone.
static outcome_t check_goal(const evaluation_t *evaluation, failure_list_t *failures) {
    bool has_failed = false, is_unmet = false;
    for (size_t i = 0; i < evaluation->goals.count; i++) {
        active_evaluator_t goal = evaluation->goals.items[i];
        goal_status_t status = get_goal_status(goal);
        bool has_part_failed = status == GOAL_STATUS_MISSED || status == GOAL_STATUS_FAILED;
        if (!has_part_failed && status != GOAL_STATUS_UNMET)
            continue;
        has_failed |= has_part_failed;
        is_unmet = true;
        insert_failure(evaluation->arena, failures,
                       (failure_t){goal.evaluator->describe_unmet_goal(goal.instance),
                                   evaluation->state->time_s});
    }
    if (has_failed)
        return OUTCOME_FAILED;
    return is_unmet ? OUTCOME_TIMEOUT : OUTCOME_SUCCESS;
}

// Returns the category of the first of `failures` and the texts of all; zeroed if there are none.
static reason_t join_reasons(arena_t *arena, const failure_list_t *failures) {
    reason_t reason = failures->count ? failures->items[0].reason : (reason_t){0};
    for (size_t i = 1; i < failures->count; i++)
        reason.text = arena_printf(arena, "%s; %s", reason.text, failures->items[i].reason.text);
    return reason;
}

score_t evaluation_compute_score(evaluation_t *evaluation, run_end_t ended_by,
                                 reason_t interruption) {
    score_t score = evaluation->score;
    for (size_t i = 0; i < score.stages.count; i++)
        score.stages.items[i].end_s = i + 1 < score.stages.count ? score.stages.items[i + 1].start_s
                                                                 : evaluation->state->time_s;
    metric_names_t names = metric_get_names();
    collect_metrics(evaluation, &names, score.metrics);
    score.collision_count = (size_t)score.metrics[metric_find_index(&names, "collisions")];
    score.ended_by = ended_by;

    // The metrics of an interrupted run are not final, so the requirements do not apply to them.
    if (ended_by == RUN_END_ERROR || ended_by == RUN_END_ABORT) {
        score.outcome = ended_by == RUN_END_ERROR ? OUTCOME_FAILED : OUTCOME_ABORTED;
        score.reason = interruption;
        return score;
    }
    failure_list_t failures = {0};
    check_requirements(evaluation, &names, score.metrics, &failures);
    bool has_violation = failures.count > 0;
    outcome_t goal_outcome = check_goal(evaluation, &failures);
    score.is_goal_met = goal_outcome == OUTCOME_SUCCESS;
    score.outcome = has_violation ? OUTCOME_FAILED : goal_outcome;
    score.reason = join_reasons(evaluation->arena, &failures);
    return score;
}
