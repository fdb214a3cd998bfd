#include "agents/planning/coverage_planner.h"

#include "agents/planning/deconfliction.h"
#include "agents/planning/hull.h"
#include "agents/planning/survey_lanes.h"

#include <stdlib.h>

// Distances, as multiples of hull_get_manoeuvre_m().
#define SEPARATION_SCALE 3.0           // Scheduled separation between two vehicles.
#define TURN_RADIUS_SCALE 1.25         // Radius of a turn that is planned as an arc.
#define RENDEZVOUS_CLEARANCE_SCALE 8.0 // Clearance around the point where a line forms.
#define DETOUR_SCALE 4.0               // Offset of an alternative approach.

// If a vehicle would violate the chart, the survey is planned again with more clearance.
static const double extra_clearance_scales[] = {1, 2, 4};

// The hold after a route is verified up to this multiple of the scheduled end of the survey.
#define MAX_SCHEDULE_OVERRUN 2.0

typedef struct {
    uint32_t seat;
    double across_m;       // Launch position across the lanes, to starboard of the first launch.
    route_builder_t start; // A route that holds only the launch mark.
    route_candidates_t *candidates;
} team_member_t;

typedef struct {
    const planning_context_t *planning;
    const survey_plan_settings_t *settings;
    team_member_t *members; // Sorted from port to starboard.
    route_candidates_t *candidates;
    size_t member_count;
    double spacing_m, speed_mps, manoeuvre_m;
    double extra_clearance_scale; // Added to berth_m, as a multiple of `manoeuvre_m`.
    vec_t launch_centroid;        // Mean of the launch positions.
    coverage_area_t area;
} coverage_planner_t;

static double get_survey_depth_m(const coverage_planner_t *planner, uint32_t seat) {
    double depth_m = planner->settings->depth_m;
    return isnan(depth_m) ? planner->planning->briefings[seat].launch->depth_m : depth_m;
}

static mark_t make_area_mark(const coverage_planner_t *planner, Shoal__Mark__Kind kind,
                             vec_t position, double depth_m) {
    return mark_new(kind, vec_rotate(position, planner->area.forward), depth_m, planner->speed_mps);
}

// Extends two consecutive lanes to the further of their ends, so that the turn between them is two
// right angles. An oblique approach would make one turn sharp, and the vehicle would overshoot its
// new lane. Returns false, changing nothing, if that path is not navigable or the lanes form no
// U-turn.
static bool align_lane_ends(const coverage_planner_t *planner, survey_lane_t *lane,
                            survey_lane_t *next) {
    if (lane->is_reversed == next->is_reversed || lane->line_index == next->line_index)
        return false;
    survey_lane_t extended[] = {*lane, *next};
    for (size_t i = 0; i < COUNT_OF(extended); i++)
        if (lane->is_reversed)
            extended[i].along.low = min_double(lane->along.low, next->along.low);
        else
            extended[i].along.high = max_double(lane->along.high, next->along.high);
    vec_t corners[] = {lane_get_exit(lane), lane_get_exit(&extended[0]),
                       lane_get_entry(&extended[1]), lane_get_entry(next)};
    for (size_t i = 1; i < COUNT_OF(corners); i++)
        if (!chart_is_navigable(planner->area.chart, planner->area.clearance,
                                vec_rotate(corners[i - 1], planner->area.forward),
                                vec_rotate(corners[i], planner->area.forward)))
            return false;
    *lane = extended[0];
    *next = extended[1];
    return true;
}

static vec_t get_lane_direction(const coverage_planner_t *planner, const survey_lane_t *lane) {
    return vec_scale(planner->area.forward, lane->is_reversed ? -1 : 1);
}

// Adds the lanes of `strip`, starting at the first lane's entry. An unreachable lane is skipped,
// which shows in the coverage metric.
static void add_lanes(const coverage_planner_t *planner, route_builder_t *builder,
                      survey_lane_list_t strip, double depth_m) {
    bool is_aligned = false;
    for (survey_lane_t *lane = strip.items; lane < strip.items + strip.count; lane++) {
        mark_t entry = make_area_mark(planner, MARK(CORNER), lane_get_entry(lane), depth_m);
        if (is_aligned)
            route_builder_add_leg(builder, entry);
        else if (lane > strip.items &&
                 !route_builder_add_curved_path(builder, entry, get_lane_direction(planner, lane),
                                                TURN_RADIUS_SCALE * planner->manoeuvre_m))
            continue;
        is_aligned =
            lane + 1 < strip.items + strip.count && align_lane_ends(planner, lane, lane + 1);
        route_builder_add_leg(builder,
                              make_area_mark(planner, MARK(LANE), lane_get_exit(lane), depth_m));
    }
}

