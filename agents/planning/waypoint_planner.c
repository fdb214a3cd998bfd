// The route is one section for each waypoint. Each section starts as the shortest path. While the
// vehicle would violate the chart, the planner replaces a section near the violation by a variant.
#include "agents/planning/waypoint_planner.h"

#include "agents/planning/clearance.h"
#include "agents/planning/group_separation.h"
#include "agents/planning/hull.h"
#include "agents/planning/route_builder.h"

// Distances, as multiples of hull_get_manoeuvre_m().
#define HOLD_CLEARANCE_SCALE 1.0  // Between a holding circle and a hazard.
#define MAX_HOLD_OFFSET_SCALE 8.0 // Between a waypoint and the centre of its holding circle.
#define DETOUR_SCALE 4.0          // The length of a straight approach or departure.

enum { DETOUR_DIRECTION_COUNT = 12, HOLD_RING_COUNT = 16 };

typedef enum { SPIRAL_NONE, SPIRAL_AT_START, SPIRAL_AT_END } spiral_t;

typedef struct {
    // With an explicit spiral, the vehicle completes its change of depth there, and the path is at
    // one depth.
    spiral_t spiral;
    double extra_path_clearance_m, extra_hold_clearance_m;
    // If not zero, the path passes through the section's start plus `departure`, or its waypoint
    // plus `approach`.
    vec_t departure, approach;
} variant_t;

typedef struct {
    const waypoint_settings_t *settings;
    mark_t waypoint;
    bool has_hold;
    route_builder_t route; // The section's marks, and the position and depth at its end.
} section_t;

typedef struct {
    const planning_context_t *planning;
    const waypoint_plan_settings_t *settings;
    const briefing_t *briefing;
    double manoeuvre_m;
    section_t *sections;
    size_t section_count;
    arena_t *arena; // Temporary.
    seat_list_t neighbours;
    bool must_avoid_neighbours;
} waypoint_planner_t;

// Returns the nearest point to `position` at which a circle at `clearance.depth_m` is clear of the
// chart and of `holds`, or NaN if there is none. `route_m` is the length up to `position`.
static vec_t find_circle_centre(const waypoint_planner_t *planner, vec_t position,
                                clearance_t clearance, group_hold_list_t holds, double route_m) {
    const chart_t *chart = planner->planning->chart;
    clearance_t transit_clearance = {clearance.depth_m, planner->manoeuvre_m};
    transit_clearance.horizontal_m =
        0.9 * chart_measure_clearance_m(chart, transit_clearance, position);
    clearance.horizontal_m += hull_get_hold_radius_m(planner->briefing->hull) +
                              HOLD_CLEARANCE_SCALE * planner->manoeuvre_m;
    for (int ring = 0; ring <= HOLD_RING_COUNT; ring++) {
        double offset_m = MAX_HOLD_OFFSET_SCALE * planner->manoeuvre_m * ring / HOLD_RING_COUNT;
        for (int i = 0; i == 0 || i < 6 * ring; i++) {
            vec_t centre =
                ring ? vec_add_scaled(position, vec_from_heading(PI / 3 * i / ring), offset_m)
                     : position;
            if (chart_is_navigable(chart, clearance, centre, centre) &&
                (transit_clearance.horizontal_m <= 0 ||
                 chart_is_navigable(chart, transit_clearance, position, centre)) &&
                group_is_hold_clear(planner->planning, holds, position, centre, route_m))
                return centre;
        }
    }
    return (vec_t){NAN, NAN};
}

