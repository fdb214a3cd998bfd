// Measures the worst station-keeping errors of any follower in a leader-follower formation, on
// straights and in turns. Its goal ends the run when the leader reports the end of its route; the
// routes evaluator verifies that route.
#include "world/evaluation/evaluator.h"

enum {
    STRAIGHT_RANGE_ERROR_M,
    STRAIGHT_BEARING_ERROR_DEG,
    TURN_RANGE_ERROR_M,
    TURN_BEARING_ERROR_DEG,
    LEADER_IN_VIEW,
    FORMATION_FITNESS
};

static const char *const metric_names[] = {
    [STRAIGHT_RANGE_ERROR_M] = "straight_range_error_m",
    [STRAIGHT_BEARING_ERROR_DEG] = "straight_bearing_error_deg",
    [TURN_RANGE_ERROR_M] = "turn_range_error_m",
    [TURN_BEARING_ERROR_DEG] = "turn_bearing_error_deg",
    [LEADER_IN_VIEW] = "leader_in_view",
    [FORMATION_FITNESS] = "formation_fitness",
    NULL,
};

typedef struct {
    double range_m, bearing_rad; // NaN before the first sample.
} max_error_t;

// The record of one follower, or the worst of all.
typedef struct {
    max_error_t straight_error, turn_error;
    double frame_count, in_view_frame_count;
    bool is_broken; // The follower or the leader was lost before the end of the route.
} follower_record_t;

typedef struct {
    const leader_follower_settings_t *settings;
    const world_state_t *state;
    const body_t *leader;
    int64_t first_tick, straight_start_tick;
    bool is_finished;
    follower_record_t *records; // Indexed by address.
} formation_errors_t;

static const follower_record_t empty_record = {.straight_error = {NAN, NAN},
                                               .turn_error = {NAN, NAN}};

static void *create_formation(const evaluator_context_t *context, const void *settings) {
    (void)settings;
    const world_state_t *state = context->state;
    const body_t *leader = leader_follower_get_leader(context->follow, state);
    if (!leader)
        return NULL;
    formation_errors_t formation = {
        .settings = context->follow,
        .leader = leader,
        .state = state,
        .first_tick = time_to_tick_ceil(context->follow->settle_s, state->step_s),
        .records = ARENA_NEW(context->arena, follower_record_t, state->vehicle_count)};
    for (size_t i = 0; i < state->vehicle_count; i++)
        formation.records[i] = empty_record;
    return arena_copy(context->arena, &formation, sizeof formation);
}

static void step_formation(void *instance) {
    formation_errors_t *formation = instance;
    const leader_follower_settings_t *settings = formation->settings;
    const world_state_t *state = formation->state;
    const body_t *leader = formation->leader;
    if (formation->is_finished)
        return;
    bool is_turning = state->tick < formation->straight_start_tick;
    for (size_t i = 0; i < settings->followers.count; i++) {
        const body_t *body = &state->bodies[settings->followers.items[i]];
        const Shoal__Convoy *station = settings->messages[settings->followers.items[i]];
        follower_record_t *record = &formation->records[settings->followers.items[i]];
        record->is_broken = body->is_lost || leader->is_lost;
        if (record->is_broken || state->tick < formation->first_tick)
            continue;
        max_error_t *max_error = is_turning ? &record->turn_error : &record->straight_error;
        vec_t offset = vec_sub(leader->position, body->position);
        double bearing_error_rad =
            vec_bearing(offset) - body->heading_rad - radians(station->bearing_deg);
        max_error->range_m =
            max_double(max_error->range_m, fabs(vec_length(offset) - station->range_m));
        max_error->bearing_rad =
            max_double(max_error->bearing_rad, fabs(wrap_rad(bearing_error_rad)));
    }
}

// Each of the leader's milestones starts a turn.
static void record_milestone(void *instance, const world_event_t *event) {
    formation_errors_t *formation = instance;
    const world_state_t *state = formation->state;
    if (&state->bodies[event->vehicle] != formation->leader)
        return;
    formation->straight_start_tick =
        state->tick + 1 + time_to_tick_ceil(formation->settings->turn_s, state->step_s);
    formation->is_finished |= event->milestone == MILESTONE(END);
}

static void record_frame(void *instance, const world_event_t *event) {
    formation_errors_t *formation = instance;
    if (formation->state->tick < formation->first_tick)
        return;
    follower_record_t *record = &formation->records[event->vehicle];
    record->frame_count++;
    record->in_view_frame_count += event->is_leader_in_view;
}

static goal_status_t get_goal_status(const void *instance) {
    const formation_errors_t *formation = instance;
    return formation->is_finished ? GOAL_STATUS_MET : GOAL_STATUS_SATISFIED;
}

static void write_record(const formation_errors_t *formation, const follower_record_t *record,
                         double *values) {
    max_error_t straight = record->straight_error, turn = record->turn_error;
    values[STRAIGHT_RANGE_ERROR_M] = straight.range_m;
    values[STRAIGHT_BEARING_ERROR_DEG] = degrees(straight.bearing_rad);
    values[TURN_RANGE_ERROR_M] = turn.range_m;
    values[TURN_BEARING_ERROR_DEG] = degrees(turn.bearing_rad);
    values[LEADER_IN_VIEW] =
        record->frame_count ? record->in_view_frame_count / record->frame_count : NAN;
    double fitness =
        1 / (1 + fmax(straight.range_m, turn.range_m) / formation->settings->max_error_m +
             fmax(straight.bearing_rad, turn.bearing_rad) / PI);
    values[FORMATION_FITNESS] = record->is_broken ? 0 : fitness;
}

static max_error_t combine_errors(max_error_t a, max_error_t b) {
    return (max_error_t){fmax(a.range_m, b.range_m), fmax(a.bearing_rad, b.bearing_rad)};
}

static void write_metrics(const void *instance, double *values) {
    const formation_errors_t *formation = instance;
    follower_record_t worst = empty_record;
    for (size_t i = 0; i < formation->state->vehicle_count; i++) {
        const follower_record_t *record = &formation->records[i];
        worst.straight_error = combine_errors(worst.straight_error, record->straight_error);
        worst.turn_error = combine_errors(worst.turn_error, record->turn_error);
        worst.frame_count += record->frame_count;
        worst.in_view_frame_count += record->in_view_frame_count;
        worst.is_broken |= record->is_broken;
    }
    write_record(formation, &worst, values);
}

static void write_vehicle_metrics(const void *instance, size_t vehicle, double *values) {
    const formation_errors_t *formation = instance;
    write_record(formation, &formation->records[vehicle], values);
}

const evaluator_t formation_evaluator = {
    .name = "formation",
    .metric_names = metric_names,
    .create = create_formation,
    .on_event =
        {[WORLD_EVENT_CAMERA_FRAME] = record_frame, [WORLD_EVENT_MILESTONE] = record_milestone},
    .step = step_formation,
    .get_goal_status = get_goal_status,
    .write_metrics = write_metrics,
    .write_vehicle_metrics = write_vehicle_metrics,
};