static vec_t get_launch_detour_point(const coverage_planner_t *planner, const team_member_t *member,
                                     int quadrant) {
    return vec_add_scaled(member->start.position,
                          vec_from_heading(member->start.heading_rad + quadrant * PI / 2),
                          DETOUR_SCALE * planner->manoeuvre_m);
}

// Adds an approach through `via`, if it is navigable. It ends at `first_mark`, or at `via` if
// `first_mark` is NULL.
static void add_detour_candidate(const coverage_planner_t *planner, const team_member_t *member,
                                 vec_t via, const mark_t *first_mark, vec_t arrival_direction) {
    route_builder_t approach = route_builder_clone(&member->start);
    double radius_m = TURN_RADIUS_SCALE * planner->manoeuvre_m,
           depth_m = first_mark ? first_mark->depth_m : approach.depth_m;
    if (!chart_is_navigable(approach.chart, (clearance_t){depth_m, approach.clearance_m},
                            approach.position, via))
        return;
    mark_t via_mark = mark_new(MARK(CORNER), via, depth_m, planner->speed_mps);
    if (!route_builder_add_curved_path(&approach, via_mark, (vec_t){0, 0}, radius_m))
        return;
    if (first_mark &&
        !route_builder_add_curved_path(&approach, *first_mark, arrival_direction, radius_m))
        return;
    member->candidates->approaches[member->candidates->approach_count++] = approach;
}

// If the direct approach is too short for the change of depth, the vehicle starts that change
// in a spiral at its launch.
static void add_launch_spiral(const coverage_planner_t *planner, const team_member_t *member,
                              const mark_t *first_mark) {
    const Shoal__Hull *hull = planner->planning->briefings[member->seat].hull;
    double approach_s =
        vec_distance(member->start.position, mark_get_position(first_mark)) / planner->speed_mps;
    double max_change_m = hull_get_max_depth_change_m(
        hull, planner->speed_mps - planner->planning->max_current_mps, approach_s);
    double change_m = fabs(first_mark->depth_m - member->start.depth_m);
    if (change_m <= max_change_m)
        return;
    member->candidates->min_wait_s = hull_get_spiral_duration_s(hull, change_m, max_change_m);
    member->start.marks.items[0]->depth_m = first_mark->depth_m;
}

// Adds the direct approach to `first_mark`, and detours that deconfliction may prefer: one off each
// side of the launch, and one on each side of the direct approach's midpoint.
static bool add_approach_candidates(const coverage_planner_t *planner, const team_member_t *member,
                                    mark_t first_mark, vec_t arrival_direction) {
    route_candidates_t *candidates = member->candidates;
    if (!route_builder_add_curved_path(&candidates->approaches[0], first_mark, arrival_direction,
                                       TURN_RADIUS_SCALE * planner->manoeuvre_m))
        return REJECT(planner->planning->scope, *planner->settings,
                      "expected a navigable route from the launch of %s to its lanes",
                      planner->planning->briefings->ids[member->seat]);
    for (int quadrant = 0; quadrant < 4; quadrant++)
        add_detour_candidate(planner, member, get_launch_detour_point(planner, member, quadrant),
                             &first_mark, arrival_direction);
    vec_t displacement = vec_sub(mark_get_position(&first_mark), member->start.position),
          midpoint = vec_add_scaled(member->start.position, displacement, 0.5);
    for (int side = -1; side <= 1; side += 2)
        add_detour_candidate(planner, member,
                             vec_add_scaled(midpoint,
                                            vec_from_heading(vec_bearing(displacement) + PI / 2),
                                            side * DETOUR_SCALE * planner->manoeuvre_m),
                             &first_mark, arrival_direction);
    add_launch_spiral(planner, member, &first_mark);
    candidates->task_route.position = mark_get_position(&first_mark);
    candidates->task_route.depth_m = first_mark.depth_m;
    return true;
}