// Moves the hold at the end of `route`, which is section `index`, if its circle is not clear.
static void displace_hold(const waypoint_planner_t *planner, size_t index, route_builder_t *route,
                          double extra_clearance_m) {
    vec_t start = navigation_to_pose(planner->briefing->launch).position;
    group_hold_list_t holds =
        group_list_holds(planner->planning, planner->arena, planner->neighbours, index);
    double route_m = 0;
    for (size_t i = 0; holds.count && i <= index; i++) {
        const route_builder_t *section_route = i < index ? &planner->sections[i].route : route;
        route_m +=
            group_measure_route_m(start, section_route->marks.items, section_route->marks.count);
        start = section_route->position;
    }
    vec_t centre = find_circle_centre(
        planner, route->position, (clearance_t){route->depth_m, extra_clearance_m}, holds, route_m);
    if (isnan(centre.north) && holds.count)
        centre = find_circle_centre(planner, route->position,
                                    (clearance_t){route->depth_m, extra_clearance_m},
                                    (group_hold_list_t){0}, 0);
    if (!(vec_distance(centre, route->position) > 0))
        return;
    mark_t *waypoint = route->marks.items[route->marks.count - 1];
    mark_t hold = mark_new(MARK(CORNER), centre, waypoint->depth_m, waypoint->speed_mps);
    hold.wait_s = waypoint->wait_s;
    waypoint->wait_s = 0;
    route_builder_add_leg(route, hold);
}

// Adds a path at the route's depth to clear water near `position`, and a spiral there until the
// vehicle is within `tolerance_m` of the depth of `waypoint`.
static bool add_spiral(const waypoint_planner_t *planner, route_builder_t *route, vec_t position,
                       const mark_t *waypoint, double tolerance_m) {
    clearance_t clearance = {max_double(route->depth_m, waypoint->depth_m), 0};
    vec_t centre = find_circle_centre(planner, position, clearance, (group_hold_list_t){0}, 0);
    if (isnan(centre.north))
        centre = position;
    mark_t mark = mark_new(MARK(CORNER), centre, route->depth_m, waypoint->speed_mps);
    if (!chart_is_navigable(route->chart, clearance, centre, centre) ||
        (vec_distance(centre, route->position) > 0 && !route_builder_add_path(route, mark)))
        return false;
    mark.depth_m = waypoint->depth_m;
    mark.pass_m = tolerance_m;
    route_builder_add_leg(route, mark);
    return true;
}

// Adds a path to `position` plus `offset`, unless `offset` is zero. The straight line between the
// two points must be navigable.
static bool add_detour(const waypoint_planner_t *planner, route_builder_t *route, vec_t position,
                       vec_t offset, const mark_t *waypoint, double depth_m) {
    if (vec_length(offset) == 0)
        return true;
    vec_t via = vec_add(position, offset);
    return chart_is_navigable(route->chart, (clearance_t){depth_m, 0}, position, via) &&
           chart_is_navigable(route->chart, (clearance_t){depth_m, planner->manoeuvre_m}, via,
                              via) &&
           route_builder_add_path(route, mark_new(MARK(CORNER), via, depth_m, waypoint->speed_mps));
}

// Adds a spiral at the start of a section that is too short for its change of depth. The vehicle
// leaves the spiral once the rest of the change fits the section.
static bool add_spiral_if_too_short(const waypoint_planner_t *planner, route_builder_t *route,
                                    const mark_t *waypoint) {
    double duration_s =
        vec_distance(route->position, mark_get_position(waypoint)) / waypoint->speed_mps;
    double max_change_m =
        hull_get_max_depth_change_m(planner->briefing->hull, waypoint->speed_mps, duration_s);
    double start_depth_m = route->depth_m;
    if (fabs(waypoint->depth_m - start_depth_m) <= max_change_m)
        return true;
    if (!add_spiral(planner, route, route->position, waypoint, max_change_m))
        return false;
    route->depth_m = clamp(start_depth_m, waypoint->depth_m, waypoint->depth_m + max_change_m);
    return true;
}

