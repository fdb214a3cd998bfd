// Detects collisions between two vehicles, or a vehicle and an obstacle, and publishes one event
// per pair. Every few seconds a broad phase lists the pairs that could collide or set a new minimum
// separation before the next one. The narrow phase tests only those pairs, in every tick.
#include "world/evaluation/evaluator.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BROAD_PHASE_PERIOD_S 4.0

enum { MIN_SEPARATION_M };

static const char *const metric_names[] = {
    [MIN_SEPARATION_M] = "min_separation_m",
    NULL,
};

typedef struct {
    uint32_t vehicle;
    uint32_t other; // A body's index, or body_count plus an obstacle's index.
} collision_pair_t;

typedef LIST_OF(collision_pair_t) collision_pair_list_t;

typedef struct {
    arena_t *arena;
    const world_state_t *state;
    const world_observer_t *observer;
    const world_event_bus_t *events;
    double threshold_m, min_separation_m;
    collision_pair_t closest_pair; // The vehicles and the time of `min_separation_m`.
    double closest_time_s;
    double margin_m; // The most that two bodies can approach between broad phases.
    int64_t broad_phase_ticks;
    uint32_t *sorted_by_north; // Vehicle addresses.
    collision_pair_list_t candidates;
    collision_pair_list_t collided; // Sorted by memcmp.
} collision_detector_t;

static int compare_by_north(const void *a, const void *b, void *bodies) {
    uint32_t first_address = *(const uint32_t *)a, second_address = *(const uint32_t *)b;
    double first = ((const body_t *)bodies)[first_address].position.north;
    double second = ((const body_t *)bodies)[second_address].position.north;
    if (first != second)
        return (first > second) - (first < second);
    return first_address > second_address ? 1 : -1;
}

static void *create_detector(const evaluator_context_t *context, const void *settings) {
    (void)settings;
    arena_t *arena = context->arena;
    const world_state_t *state = context->state;
    collision_detector_t *detector = ARENA_NEW(arena, collision_detector_t, 1);
    *detector = (collision_detector_t){.arena = arena,
                                       .state = state,
                                       .observer = context->observer,
                                       .events = context->events,
                                       .threshold_m = context->goal->collision_m,
                                       .min_separation_m = INFINITY,
                                       .broad_phase_ticks =
                                           time_to_tick_ceil(BROAD_PHASE_PERIOD_S, state->step_s)};
    detector->margin_m =
        2 * context->max_speed_mps * (double)detector->broad_phase_ticks * state->step_s;
    detector->sorted_by_north = ARENA_NEW(arena, uint32_t, state->vehicle_count);
    for (uint32_t i = 0; i < state->vehicle_count; i++)
        detector->sorted_by_north[i] = i;
    return detector;
}

static void add_candidate(collision_detector_t *detector, size_t vehicle, size_t other) {
    *LIST_PUSH(detector->arena, detector->candidates) =
        (collision_pair_t){(uint32_t)vehicle, (uint32_t)other};
}

static void record_separation(collision_detector_t *detector, collision_pair_t pair,
                              double separation_m) {
    if (separation_m >= detector->min_separation_m)
        return;
    detector->min_separation_m = separation_m;
    detector->closest_pair = pair;
    detector->closest_time_s = detector->state->time_s;
}

static void collect_vehicle_candidates(collision_detector_t *detector) {
    const world_state_t *state = detector->state;
    const uint32_t *order = detector->sorted_by_north;
    qsort_r(detector->sorted_by_north, state->vehicle_count, sizeof *order, compare_by_north,
            state->bodies);
    for (size_t i = 0; i < state->vehicle_count; i++) {
        const body_t *body = &state->bodies[order[i]];
        for (size_t j = i + 1; j < state->vehicle_count && !body->is_lost; j++) {
            const body_t *other = &state->bodies[order[j]];
            double radius_m =
                max_double(detector->threshold_m, detector->min_separation_m) + detector->margin_m;
            vec_t offset = vec_sub(other->position, body->position);
            if (offset.north > radius_m)
                break;
            if (other->is_lost || vec_dot(offset, offset) > square(radius_m))
                continue;
            record_separation(detector, (collision_pair_t){order[i], order[j]},
                              max_double(vec_length(offset), fabs(other->depth_m - body->depth_m)));
            add_candidate(detector, order[i] < order[j] ? order[i] : order[j],
                          order[i] < order[j] ? order[j] : order[i]);
        }
    }
}

// Returns the noise source or charted obstacle with the index `other`, as a circle.
static obstacle_t get_obstacle(const world_state_t *state, size_t other) {
    if (other >= state->body_count)
        return state->chart.obstacles[other - state->body_count];
    return (obstacle_t){state->bodies[other].position, state->bodies[other].radius_m, 1};
}

