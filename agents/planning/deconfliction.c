#include "agents/planning/deconfliction.h"

enum { WAIT_CANDIDATE_COUNT = 24, MAX_ROUNDS = 6 };

// Limits the trajectory comparisons for one vehicle in one round, so that a large fleet tries fewer
// candidates.
enum { MAX_COMPARISONS = 3000 };

#define COST_EPSILON 1e-3
// A vehicle that keeps station drifts about it, and needs this multiple of the separation.
#define STATION_SEPARATION_FACTOR 1.5

// The limits of a vehicle's speed towards the rendezvous, as multiples of the common speed. A
// slower vehicle would be carried off by a current.
#define MAX_SPEED_FACTOR 1.25
#define MIN_SPEED_FACTOR 0.6

typedef struct {
    double time_s;
    vec_t position;
} timed_point_t;

// Starts at the launch at time 0, passes each mark, and stays at the last one indefinitely.
typedef struct {
    timed_point_t *points;
    double *distances_m; // Cumulative distance to each mark.
    size_t approach_index, mark_count, rendezvous_index;
    box_t bounds;
    double wait_s, min_wait_s;
} trajectory_t;

typedef struct {
    trajectory_t *trajectories; // The current choice for each vehicle.
    size_t vehicle_count;
    double speed_mps, separation_m, rendezvous_s;
} schedule_t;

static const mark_t *get_mark(const route_candidates_t *candidates, size_t approach_index,
                              size_t index) {
    const route_builder_t *approach = &candidates->approaches[approach_index];
    return index < approach->marks.count
               ? approach->marks.items[index]
               : candidates->task_route.marks.items[index - approach->marks.count];
}

static trajectory_t trajectory_new(arena_t *arena, const route_candidates_t *candidates,
                                   size_t approach_index) {
    size_t approach_mark_count = candidates->approaches[approach_index].marks.count;
    vec_t position = mark_get_position(get_mark(candidates, approach_index, 0));
    trajectory_t trajectory = {
        .approach_index = approach_index,
        .mark_count = approach_mark_count + candidates->task_route.marks.count,
        .rendezvous_index = candidates->has_rendezvous ? approach_mark_count - 1 : 0,
        .bounds = {position, position},
        .min_wait_s = candidates->min_wait_s};
    trajectory.points = ARENA_NEW(arena, timed_point_t, trajectory.mark_count + 2);
    trajectory.distances_m = ARENA_NEW(arena, double, trajectory.mark_count);
    trajectory.points[0].position = position;
    for (size_t i = 0; i < trajectory.mark_count; i++) {
        position = mark_get_position(get_mark(candidates, approach_index, i));
        trajectory.points[i + 1].position = position;
        if (i > 0)
            trajectory.distances_m[i] = trajectory.distances_m[i - 1] +
                                        vec_distance(trajectory.points[i].position, position);
        trajectory.bounds = box_include_point(trajectory.bounds, position);
    }
    trajectory.points[trajectory.mark_count + 1] = (timed_point_t){INFINITY, position};
    return trajectory;
}

static void set_departure_delay(const schedule_t *schedule, trajectory_t *trajectory,
                                double wait_s) {
    double rendezvous_m = trajectory->distances_m[trajectory->rendezvous_index];
    double rendezvous_s = trajectory->rendezvous_index ? schedule->rendezvous_s : wait_s;
    trajectory->wait_s = wait_s;
    for (size_t i = 0; i < trajectory->mark_count; i++)
        trajectory->points[i + 1].time_s =
            i < trajectory->rendezvous_index
                ? wait_s +
                      (rendezvous_s - wait_s) * trajectory->distances_m[i] / (rendezvous_m + 1e-9)
                : rendezvous_s + (trajectory->distances_m[i] - rendezvous_m) / schedule->speed_mps;
}

static bool is_stationary(const timed_point_t *leg) {
    return leg[0].position.north == leg[1].position.north &&
           leg[0].position.east == leg[1].position.east;
}