// Adds the marks of `variant` up to and including `waypoint`.
static bool add_variant_marks(const waypoint_planner_t *planner, route_builder_t *route,
                              const mark_t *waypoint, variant_t variant) {
    vec_t start = route->position, end = mark_get_position(waypoint);
    double path_depth_m = variant.spiral == SPIRAL_AT_END ? route->depth_m : waypoint->depth_m;
    if (!add_detour(planner, route, start, variant.departure, waypoint, route->depth_m))
        return false;
    if (variant.spiral == SPIRAL_NONE && !add_spiral_if_too_short(planner, route, waypoint))
        return false;
    if (variant.spiral == SPIRAL_AT_START &&
        !add_spiral(planner, route, route->position, waypoint, DEPTH_TOLERANCE_M / 2))
        return false;
    double max_depth_m = route->depth_m;
    if (!add_detour(planner, route, end, variant.approach, waypoint, path_depth_m))
        return false;
    if (variant.spiral == SPIRAL_NONE)
        route->depth_m = max_depth_m;
    if (variant.spiral == SPIRAL_AT_END &&
        !add_spiral(planner, route, vec_add(end, variant.approach), waypoint,
                    DEPTH_TOLERANCE_M / 2))
        return false;
    if (vec_length(variant.approach) == 0)
        return route_builder_add_path(route, *waypoint);
    route_builder_add_leg(route, *waypoint);
    return true;
}

static route_builder_t get_section_start(const waypoint_planner_t *planner, size_t index) {
    route_builder_t route = route_builder_new(planner->planning, planner->planning->seat,
                                              planner->settings->route.berth_m);
    if (index) {
        route.position = planner->sections[index - 1].route.position;
        route.depth_m = planner->sections[index - 1].route.depth_m;
    }
    return route;
}

// Sets the route of section `index`, and returns false, changing nothing, if `variant` has none. If
// the water is too shallow for a change of depth under way, the change is made at the deeper end.
static bool plan_section(const waypoint_planner_t *planner, size_t index, variant_t variant) {
    section_t *section = &planner->sections[index];
    route_builder_t route = get_section_start(planner, index);
    double depth_change_m = section->waypoint.depth_m - route.depth_m;
    route.clearance_m += variant.extra_path_clearance_m;
    if (variant.spiral != SPIRAL_NONE && depth_change_m == 0)
        return false;
    if (!add_variant_marks(planner, &route, &section->waypoint, variant)) {
        if (variant.spiral != SPIRAL_NONE)
            return false;
        variant.spiral = depth_change_m > 0 ? SPIRAL_AT_END : SPIRAL_AT_START;
        return plan_section(planner, index, variant);
    }
    if (section->has_hold && chart_has_hazards(route.chart))
        displace_hold(planner, index, &route, variant.extra_hold_clearance_m);
    section->route = route;
    return true;
}

// Later laps reach the first waypoint from the last instead of from the launch, so they are planned
// as a second lap.
static bool create_sections(waypoint_planner_t *planner) {
    const planning_context_t *planning = planner->planning;
    const waypoint_plan_settings_t *settings = planner->settings;
    const navigation_t *launch = planner->briefing->launch,
                       *group_launch = planning->briefings[planning->group_first_seat].launch;
    planner->section_count = settings->waypoints.count * (settings->route.laps == 1 ? 1 : 2);
    mark_t mark =
        mark_new(MARK(WAYPOINT), (vec_t){0, 0}, launch->depth_m, settings->route.speed_mps);
    mark.pass_m = settings->route.pass_m;
    for (size_t i = 0; i < planner->section_count; i++) {
        const waypoint_settings_t *waypoint =
            &settings->waypoints.items[i % settings->waypoints.count];
        if (!itinerary_check_depth(planning, planning->seat, &waypoint->depth_m))
            return false;
        mark.north_m = waypoint->north_m + (launch->north_m - group_launch->north_m);
        mark.east_m = waypoint->east_m + (launch->east_m - group_launch->east_m);
        mark.depth_m = isnan(waypoint->depth_m) ? mark.depth_m : waypoint->depth_m;
        mark.speed_mps = isnan(waypoint->speed_mps) ? mark.speed_mps : waypoint->speed_mps;
        mark.wait_s = isnan(waypoint->wait_s) ? 0 : waypoint->wait_s;
        bool is_last = i + 1 == planner->section_count && settings->route.laps == 1;
        planner->sections[i] = (section_t){
            .settings = waypoint, .waypoint = mark, .has_hold = mark.wait_s > 0 || is_last};
    }
    return true;
}

