// Evaluates the search for the target and its capture. It defines the goal unless `goal.kind` is
// `none`.
#include "world/evaluation/evaluator.h"

enum { TIME_TO_DETECT_S, TIME_TO_CAPTURE_S, CLOSEST_APPROACH_M };

static const char *const metric_names[] = {
    [TIME_TO_DETECT_S] = "time_to_detect_s",
    [TIME_TO_CAPTURE_S] = "time_to_capture_s",
    [CLOSEST_APPROACH_M] = "closest_approach_m",
    NULL,
};

typedef struct {
    arena_t *arena;
    const goal_settings_t *goal;
    const world_state_t *state;
    const world_observer_t *observer;
    const body_t *target;
    goal_status_t status;
    bool has_collision;
    int64_t hold_start_tick; // The first tick since which the capture condition has held.
    double *bearings_rad;    // Scratch space with one element per vehicle.
    double detection_time_s, capture_time_s;        // NaN until they happen.
    double *min_ranges_squared, *detection_times_s; // Indexed by address.
    int64_t active_count;                           // The vehicles that are not lost.
    int64_t max_near_count; // The most vehicles that were near at the same time.
} pursuit_t;

static void *create_pursuit(const evaluator_context_t *context, const void *settings) {
    (void)settings;
    const body_t *target = world_state_find_object(context->state, OBJECT_TARGET);
    if (!target)
        return NULL;
    pursuit_t *pursuit = ARENA_NEW(context->arena, pursuit_t, 1);
    *pursuit = (pursuit_t){
        .arena = context->arena,
        .goal = context->goal,
        .state = context->state,
        .observer = context->observer,
        .target = target,
        .status = context->goal->kind == GOAL(NONE) ? GOAL_STATUS_NONE : GOAL_STATUS_UNMET,
        .bearings_rad = ARENA_NEW(context->arena, double, context->state->vehicle_count),
        .detection_time_s = NAN,
        .capture_time_s = NAN,
        .min_ranges_squared = ARENA_NEW(context->arena, double, context->state->vehicle_count),
        .detection_times_s = ARENA_NEW(context->arena, double, context->state->vehicle_count)};
    for (size_t i = 0; i < context->state->vehicle_count; i++)
        pursuit->min_ranges_squared[i] = pursuit->detection_times_s[i] = INFINITY;
    return pursuit;
}

static void record_detection(void *instance, const world_event_t *event) {
    pursuit_t *pursuit = instance;
    const world_state_t *state = pursuit->state;
    double *vehicle_time_s = &pursuit->detection_times_s[event->vehicle];
    *vehicle_time_s = min_double(*vehicle_time_s, state->time_s);
    if (!isnan(pursuit->detection_time_s))
        return;
    pursuit->detection_time_s = state->time_s;
    world_observer_emit_event(pursuit->observer, "detect", state->bodies[event->vehicle].id,
                              "target");
}

static void record_collision(void *instance, const world_event_t *event) {
    (void)event;
    pursuit_t *pursuit = instance;
    pursuit->has_collision = true;
}

// The target is inside the near vehicles' convex hull if no half-plane through it contains them
// all.
static bool is_surrounded(const pursuit_t *pursuit) {
    const world_state_t *state = pursuit->state;
    size_t near_count = 0;
    for (size_t i = 0; i < state->vehicle_count; i++) {
        vec_t offset = vec_sub(state->bodies[i].position, pursuit->target->position);
        if (!state->bodies[i].is_lost &&
            body_get_slant_range_squared(&state->bodies[i], pursuit->target) <=
                square(pursuit->goal->radius_m))
            pursuit->bearings_rad[near_count++] = vec_bearing(offset);
    }
    double gap_rad;
    find_widest_bearing_gap(pursuit->bearings_rad, near_count, &gap_rad);
    return gap_rad < PI;
}

// `active_count` vehicles are not lost, and `near_count` of those are within the goal's radius.
static goal_status_t evaluate_capture(pursuit_t *pursuit, int64_t active_count,
                                      int64_t near_count) {
    const world_state_t *state = pursuit->state;
    const goal_settings_t *goal = pursuit->goal;
    bool must_surround = goal->kind == GOAL(SURROUND);
    if (active_count < goal->vehicles || (must_surround && pursuit->has_collision))
        return GOAL_STATUS_FAILED;
    if (near_count < goal->vehicles || (must_surround && !is_surrounded(pursuit))) {
        pursuit->hold_start_tick = state->tick + 1;
        return GOAL_STATUS_UNMET;
    }
    if (state->tick - pursuit->hold_start_tick < time_to_tick_ceil(goal->hold_s, state->step_s))
        return GOAL_STATUS_UNMET;
    pursuit->capture_time_s = state->time_s;
    world_observer_emit_event(pursuit->observer, "capture", pursuit->target->id, "");
    return GOAL_STATUS_MET;
}

