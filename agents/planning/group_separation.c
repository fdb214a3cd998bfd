#include "agents/planning/group_separation.h"

#include "agents/planning/hull.h"

// Distances, as multiples of hull_get_manoeuvre_m().
#define NEIGHBOUR_SCALE 8.0 // The maximum launch offset of a neighbour, beyond collision_m.
#define MARGIN_SCALE 0.4    // The planned separation, beyond collision_m.

#define LENGTH_EPSILON_M 0.1

static vec_t get_launch_position(const planning_context_t *planning, uint32_t seat) {
    const navigation_t *launch = planning->briefings[seat].launch;
    return (vec_t){launch->north_m, launch->east_m};
}

static vec_t get_launch_offset(const planning_context_t *planning, uint32_t seat) {
    return vec_sub(get_launch_position(planning, seat),
                   get_launch_position(planning, planning->seat));
}

static double get_separation_m(const planning_context_t *planning, double scale) {
    return planning->collision_m +
           scale * hull_get_manoeuvre_m(planning->briefings[planning->seat].hull);
}

double group_measure_route_m(vec_t start, mark_t *const *marks, size_t mark_count) {
    double length_m = 0;
    for (size_t i = 0; i < mark_count; i++)
        length_m +=
            vec_distance(i ? mark_get_position(marks[i - 1]) : start, mark_get_position(marks[i]));
    return length_m;
}

seat_list_t group_list_neighbours(const planning_context_t *planning, arena_t *arena) {
    seat_list_t neighbours = {0};
    double radius_m = get_separation_m(planning, NEIGHBOUR_SCALE);
    for (uint32_t seat = planning->group_first_seat; seat < planning->group_end_seat; seat++)
        if (seat != planning->seat && vec_length(get_launch_offset(planning, seat)) < radius_m)
            *LIST_PUSH(arena, neighbours) = seat;
    return neighbours;
}

// Returns the number of marks up to and including the hold at the waypoint `waypoint_index`.
static size_t count_marks_to_hold(const Shoal__Itinerary *itinerary, size_t waypoint_index) {
    size_t mark_count = 0;
    for (size_t waypoint_count = 0; waypoint_count <= waypoint_index; mark_count++)
        waypoint_count += itinerary->marks[mark_count]->kind == MARK(WAYPOINT);

    // A displaced hold is a corner directly after its waypoint, with a wait or at the route's end.
    if (mark_count < itinerary->n_marks && itinerary->marks[mark_count]->kind == MARK(CORNER) &&
        (itinerary->marks[mark_count]->wait_s > 0 || mark_count + 1 == itinerary->n_marks))
        mark_count++;
    return mark_count;
}

group_hold_list_t group_list_holds(const planning_context_t *planning, arena_t *arena,
                                   seat_list_t neighbours, size_t waypoint_index) {
    group_hold_list_t holds = {0};
    for (size_t i = 0; i < neighbours.count; i++) {
        uint32_t seat = neighbours.items[i];
        group_hold_t *hold = LIST_PUSH(arena, holds);
        *hold =
            (group_hold_t){.waypoint_offset = get_launch_offset(planning, seat), .route_m = NAN};
        const Shoal__Itinerary *itinerary = planning->briefings[seat].itinerary;
        if (!itinerary)
            continue;
        size_t mark_count = count_marks_to_hold(itinerary, waypoint_index);
        hold->centre = mark_get_position(itinerary->marks[mark_count - 1]);
        hold->route_m = group_measure_route_m(get_launch_position(planning, seat), itinerary->marks,
                                              mark_count);
    }
    return holds;
}

// Circles that are out of phase must not intersect, and a displaced circle must not cover a
// neighbour's waypoint.
bool group_is_hold_clear(const planning_context_t *planning, group_hold_list_t holds,
                         vec_t waypoint, vec_t centre, double route_m) {
    double radius_m = hull_get_hold_radius_m(planning->briefings[planning->seat].hull);
    double separation_m = get_separation_m(planning, MARGIN_SCALE);
    bool is_displaced = vec_distance(waypoint, centre) > 0;
    for (size_t i = 0; i < holds.count; i++) {
        const group_hold_t *hold = &holds.items[i];
        if (is_displaced && vec_distance(vec_add(waypoint, hold->waypoint_offset), centre) <
                                radius_m + separation_m)
            return false;
        if (isnan(hold->route_m))
            continue;
        bool is_in_phase = !is_displaced && fabs(hold->route_m - route_m) <= LENGTH_EPSILON_M;
        if (!is_in_phase && vec_distance(hold->centre, centre) < 2 * radius_m + separation_m)
            return false;
    }
    return true;
}

bool group_is_in_phase(const planning_context_t *planning, seat_list_t neighbours,
                       const Shoal__Itinerary *itinerary) {
    double length_m = group_measure_route_m(get_launch_position(planning, planning->seat),
                                            itinerary->marks, itinerary->n_marks);
    for (size_t i = 0; i < neighbours.count; i++) {
        const Shoal__Itinerary *other = planning->briefings[neighbours.items[i]].itinerary;
        if (other && fabs(group_measure_route_m(get_launch_position(planning, neighbours.items[i]),
                                                other->marks, other->n_marks) -
                          length_m) > LENGTH_EPSILON_M)
            return false;
    }
    return true;
}

// Returns the track of the vehicle at `seat`, which is empty if it is not yet planned.
static const route_track_t *get_planned_track(const planning_context_t *planning, uint32_t seat) {
    route_track_t *track = &planning->tracks[seat];
    const Shoal__Itinerary *itinerary = planning->briefings[seat].itinerary;
    if (itinerary && !track->count)
        planning->simulate_route(planning, seat, itinerary, INFINITY, &(route_violation_t){0},
                                 planning->temporary_arena, track);
    return track;
}

bool group_is_route_clear(const planning_context_t *planning, seat_list_t neighbours,
                          const Shoal__Itinerary *itinerary, route_violation_t *violation) {
    arena_t *arena = arena_new();
    route_track_t track = {0};
    bool is_clear = planning->simulate_route(planning, planning->seat, itinerary, INFINITY,
                                             violation, arena, &track);
    for (size_t i = 0; i < neighbours.count; i++) {
        const route_track_t *other = get_planned_track(planning, neighbours.items[i]);
        double separation_m =
            min_double(get_separation_m(planning, MARGIN_SCALE),
                       0.9 * vec_length(get_launch_offset(planning, neighbours.items[i])));
        for (size_t j = 0; j < track.count && j < other->count; j++) {
            const route_sample_t *sample = &track.items[j], *other_sample = &other->items[j];
            if (vec_distance(sample->position, other_sample->position) >= separation_m ||
                fabs(sample->depth_m - other_sample->depth_m) >= separation_m)
                continue;
            *violation = (route_violation_t){"another vehicle of its group", *sample, NULL};
            is_clear = false;
            track.count = j; // Only an earlier violation replaces this one.
        }
    }
    arena_destroy(&arena);
    return is_clear;
}