static vec_t interpolate_position(const timed_point_t *leg, double time_s) {
    return is_stationary(leg)
               ? leg[0].position
               : vec_add_scaled(leg[0].position, vec_sub(leg[1].position, leg[0].position),
                                (time_s - leg[0].time_s) / (leg[1].time_s - leg[0].time_s));
}

// The cost grows steeply as the separation falls, so that one close pass outweighs many wide ones.
static double compute_pair_cost(const schedule_t *schedule, const trajectory_t *first,
                                const trajectory_t *second) {
    const timed_point_t *a = first->points, *b = second->points;
    double separation_m = schedule->separation_m, cost = 0;

    // After the rendezvous, the formation's offsets maintain the separation.
    double until_s = first->rendezvous_index
                         ? schedule->rendezvous_s
                         : max_double(a[first->mark_count].time_s, b[second->mark_count].time_s);
    double to_s = 0;
    while (to_s < until_s) {
        double from_s = to_s;
        while (a[1].time_s <= from_s)
            a++;
        while (b[1].time_s <= from_s)
            b++;
        to_s = min_double(a[1].time_s, b[1].time_s);
        vec_t offset = vec_sub(interpolate_position(a, from_s), interpolate_position(b, from_s));
        double safe_s = from_s + (vec_length(offset) - STATION_SEPARATION_FACTOR * separation_m) /
                                     (2 * MAX_SPEED_FACTOR * schedule->speed_mps);
        if (safe_s >= to_s || (is_stationary(a) && is_stationary(b))) {
            to_s = max_double(to_s, safe_s);
            continue;
        }
        double nearest_m = segment_distance(
            offset, vec_sub(interpolate_position(a, to_s), interpolate_position(b, to_s)),
            (vec_t){0, 0});
        double required_m = is_stationary(a) || is_stationary(b)
                                ? STATION_SEPARATION_FACTOR * separation_m
                                : separation_m;
        cost += square(square(max_double(1 - nearest_m / required_m, 0)));
    }
    return cost;
}

static bool boxes_overlap(box_t a, box_t b) {
    return a.min.north <= b.max.north && b.min.north <= a.max.north && a.min.east <= b.max.east &&
           b.min.east <= a.max.east;
}

// Sums the pair costs until the sum reaches `cost_limit`, and adds the number of trajectories
// compared to `comparison_count`.
static double compute_conflict_cost(const schedule_t *schedule, const trajectory_t *trajectory,
                                    double cost_limit, size_t *comparison_count) {
    box_t search_box =
        box_expand(trajectory->bounds, STATION_SEPARATION_FACTOR * schedule->separation_m);
    double cost = 0;

    // Vehicles that were launched nearby are the likeliest to conflict, so they are compared first.
    size_t own_index = (size_t)(trajectory - schedule->trajectories),
           vehicle_count = schedule->vehicle_count;
    for (size_t i = 1; i < vehicle_count && cost < cost_limit; i++) {
        size_t other_index = i % 2 ? own_index + (i + 1) / 2 : own_index + vehicle_count - i / 2;
        const trajectory_t *other = &schedule->trajectories[other_index % vehicle_count];
        if (boxes_overlap(search_box, other->bounds)) {
            cost += compute_pair_cost(schedule, trajectory, other);
            ++*comparison_count;
        }
    }
    return cost;
}

// Returns the departure delay with which the vehicle reaches the rendezvous on time at
// `speed_factor` times the common speed.
static double compute_wait_for_speed_s(const schedule_t *schedule, const trajectory_t *trajectory,
                                       double speed_factor) {
    return schedule->rendezvous_s - trajectory->distances_m[trajectory->rendezvous_index] /
                                        schedule->speed_mps / speed_factor;
}

static double get_min_wait_s(const schedule_t *schedule, const trajectory_t *trajectory) {
    return trajectory->rendezvous_index
               ? max_double(compute_wait_for_speed_s(schedule, trajectory, MIN_SPEED_FACTOR),
                            trajectory->min_wait_s)
               : trajectory->min_wait_s;
}