// This is a `post_step` because a collision in the same tick fails a `surround` goal.
static void step_pursuit(void *instance) {
    pursuit_t *pursuit = instance;
    const world_state_t *state = pursuit->state;
    const goal_settings_t *goal = pursuit->goal;
    int64_t near_count = 0, active_count = 0;
    for (const body_t *body = state->bodies; body < state->bodies + state->vehicle_count; body++) {
        if (body->is_lost)
            continue;
        double range_squared = body_get_slant_range_squared(body, pursuit->target);
        double *min_range_squared = &pursuit->min_ranges_squared[body - state->bodies];
        *min_range_squared = min_double(*min_range_squared, range_squared);
        near_count += range_squared <= square(goal->radius_m);
        active_count++;
    }
    pursuit->active_count = active_count;
    if (near_count > pursuit->max_near_count)
        pursuit->max_near_count = near_count;
    if (goal->kind != GOAL(NONE))
        pursuit->status = evaluate_capture(pursuit, active_count, near_count);
}

static goal_status_t get_goal_status(const void *instance) {
    const pursuit_t *pursuit = instance;
    return pursuit->status;
}

static double compute_closest_approach_m(const pursuit_t *pursuit) {
    double min_range_squared = INFINITY;
    for (size_t i = 0; i < pursuit->state->vehicle_count; i++)
        min_range_squared = min_double(min_range_squared, pursuit->min_ranges_squared[i]);
    return sqrt(min_range_squared);
}

// Describes why the vehicles that remain have not met the capture condition.
static const char *describe_missed_capture(const pursuit_t *pursuit) {
    const goal_settings_t *goal = pursuit->goal;
    if (pursuit->max_near_count < goal->vehicles)
        return arena_printf(pursuit->arena,
                            "at most %lld of the required %lld vehicles were within %g m of it at "
                            "once, and the closest approach was %.1f m",
                            (long long)pursuit->max_near_count, (long long)goal->vehicles,
                            goal->radius_m, compute_closest_approach_m(pursuit));
    return arena_printf(pursuit->arena,
                        "%lld vehicles were within %g m of it, but did not %s for %g s",
                        (long long)pursuit->max_near_count, goal->radius_m,
                        goal->kind == GOAL(SURROUND) ? "surround it" : "stay there", goal->hold_s);
}

static reason_t describe_unmet_goal(const void *instance) {
    const pursuit_t *pursuit = instance;
    arena_t *arena = pursuit->arena;
    double time_s = pursuit->state->time_s;
    if (pursuit->active_count < pursuit->goal->vehicles)
        return (reason_t){"too_few_vehicles",
                          arena_printf(arena,
                                       "too few vehicles remained at %.10g s: %lld, and "
                                       "goal.vehicles is %lld",
                                       time_s, (long long)pursuit->active_count,
                                       (long long)pursuit->goal->vehicles)};
    if (pursuit->status == GOAL_STATUS_FAILED)
        return (reason_t){
            "collisions",
            arena_printf(arena, "a collision at %.10g s failed the `surround` goal", time_s)};
    bool is_detected = !isnan(pursuit->detection_time_s);
    return (reason_t){is_detected ? "target_not_captured" : "target_not_detected",
                      arena_printf(arena, "the target was %s by %.10g s: %s",
                                   is_detected ? "not captured" : "neither detected nor captured",
                                   time_s, describe_missed_capture(pursuit))};
}

static void write_metrics(const void *instance, double *values) {
    const pursuit_t *pursuit = instance;
    values[TIME_TO_DETECT_S] = pursuit->detection_time_s;
    values[TIME_TO_CAPTURE_S] = pursuit->capture_time_s;
    values[CLOSEST_APPROACH_M] = compute_closest_approach_m(pursuit);
}

static void write_vehicle_metrics(const void *instance, size_t vehicle, double *values) {
    const pursuit_t *pursuit = instance;
    values[TIME_TO_DETECT_S] = pursuit->detection_times_s[vehicle];
    values[CLOSEST_APPROACH_M] = sqrt(pursuit->min_ranges_squared[vehicle]);
}

const evaluator_t target_evaluator = {
    .name = "target",
    .metric_names = metric_names,
    .has_exclusive_goal = true,
    .create = create_pursuit,
    .on_event = {[WORLD_EVENT_TARGET_DETECTION] = record_detection,
                 [WORLD_EVENT_COLLISION] = record_collision},
    .post_step = step_pursuit,
    .get_goal_status = get_goal_status,
    .describe_unmet_goal = describe_unmet_goal,
    .write_metrics = write_metrics,
    .write_vehicle_metrics = write_vehicle_metrics,
};