static bool plan_shortest_sections(const waypoint_planner_t *planner) {
    const planning_context_t *planning = planner->planning;
    const char *id = planner->briefing->ids[planning->seat];
    for (size_t i = 0; i < planner->section_count; i++) {
        const section_t *section = &planner->sections[i];
        vec_t position = mark_get_position(&section->waypoint);
        double depth_m = section->waypoint.depth_m;
        if (!chart_is_navigable(planning->chart, (clearance_t){depth_m, 0}, position, position))
            return REJECT(planning->scope, *section->settings,
                          "expected open water for %s at a depth of %g m, but the chart has an "
                          "obstacle, land, shallows or no data there",
                          id, depth_m);
        if (!plan_section(planner, i, (variant_t){0}))
            return REJECT(planning->scope, *section->settings,
                          "expected a path to this waypoint for %s, but none at a depth of %g m "
                          "keeps %g m from obstacles and shallows",
                          id, min_double(depth_m, get_section_start(planner, i).depth_m),
                          planner->settings->route.berth_m);
    }
    return true;
}

static Shoal__Itinerary *join_sections(const waypoint_planner_t *planner, arena_t *arena) {
    int64_t lap_count = planner->settings->route.laps;
    route_builder_t route = {.arena = arena};
    size_t lap_start_index = 0;
    for (size_t i = 0; i < planner->section_count; i++) {
        if (i == planner->settings->waypoints.count)
            lap_start_index = route.marks.count;
        const route_builder_t *section_route = &planner->sections[i].route;
        for (size_t j = 0; j < section_route->marks.count; j++)
            *LIST_PUSH(arena, route.marks) = section_route->marks.items[j];
    }
    Shoal__Itinerary *itinerary = route_builder_finish(&route);
    itinerary->lap_mark = (uint32_t)lap_start_index;
    itinerary->laps = (uint32_t)(lap_count - (lap_count > 1));
    return itinerary;
}

// Maps a count of sections over all laps to the index of the next section.
static size_t get_section_index(const waypoint_planner_t *planner, size_t passed_count) {
    size_t lap_size = planner->settings->waypoints.count;
    return passed_count < planner->section_count ? passed_count
                                                 : lap_size + passed_count % lap_size;
}

// Returns the number of sections, over all laps, that the vehicle completes before `violation`, or
// SIZE_MAX if the route is clear.
static size_t count_clear_sections(const waypoint_planner_t *planner,
                                   route_violation_t *violation) {
    arena_t *arena = arena_new();
    const planning_context_t *planning = planner->planning;
    const Shoal__Itinerary *itinerary = join_sections(planner, arena);
    bool is_clear =
        planner->must_avoid_neighbours
            ? group_is_route_clear(planning, planner->neighbours, itinerary, violation)
            : itinerary_is_clear(planning, planning->seat, itinerary, INFINITY, violation);
    arena_destroy(&arena);
    if (is_clear)
        return SIZE_MAX;
    size_t section_count = 0, mark_count = 0;
    for (;; section_count++) {
        mark_count +=
            planner->sections[get_section_index(planner, section_count)].route.marks.count;
        if (mark_count > violation->sample.passed_mark_count)
            return section_count;
    }
}

// Replaces section `index` by `variant` if the vehicle then completes more than `*clear_count`
// sections, and in that case updates `*clear_count` and `violation`.
static bool try_variant(const waypoint_planner_t *planner, size_t index, variant_t variant,
                        size_t *clear_count, route_violation_t *violation) {
    route_builder_t original = planner->sections[index].route;
    if (!plan_section(planner, index, variant))
        return false;
    route_violation_t new_violation;
    size_t new_clear_count = count_clear_sections(planner, &new_violation);
    if (new_clear_count <= *clear_count) {
        planner->sections[index].route = original;
        return false;
    }
    *clear_count = new_clear_count;
    *violation = new_violation;
    return true;
}