// Assigns one strip to each vehicle. All cross their strips in the same direction, which keeps them
// apart.
static bool plan_separate_strips(const coverage_planner_t *planner, survey_lane_list_t lanes,
                                 bool is_descending) {
    survey_lane_list_t *strips =
        ARENA_NEW(planner->planning->arena, survey_lane_list_t, planner->member_count);
    lanes_partition(&planner->area, lanes, strips, planner->member_count);
    for (size_t i = 0; i < planner->member_count; i++) {
        const team_member_t *member = &planner->members[i];
        double depth_m = get_survey_depth_m(planner, member->seat);
        if (!strips[i].count) {
            // A vehicle without lanes may still have to move out of the others' routes.
            for (int quadrant = 0; quadrant < 4; quadrant++)
                add_detour_candidate(planner, member,
                                     get_launch_detour_point(planner, member, quadrant), NULL,
                                     (vec_t){0, 0});
            continue;
        }
        lanes_order_strip(&planner->area, strips[i], is_descending, member->start.position);
        mark_t first_mark =
            make_area_mark(planner, MARK(CORNER), lane_get_entry(strips[i].items), depth_m);
        if (!add_approach_candidates(planner, member, first_mark,
                                     get_lane_direction(planner, strips[i].items)))
            return false;
        add_lanes(planner, &member->candidates->task_route, strips[i], depth_m);
    }
    return true;
}

static mark_t make_abreast_mark(const coverage_planner_t *planner, const mark_t *mark,
                                size_t member_index) {
    double cross_track_m =
        ((double)member_index - (double)(planner->member_count - 1) / 2) * planner->spacing_m;
    vec_t position = vec_add(mark_get_position(mark),
                             vec_rotate((vec_t){0, cross_track_m}, planner->area.forward));
    return mark_new(mark->kind, position,
                    get_survey_depth_m(planner, planner->members[member_index].seat),
                    mark->speed_mps);
}

// Returns the route of the line's centre, starting where the line forms. If navigable, that point
// is clear of the launches and short of the first lane, so that all vehicles arrive from one side
// and turn into the lane together.
static route_builder_t build_centre_route(const coverage_planner_t *planner,
                                          survey_lane_list_t lanes) {
    const coverage_area_t *area = &planner->area;
    mark_t entry =
        make_area_mark(planner, MARK(CORNER), lane_get_entry(lanes.items), area->clearance.depth_m);
    vec_t displacement = vec_sub(mark_get_position(&entry), planner->launch_centroid),
          arrival_direction = vec_from_heading(vec_bearing(displacement));
    double clearance_m = RENDEZVOUS_CLEARANCE_SCALE * planner->manoeuvre_m,
           rendezvous_distance_m = vec_length(displacement) - clearance_m;
    for (const team_member_t *member = planner->members;
         member < planner->members + planner->member_count; member++)
        rendezvous_distance_m = max_double(
            rendezvous_distance_m,
            vec_dot(vec_sub(member->start.position, planner->launch_centroid), arrival_direction) +
                clearance_m +
                area->spacing_m / 2 * fabs(vec_cross(area->forward, arrival_direction)));
    mark_t rendezvous =
        mark_new(MARK(CORNER),
                 vec_add_scaled(planner->launch_centroid, arrival_direction, rendezvous_distance_m),
                 entry.depth_m, entry.speed_mps);
    bool is_navigable = chart_is_navigable(
        area->chart, area->clearance, mark_get_position(&rendezvous), mark_get_position(&entry));
    route_builder_t centre_route = {.arena = planner->planning->arena,
                                    .chart = area->chart,
                                    .clearance_m = area->clearance.horizontal_m};
    route_builder_add_leg(&centre_route, is_navigable ? rendezvous : entry);
    centre_route.heading_rad = vec_bearing(displacement);
    if (is_navigable)
        route_builder_add_curved_path(&centre_route, entry,
                                      get_lane_direction(planner, lanes.items),
                                      TURN_RADIUS_SCALE * planner->manoeuvre_m);
    add_lanes(planner, &centre_route, lanes, entry.depth_m);
    return centre_route;
}

// All vehicles follow the centre route at fixed offsets and on one schedule, so they turn together
// and keep their separation. Each has its own approach to the start.
static bool plan_line_abreast(const coverage_planner_t *planner, survey_lane_list_t lanes,
                              bool is_descending) {
    lanes_order_strip(&planner->area, lanes, is_descending, planner->launch_centroid);
    route_builder_t centre_route = build_centre_route(planner, lanes);
    mark_t *const *marks = centre_route.marks.items;
    vec_t arrival_direction = vec_sub(mark_get_position(marks[1]), mark_get_position(marks[0]));
    for (size_t i = 0; i < planner->member_count; i++) {
        const team_member_t *member = &planner->members[i];
        if (!add_approach_candidates(planner, member, make_abreast_mark(planner, marks[0], i),
                                     arrival_direction))
            return false;
        member->candidates->has_rendezvous = true;
        for (size_t j = 1; j < centre_route.marks.count; j++)
            route_builder_add_leg(&member->candidates->task_route,
                                  make_abreast_mark(planner, marks[j], i));
    }
    return true;
}