static void collect_obstacle_candidates(collision_detector_t *detector) {
    const world_state_t *state = detector->state;
    for (size_t other = state->vehicle_count;
         other < state->body_count + state->chart.obstacle_count; other++) {
        obstacle_t obstacle = get_obstacle(state, other);
        for (size_t i = 0; i < state->vehicle_count && obstacle.radius_m > 0; i++) {
            vec_t offset = vec_sub(state->bodies[i].position, obstacle.position);
            if (vec_dot(offset, offset) <= square(obstacle.radius_m + detector->margin_m))
                add_candidate(detector, i, other);
        }
    }
}

// Inserts `pair` into `collided`. Returns false if it was already there.
static bool insert_collided_pair(collision_detector_t *detector, collision_pair_t pair) {
    collision_pair_list_t *collided = &detector->collided;
    size_t low = 0, high = collided->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        int order = memcmp(&collided->items[middle], &pair, sizeof pair);
        if (order == 0)
            return false;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    LIST_PUSH(detector->arena, *collided);
    memmove(&collided->items[low + 1], &collided->items[low],
            (collided->count - 1 - low) * sizeof pair);
    collided->items[low] = pair;
    return true;
}

static void record_collision(collision_detector_t *detector, collision_pair_t pair) {
    if (!insert_collided_pair(detector, pair))
        return;
    const world_state_t *state = detector->state;
    char obstacle_name[32];
    snprintf(obstacle_name, sizeof obstacle_name, "obstacle %zu", pair.other - state->body_count);
    const char *other_name =
        pair.other < state->body_count ? state->bodies[pair.other].id : obstacle_name;
    world_observer_emit_event(detector->observer, "collision", state->bodies[pair.vehicle].id,
                              other_name);
    WORLD_EVENT_PUBLISH(detector->events, WORLD_EVENT_COLLISION, .vehicle = pair.vehicle,
                        .collision = {pair.other, other_name});
}

// Tests the whole of the tick's motion, so that bodies cannot tunnel through each other. The
// separation of two vehicles is the greater of their horizontal distance and depth difference.
static bool is_colliding(collision_detector_t *detector, collision_pair_t pair) {
    const world_state_t *state = detector->state;
    const body_t *body = &state->bodies[pair.vehicle];
    if (body->is_lost)
        return false;
    if (pair.other >= state->vehicle_count) {
        if (pair.other < state->body_count &&
            body_get_vertical_gap_m(body, &state->bodies[pair.other]) > 0)
            return false;
        obstacle_t obstacle = get_obstacle(state, pair.other);
        vec_t previous_centre = pair.other < state->body_count
                                    ? state->bodies[pair.other].previous_position
                                    : obstacle.position;
        return segment_distance(vec_sub(body->previous_position, previous_centre),
                                vec_sub(body->position, obstacle.position),
                                (vec_t){0, 0}) < obstacle.radius_m;
    }
    const body_t *other = &state->bodies[pair.other];
    if (other->is_lost)
        return false;
    double separation_m =
        segment_distance(vec_sub(body->previous_position, other->previous_position),
                         vec_sub(body->position, other->position), (vec_t){0, 0});
    separation_m = max_double(separation_m, fabs(body->depth_m - other->depth_m));
    record_separation(detector, pair, separation_m);
    return separation_m < detector->threshold_m;
}

static void run_narrow_phase(collision_detector_t *detector) {
    for (size_t i = 0; i < detector->candidates.count; i++)
        if (is_colliding(detector, detector->candidates.items[i]))
            record_collision(detector, detector->candidates.items[i]);
}

static void step_detector(void *instance) {
    collision_detector_t *detector = instance;
    int64_t tick = detector->state->tick;
    if (tick > 0)
        run_narrow_phase(detector);
    if (tick % detector->broad_phase_ticks == 0) {
        detector->candidates.count = 0;
        collect_vehicle_candidates(detector);
        collect_obstacle_candidates(detector);
    }
    if (tick == 0)
        run_narrow_phase(detector);
}

static void write_metrics(const void *instance, double *values) {
    const collision_detector_t *detector = instance;
    values[MIN_SEPARATION_M] = detector->min_separation_m;
}

static void write_causes(const void *instance, metric_cause_t *causes) {
    const collision_detector_t *detector = instance;
    const body_t *bodies = detector->state->bodies;
    if (isfinite(detector->min_separation_m))
        causes[MIN_SEPARATION_M] =
            (metric_cause_t){arena_printf(detector->arena, "%s was closest to %s",
                                          bodies[detector->closest_pair.vehicle].id,
                                          bodies[detector->closest_pair.other].id),
                             detector->closest_time_s};
}

const evaluator_t collisions_evaluator = {
    .name = "collisions",
    .metric_names = metric_names,
    .create = create_detector,
    .step = step_detector,
    .write_metrics = write_metrics,
    .write_causes = write_causes,
};