// Tries each direction of a straight approach to the section with the violation, of a departure
// from its start, and of an approach to its start.
static bool try_detours(const waypoint_planner_t *planner, variant_t base, double length_m,
                        size_t *clear_count, route_violation_t *violation) {
    size_t index = get_section_index(planner, *clear_count);
    for (int i = 0; i < DETOUR_DIRECTION_COUNT; i++) {
        variant_t approach = base, departure = base;
        approach.approach = departure.departure =
            vec_scale(vec_from_heading(2 * PI * i / DETOUR_DIRECTION_COUNT), length_m);
        if (try_variant(planner, index, approach, clear_count, violation) ||
            try_variant(planner, index, departure, clear_count, violation) ||
            (index && try_variant(planner, get_section_index(planner, *clear_count - 1), approach,
                                  clear_count, violation)))
            return true;
    }
    return false;
}

// Tries variants in order of increasing change. Returns whether one of them moves the violation to
// a later section.
static bool repair_route(const waypoint_planner_t *planner, size_t *clear_count,
                         route_violation_t *violation) {
    size_t index = get_section_index(planner, *clear_count);
    double manoeuvre_m = planner->manoeuvre_m;
    const variant_t wide_hold = {.extra_hold_clearance_m = manoeuvre_m};
    const variant_t variants[] = {
        wide_hold,
        {.extra_path_clearance_m = manoeuvre_m, .extra_hold_clearance_m = manoeuvre_m},
        {.spiral = SPIRAL_AT_START},
        {.spiral = SPIRAL_AT_END},
        {.extra_path_clearance_m = 3 * manoeuvre_m, .extra_hold_clearance_m = 3 * manoeuvre_m}};
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        if (try_variant(planner, index, variants[i], clear_count, violation))
            return true;
    double detour_m = DETOUR_SCALE * manoeuvre_m;
    return try_detours(planner, (variant_t){0}, detour_m, clear_count, violation) ||
           try_detours(planner, wide_hold, 1.5 * detour_m, clear_count, violation) ||
           try_detours(planner, wide_hold, detour_m / 2, clear_count, violation);
}

// Repairs the route until it is clear. Otherwise returns false, and sets `*section` to the section
// with `violation`.
static bool make_route_clear(const waypoint_planner_t *planner, const section_t **section,
                             route_violation_t *violation) {
    size_t clear_count = count_clear_sections(planner, violation);
    while (clear_count != SIZE_MAX) {
        *section = &planner->sections[get_section_index(planner, clear_count)];
        if (!repair_route(planner, &clear_count, violation))
            return false;
    }
    return true;
}

static bool plan_itinerary(waypoint_planner_t *planner) {
    const planning_context_t *planning = planner->planning;
    if (!create_sections(planner) || !plan_shortest_sections(planner))
        return false;
    const section_t *section;
    route_violation_t violation;
    if (!make_route_clear(planner, &section, &violation))
        return REJECT(planning->scope, *section->settings,
                      "expected a route that is clear of the chart, but on the best one %s",
                      itinerary_describe_violation(planning, planning->seat, &violation));
    Shoal__Itinerary *itinerary = join_sections(planner, planning->arena);

    // If no route avoids the neighbours, the run proceeds and reports any collision.
    planner->must_avoid_neighbours = !group_is_in_phase(planning, planner->neighbours, itinerary);
    if (planner->must_avoid_neighbours && make_route_clear(planner, &section, &violation))
        itinerary = join_sections(planner, planning->arena);
    planning->briefings[planning->seat].itinerary = itinerary;
    return true;
}

bool waypoint_plan_route(const planning_context_t *planning,
                         const waypoint_plan_settings_t *settings) {
    const briefing_t *briefing = &planning->briefings[planning->seat];
    arena_t *arena = arena_new();
    waypoint_planner_t planner = {.planning = planning,
                                  .settings = settings,
                                  .briefing = briefing,
                                  .arena = arena,
                                  .manoeuvre_m = hull_get_manoeuvre_m(briefing->hull),
                                  .sections =
                                      ARENA_NEW(arena, section_t, 2 * settings->waypoints.count)};
    if (chart_has_hazards(planning->chart))
        planner.neighbours = group_list_neighbours(planning, arena);
    bool is_planned = plan_itinerary(&planner);
    arena_destroy(&arena);
    return is_planned;
}