static void collect_team(coverage_planner_t *planner, double clearance_m) {
    const planning_context_t *planning = planner->planning;
    const briefing_t *first_briefing = &planning->briefings[planning->seat];
    planner->member_count = first_briefing->n_team;
    planner->members = ARENA_NEW(planning->arena, team_member_t, planner->member_count);
    planner->candidates = ARENA_NEW(planning->arena, route_candidates_t, planner->member_count);
    for (size_t i = 0; i < planner->member_count; i++) {
        route_builder_t empty_route =
            route_builder_new(planning, first_briefing->team[i], clearance_m);
        route_builder_t start = empty_route;
        route_builder_add_leg(
            &start, mark_new(MARK(CORNER), start.position, start.depth_m, planner->speed_mps));
        planner->candidates[i] = (route_candidates_t){.approaches = {route_builder_clone(&start)},
                                                      .approach_count = 1,
                                                      .task_route = empty_route};
        planner->members[i] = (team_member_t){
            .seat = first_briefing->team[i], .start = start, .candidates = &planner->candidates[i]};
        planner->launch_centroid = vec_add_scaled(planner->launch_centroid, start.position,
                                                  1 / (double)planner->member_count);
    }
}

// Sizes the lanes for the team's greatest depth, lowest speed and largest turn.
static void configure_planner(coverage_planner_t *planner) {
    const planning_context_t *planning = planner->planning;
    const survey_plan_settings_t *settings = planner->settings;
    const briefing_t *first_briefing = &planning->briefings[planning->seat];
    clearance_t clearance = {0, 0};
    double max_manoeuvre_m = 0, speed_mps = INFINITY;
    for (size_t i = 0; i < first_briefing->n_team; i++) {
        const Shoal__Hull *hull = planning->briefings[first_briefing->team[i]].hull;
        clearance.depth_m =
            max_double(clearance.depth_m, get_survey_depth_m(planner, first_briefing->team[i]));
        clearance.horizontal_m =
            max_double(clearance.horizontal_m, hull_get_default_clearance_m(hull));
        max_manoeuvre_m = max_double(max_manoeuvre_m, hull_get_manoeuvre_m(hull));
        speed_mps = min_double(speed_mps, hull_get_cruise_speed_mps(hull));
    }
    clearance.horizontal_m = isnan(settings->berth_m) ? clearance.horizontal_m : settings->berth_m;
    clearance.horizontal_m += planner->extra_clearance_scale * max_manoeuvre_m;
    planner->speed_mps = isnan(settings->ground_speed_mps) ? speed_mps : settings->ground_speed_mps;
    planner->manoeuvre_m = max_manoeuvre_m;
    collect_team(planner, clearance.horizontal_m);

    coverage_area_t *area = &planner->area;
    *area = (coverage_area_t){.survey = first_briefing->goal->survey,
                              .chart = planning->chart,
                              .clearance = clearance,
                              .launch = navigation_to_pose(first_briefing->launch).position};
    planner->spacing_m = area->survey->swath_m * (1 - settings->overlap);
    area->spacing_m = planner->spacing_m;
    if (settings->formation == SURVEY_FORMATION_ABREAST) {
        area->spacing_m *= (double)planner->member_count;
        area->clearance.horizontal_m += (area->spacing_m - planner->spacing_m) / 2;
    }

    // If the lanes are closer than the turn's diameter, the vehicle overshoots and needs a longer
    // run-in.
    area->run_in_m =
        2 * max_manoeuvre_m + 1.5 * max_double(2.5 * max_manoeuvre_m - area->spacing_m, 0);
}

static int compare_cross_track(const void *a, const void *b) {
    const team_member_t *first = a, *second = b;
    if (first->across_m != second->across_m)
        return first->across_m < second->across_m ? -1 : 1;
    return first->seat < second->seat ? -1 : 1;
}

// Preserves the cross-track order of the launches, so that the approaches cross as little as
// possible.
static void sort_members(coverage_planner_t *planner) {
    for (team_member_t *member = planner->members;
         member < planner->members + planner->member_count; member++) {
        // Rounded, so that starts in line with the lanes tie wherever the scene lies.
        vec_t offset = vec_sub(member->start.position, planner->members[0].start.position);
        member->across_m = round(vec_cross(planner->area.forward, offset) * 1000) / 1000;
    }
    qsort(planner->members, planner->member_count, sizeof *planner->members, compare_cross_track);
}