// Tries each alternative with increasing departure delays, and replaces `trajectory` only if the
// cost falls by 5%. Returns whether it did.
static bool improve_trajectory(const schedule_t *schedule, trajectory_t *trajectory,
                               const trajectory_t *alternatives, size_t alternative_count) {
    trajectory_t best = *trajectory;
    size_t comparison_count = 0;
    double initial_cost = compute_conflict_cost(schedule, trajectory, INFINITY, &comparison_count),
           cost = initial_cost;
    for (int i = 0;
         i < WAIT_CANDIDATE_COUNT && cost > COST_EPSILON && comparison_count < MAX_COMPARISONS;
         i++) {
        double extra_s = (i + i * i / 16.0) * schedule->separation_m / schedule->speed_mps / 3;
        for (size_t approach_index = 0; approach_index < alternative_count && cost > COST_EPSILON;
             approach_index++) {
            *trajectory = alternatives[approach_index];
            double wait_s = get_min_wait_s(schedule, trajectory) + extra_s;
            if (trajectory->rendezvous_index &&
                wait_s > compute_wait_for_speed_s(schedule, trajectory, MAX_SPEED_FACTOR))
                continue;
            set_departure_delay(schedule, trajectory, wait_s);
            double candidate_cost =
                compute_conflict_cost(schedule, trajectory, 0.95 * cost, &comparison_count);
            if (candidate_cost < 0.95 * cost) {
                cost = candidate_cost;
                best = *trajectory;
            }
        }
    }
    *trajectory = best;
    set_departure_delay(schedule, trajectory, best.wait_s);
    return cost < initial_cost;
}

static route_builder_t build_route(const route_candidates_t *candidates,
                                   const trajectory_t *trajectory) {
    route_builder_t route = {.arena = candidates->task_route.arena};
    for (size_t i = 0; i < trajectory->mark_count; i++) {
        mark_t mark = *get_mark(candidates, trajectory->approach_index, i);
        mark.wait_s = i ? 0 : trajectory->wait_s;
        mark.due_s = trajectory->points[i + 1].time_s;
        route_builder_add_leg(&route, mark);
    }
    return route;
}

void deconflict_routes(route_candidates_t *candidates, size_t vehicle_count, double speed_mps,
                       double separation_m) {
    arena_t *arena = arena_new();
    schedule_t schedule = {ARENA_NEW(arena, trajectory_t, vehicle_count), vehicle_count, speed_mps,
                           separation_m, 0};
    trajectory_t *trajectories = schedule.trajectories,
                 *alternatives = ARENA_NEW(arena, trajectory_t, vehicle_count * MAX_APPROACHES);
    for (size_t i = 0; i < vehicle_count; i++) {
        for (size_t approach_index = 0; approach_index < candidates[i].approach_count;
             approach_index++)
            alternatives[i * MAX_APPROACHES + approach_index] =
                trajectory_new(arena, &candidates[i], approach_index);
        trajectories[i] = alternatives[i * MAX_APPROACHES];
        schedule.rendezvous_s = max_double(
            schedule.rendezvous_s,
            candidates[i].min_wait_s +
                (trajectories[i].distances_m[trajectories[i].rendezvous_index] + separation_m) /
                    speed_mps);
    }
    for (size_t i = 0; i < vehicle_count; i++)
        set_departure_delay(&schedule, &trajectories[i],
                            get_min_wait_s(&schedule, &trajectories[i]));

    bool changed = true;
    for (int round = 0; round < MAX_ROUNDS && changed; round++) {
        changed = false;
        for (size_t i = 0; i < vehicle_count; i++)
            changed |=
                improve_trajectory(&schedule, &trajectories[i], &alternatives[i * MAX_APPROACHES],
                                   candidates[i].approach_count);
    }
    for (size_t i = 0; i < vehicle_count; i++)
        candidates[i].selected_route = build_route(&candidates[i], &trajectories[i]);
    arena_destroy(&arena);
}
