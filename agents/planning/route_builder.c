#include "agents/planning/route_builder.h"

#include "core/math/leg.h"

enum { CHORDS_PER_CIRCLE = 8 };

route_builder_t route_builder_new(const planning_context_t *planning, uint32_t seat,
                                  double clearance_m) {
    const navigation_t *launch = planning->briefings[seat].launch;
    return (route_builder_t){.arena = planning->arena,
                             .chart = planning->chart,
                             .clearance_m = clearance_m,
                             .position = navigation_to_pose(launch).position,
                             .depth_m = launch->depth_m,
                             .heading_rad = radians(launch->heading_deg)};
}

void route_builder_add_leg(route_builder_t *builder, mark_t mark) {
    mark.north_m = clear_negative_zero(mark.north_m);
    mark.east_m = clear_negative_zero(mark.east_m);
    *LIST_PUSH(builder->arena, builder->marks) = arena_copy(builder->arena, &mark, sizeof mark);
    if (vec_distance(mark_get_position(&mark), builder->position) > 0)
        builder->heading_rad = vec_bearing(vec_sub(mark_get_position(&mark), builder->position));
    builder->position = mark_get_position(&mark);
    builder->depth_m = mark.depth_m;
}

// A change of depth takes time, so the whole leg must be navigable at the greater of the two
// depths.
static clearance_t get_leg_clearance(const route_builder_t *builder, const mark_t *mark) {
    return (clearance_t){max_double(builder->depth_m, mark->depth_m), builder->clearance_m};
}

static mark_t make_corner_mark(const mark_t *mark, vec_t position) {
    return mark_new(MARK(CORNER), position, mark->depth_m, mark->speed_mps);
}

static path_t find_path(const route_builder_t *builder, const mark_t *mark) {
    return grid_planner_find_route(builder->arena, builder->chart, get_leg_clearance(builder, mark),
                                   builder->position, mark_get_position(mark));
}

static void append_path(route_builder_t *builder, path_t path, mark_t mark) {
    for (size_t i = 0; i + 1 < path.count; i++)
        route_builder_add_leg(builder, make_corner_mark(&mark, path.items[i]));
    route_builder_add_leg(builder, mark);
}

bool route_builder_add_path(route_builder_t *builder, mark_t mark) {
    path_t path = find_path(builder, &mark);
    if (path.count)
        append_path(builder, path, mark);
    return path.count;
}

// An arc as chords from points[0]. It has no chords if the turn is gentle or is not navigable.
typedef struct {
    vec_t points[CHORDS_PER_CIRCLE + 1];
    int chord_count;
} arc_t;

static arc_t compute_arc(const route_builder_t *builder, clearance_t clearance, pose_t from,
                         double radius_m, vec_t goal) {
    leg_t leg = leg_plan_to_goal(from, radius_m, goal);
    arc_t empty_arc = {{from.position}, 0}, arc = empty_arc;
    arc.chord_count = (int)(fabs(leg.turn_rad) / (2 * PI) * CHORDS_PER_CIRCLE + 0.5);
    for (int i = 1; i <= arc.chord_count; i++) {
        arc.points[i] =
            leg_get_pose(&leg, leg_get_arc_length_m(&leg) * i / arc.chord_count).position;
        if (!chart_is_navigable(builder->chart, clearance, arc.points[i - 1], arc.points[i]))
            return empty_arc;
    }
    return arc.chord_count > 1 ? arc : empty_arc;
}

// Each arc aims at the other's end, so they are computed alternately. The arrival arc is computed
// in reverse, from the mark.
bool route_builder_add_curved_path(route_builder_t *builder, mark_t mark, vec_t arrival_direction,
                                   double radius_m) {
    path_t path = find_path(builder, &mark);
    if (!path.count)
        return false;
    clearance_t clearance = get_leg_clearance(builder, &mark);
    pose_t start = {builder->position, builder->heading_rad},
           end = {mark_get_position(&mark), vec_bearing(arrival_direction) + PI};
    arc_t departure_arc = {{start.position}, 0}, arrival_arc = {{end.position}, 0};
    for (int iteration = 0; iteration < 3; iteration++) {
        departure_arc = compute_arc(builder, clearance, start, radius_m,
                                    path.count > 1 ? path.items[0]
                                                   : arrival_arc.points[arrival_arc.chord_count]);
        if (vec_length(arrival_direction) > 0)
            arrival_arc =
                compute_arc(builder, clearance, end, radius_m,
                            path.count > 1 ? path.items[path.count - 2]
                                           : departure_arc.points[departure_arc.chord_count]);
    }

    route_builder_t curved = *builder;
    for (int i = 1; i <= departure_arc.chord_count; i++)
        route_builder_add_leg(&curved, make_corner_mark(&mark, departure_arc.points[i]));
    mark_t arrival_start =
        arrival_arc.chord_count
            ? make_corner_mark(&mark, arrival_arc.points[arrival_arc.chord_count])
            : mark;
    bool has_arcs = departure_arc.chord_count + arrival_arc.chord_count > 0;
    if (has_arcs && route_builder_add_path(&curved, arrival_start)) {
        for (int i = arrival_arc.chord_count; i-- > 0;)
            route_builder_add_leg(&curved,
                                  i ? make_corner_mark(&mark, arrival_arc.points[i]) : mark);
        *builder = curved;
    } else {
        append_path(builder, path, mark);
    }
    return true;
}

Shoal__Itinerary *route_builder_finish(const route_builder_t *builder) {
    Shoal__Itinerary itinerary = SHOAL__ITINERARY__INIT;
    itinerary.n_marks = builder->marks.count;
    itinerary.marks = builder->marks.items;
    itinerary.laps = 1;
    return arena_copy(builder->arena, &itinerary, sizeof itinerary);
}