// Lanes outside the chart would be dropped like those on land, with no sign of the cause.
static bool check_polygon_on_chart(const planning_context_t *planning,
                                   const survey_plan_settings_t *settings) {
    const Shoal__Survey *survey = planning->briefings->goal->survey;
    const seabed_t *seabed = &planning->chart->seabed;
    for (size_t i = 0, cell; i < survey->n_north_m && seabed->depth_m; i++)
        if (!raster_find_cell(&seabed->raster, (vec_t){survey->north_m[i], survey->east_m[i]},
                              &cell))
            return REJECT(planning->scope, *settings,
                          "expected a polygon within `area`, where the seabed is read; its corner "
                          "%zu is outside, at (%g, %g)",
                          i, survey->north_m[i], survey->east_m[i]);
    return true;
}

static bool plan_team_routes(const planning_context_t *planning,
                             const survey_plan_settings_t *settings, double extra_clearance_scale) {
    coverage_planner_t planner = {
        .planning = planning, .settings = settings, .extra_clearance_scale = extra_clearance_scale};
    bool is_abreast = settings->formation == SURVEY_FORMATION_ABREAST;
    configure_planner(&planner);
    coverage_area_t *area = &planner.area;
    area->forward = isnan(settings->heading_deg)
                        ? lanes_find_best_direction(area, is_abreast ? 1 : planner.member_count)
                        : vec_from_heading(radians(settings->heading_deg));
    survey_lane_list_t lanes = lanes_generate(area, planning->arena);
    if (lanes.count > MAX_SURVEY_LANES)
        return REJECT(planning->scope, *settings,
                      "expected at most %d lanes; increase swath_m, or reduce the polygon",
                      MAX_SURVEY_LANES);
    if (!lanes.count)
        return REJECT(planning->scope, *settings,
                      "expected water to survey, but no lane at a depth of %g m can be reached and "
                      "keeps %g m from obstacles and shallows",
                      area->clearance.depth_m, area->clearance.horizontal_m);

    sort_members(&planner);
    bool is_descending = 2 * vec_cross(area->forward, planner.launch_centroid) >
                         lanes.items[0].across_m + lanes.items[lanes.count - 1].across_m;
    bool is_planned = is_abreast ? plan_line_abreast(&planner, lanes, is_descending)
                                 : plan_separate_strips(&planner, lanes, is_descending);
    if (!is_planned)
        return false;
    deconflict_routes(planner.candidates, planner.member_count, planner.speed_mps,
                      SEPARATION_SCALE * planner.manoeuvre_m);
    for (const team_member_t *member = planner.members;
         member < planner.members + planner.member_count; member++)
        planning->briefings[member->seat].itinerary =
            route_builder_finish(&member->candidates->selected_route);
    return true;
}

// Returns whether every vehicle of the team stays clear of the chart until the survey ends.
// Otherwise sets `*seat` to the vehicle with `violation`.
static bool is_team_clear(const planning_context_t *planning, uint32_t *seat,
                          route_violation_t *violation) {
    const briefing_t *first_briefing = &planning->briefings[planning->seat];
    double schedule_end_s = 0;
    for (size_t i = 0; i < first_briefing->n_team; i++) {
        const Shoal__Itinerary *itinerary = planning->briefings[first_briefing->team[i]].itinerary;
        schedule_end_s =
            max_double(schedule_end_s, itinerary->marks[itinerary->n_marks - 1]->due_s);
    }
    for (size_t i = 0; i < first_briefing->n_team; i++) {
        *seat = first_briefing->team[i];
        if (!itinerary_is_clear(planning, *seat, planning->briefings[*seat].itinerary,
                                MAX_SCHEDULE_OVERRUN * schedule_end_s, violation))
            return false;
    }
    return true;
}

bool coverage_plan_routes(const planning_context_t *planning,
                          const survey_plan_settings_t *settings) {
    const briefing_t *first_briefing = &planning->briefings[planning->seat];
    if (!check_polygon_on_chart(planning, settings))
        return false;
    for (size_t i = 0; i < first_briefing->n_team; i++)
        if (!itinerary_check_depth(planning, first_briefing->team[i], &settings->depth_m))
            return false;
    if (!plan_team_routes(planning, settings, 0))
        return false;
    uint32_t seat;
    route_violation_t violation;
    if (is_team_clear(planning, &seat, &violation))
        return true;

    // A failure to plan with more clearance is not the cause, so its error is discarded.
    planning_context_t replanning = *planning;
    replanning.scope =
        settings_redirect_errors(planning->arena, planning->scope, &(error_info_t){0});
    for (size_t i = 0; i < COUNT_OF(extra_clearance_scales); i++)
        if (plan_team_routes(&replanning, settings, extra_clearance_scales[i]) &&
            is_team_clear(planning, &seat, &violation))
            return true;
    return REJECT(planning->scope, *settings,
                  "expected routes that are clear of the chart, but on the best ones %s",
                  itinerary_describe_violation(planning, seat, &violation));
}
