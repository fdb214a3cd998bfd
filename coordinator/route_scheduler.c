#include "coordinator/route_scheduler.h"

#include "coordinator/planning/formation_optimiser.h"
#include "coordinator/planning/rrt.h"

#include <string.h>

// The line holds its course for this many MAC cycles, so that all can receive the route.
#define FIRST_ORDER_CYCLES 2.2

static void optimise_formation(const mission_t *mission, initial_plan_t *initial_plan) {
    const struct search_settings *search = &mission->settings->search;
    const Shoal__Sonar *sonar = mission->briefing->sonar;
    formation_problem_t problem = {sonar->range_m, sonar->sector_deg,
                                   max_double(search->side_m, 100)};
    formation_optimiser_options_t options = formation_get_default_options(mission->briefing->seed);
    formation_score_t best = search->formation == FORMATION_PSO
                                 ? formation_optimise_pso(&problem, options)
                                 : formation_optimise_ga(&problem, options);
    memcpy(initial_plan->shape, best.follower_offsets, sizeof initial_plan->shape);
    initial_plan->has_custom_formation = true;
}

// Returns the distance travelled at the forming speed while the line opens into the formation.
static double compute_forming_distance_m(const formation_plan_t *plan) {
    return max_double(1.2 * plan->formation.half_width_m + plan->formation.half_length_m,
                      2 * formation_get_transit_radius_m(plan->mission));
}

bool route_scheduler_build_initial_plan(arena_t *arena, const mission_t *mission,
                                        initial_plan_t *initial_plan, error_info_t *error) {
    formation_plan_t *plan = ARENA_NEW(arena, formation_plan_t, 1);
    formation_plan_init(plan, mission);
    if (mission->settings->search.formation != FORMATION_DIAMOND) {
        optimise_formation(mission, initial_plan);
        formation_plan_set_offsets(plan, initial_plan->shape);
    }
    if (mission->settings->mission.first_stage > 0)
        return true;

    leg_list_t legs = rrt_plan_route(
        arena, mission, navigation_to_pose(mission->briefing->team_launch),
        FIRST_ORDER_CYCLES * mission->mac_cycle_s * formation_get_transit_speed_mps(mission),
        formation_get_transit_radius_m(mission));
    if (!legs.count)
        return error_set_bad_input(
            error, "expected a goal that can be reached, but no route from %s's start leads there",
            mission->briefing->ids[mission->briefing->team[0]]);

    // The transit ends early, so that the formation is complete when it enters the search area.
    leg_t *last = &legs.items[legs.count - 1];
    if (legs.count > 1)
        last->straight_m =
            max_double(last->straight_m - min_double(compute_forming_distance_m(plan),
                                                     mission->briefing->sonar->range_m),
                       0);
    double start_s = 0;
    for (size_t i = 0; i < legs.count; i++) {
        timed_leg_t *timed_leg = LIST_PUSH(arena, initial_plan->transit_legs);
        *timed_leg = formation_plan_schedule_leg(plan, legs.items[i], start_s, false, false);
        start_s = timed_leg->end_s;
    }
    return true;
}

void route_scheduler_init(route_scheduler_t *scheduler, arena_t *arena, const search_map_t *map,
                          const initial_plan_t *initial_plan, rng_t rng) {
    scheduler->initial_plan = initial_plan;
    formation_plan_init(&scheduler->plan, map->mission);
    if (initial_plan->has_custom_formation)
        formation_plan_set_offsets(&scheduler->plan, initial_plan->shape);
    scheduler->planner = search_planner_new(arena, map, &scheduler->plan, rng);
}

static double get_planning_horizon_s(const mission_t *mission) {
    return max_double(mission->settings->mission.plan_ahead_s, 5 * mission->mac_cycle_s);
}

static void legs_to_route(const route_scheduler_t *scheduler, const timed_leg_t *legs,
                          size_t leg_count, route_order_t *route) {
    *route = (route_order_t){.is_searching = legs->is_searching,
                             .is_forming = legs->is_forming,
                             .start_s = legs->start_s,
                             .start = legs->leg.start,
                             .leg_count = (uint32_t)leg_count,
                             .has_custom_formation = legs->is_searching &&
                                                     scheduler->initial_plan->has_custom_formation};
    memcpy(route->follower_offsets, scheduler->initial_plan->shape, sizeof route->follower_offsets);
    for (size_t i = 0; i < leg_count; i++) {
        route->legs[i].turn_rad = legs[i].leg.turn_rad;
        route->legs[i].straight_m = legs[i].leg.straight_m;
    }
}

// Appends search legs to the first `leg_count` of `legs` until they reach the planning horizon, and
// writes the resulting order to `route`.
static void append_search_legs(route_scheduler_t *scheduler, const fleet_status_t *fleet_status,
                               timed_leg_t *legs, size_t leg_count, double now_s,
                               route_order_t *route) {
    const formation_plan_t *plan = &scheduler->plan;
    const mission_t *mission = plan->mission;
    bool has_too_few_vehicles =
        fleet_status_count_present(fleet_status, now_s) < mission->briefing->goal->vehicles;
    for (; leg_count < ROUTE_MAX_LEGS &&
           legs[leg_count - 1].end_s < now_s + get_planning_horizon_s(mission);
         leg_count++) {
        pose_t start_pose = leg_get_end_pose(&legs[leg_count - 1].leg);
        vec_t rendezvous = box_get_centre(mission->chart.search_area);
        bool should_rendezvous =
            has_too_few_vehicles &&
            vec_distance(start_pose.position, rendezvous) > mission->briefing->modem->range_m;
        leg_t leg = should_rendezvous
                        ? leg_plan_to_goal(start_pose, plan->formation.turn_radius_m, rendezvous)
                        : search_planner_plan_next_leg(&scheduler->planner, legs, leg_count, now_s);
        legs[leg_count] =
            formation_plan_schedule_leg(plan, leg, legs[leg_count - 1].end_s, true, false);
    }
    legs_to_route(scheduler, legs, leg_count, route);
}

static void plan_forming_route(route_scheduler_t *scheduler, const fleet_status_t *fleet_status,
                               pose_t centre, double start_s, double now_s, route_order_t *route) {
    timed_leg_t legs[ROUTE_MAX_LEGS];
    legs[0] = formation_plan_schedule_leg(
        &scheduler->plan,
        (leg_t){.start = centre, .straight_m = compute_forming_distance_m(&scheduler->plan)},
        start_s, true, true);
    append_search_legs(scheduler, fleet_status, legs, 1, now_s, route);
}

void route_scheduler_restart_search(route_scheduler_t *scheduler,
                                    const fleet_status_t *fleet_status, vec_t destination,
                                    double now_s, route_order_t *route) {
    const mission_t *mission = scheduler->plan.mission;
    vec_t centre = {0, 0};
    double present_count = fleet_status_count_present(fleet_status, now_s);
    for (uint32_t rank = 0; rank < mission->vehicle_count; rank++)
        if (fleet_status_is_present(fleet_status, rank, now_s))
            centre = vec_add_scaled(
                centre, fleet_status_estimate_position(fleet_status, &scheduler->plan, rank, now_s),
                1 / present_count);
    plan_forming_route(scheduler, fleet_status,
                       (pose_t){centre, vec_bearing(vec_sub(destination, centre))}, now_s, now_s,
                       route);
}

// Writes the window of transit legs that starts with the current leg, if it ends later than
// `planned_end_s`. After the last window, writes the forming route. Returns whether it wrote
// `route`.
static bool extend_transit_route(route_scheduler_t *scheduler, const fleet_status_t *fleet_status,
                                 double planned_end_s, double now_s, route_order_t *route) {
    const timed_leg_t *first = scheduler->initial_plan->transit_legs.items,
                      *end = first + scheduler->initial_plan->transit_legs.count;
    const mission_t *mission = scheduler->plan.mission;
    if (planned_end_s > end[-1].end_s - 5) {
        if (end[-1].end_s > now_s + get_planning_horizon_s(mission) ||
            (!fleet_status_is_acknowledged(fleet_status, true, route->header.serial, now_s) &&
             end[-1].end_s > now_s + get_planning_horizon_s(mission) / 2))
            return false;
        plan_forming_route(scheduler, fleet_status, leg_get_end_pose(&end[-1].leg), end[-1].end_s,
                           now_s, route);
        return true;
    }
    while (first + 1 < end && first->end_s <= now_s)
        first++;
    size_t leg_count = end - first < ROUTE_MAX_LEGS ? (size_t)(end - first) : ROUTE_MAX_LEGS;
    if (scheduler->plan.leg_count && first[leg_count - 1].end_s < planned_end_s + 5)
        return false;
    legs_to_route(scheduler, first, leg_count, route);
    return true;
}

bool route_scheduler_extend_route(route_scheduler_t *scheduler, const fleet_status_t *fleet_status,
                                  double now_s, route_order_t *route) {
    const formation_plan_t *plan = &scheduler->plan;
    const timed_leg_t *end = plan->legs + plan->leg_count,
                      *first = formation_plan_find_leg(plan, now_s);
    const initial_plan_t *initial_plan = scheduler->initial_plan;
    bool is_in_transit =
        initial_plan->transit_legs.count &&
        now_s < initial_plan->transit_legs.items[initial_plan->transit_legs.count - 1].end_s;
    if (is_in_transit && (!plan->leg_count || !end[-1].is_searching))
        return extend_transit_route(scheduler, fleet_status,
                                    plan->leg_count ? end[-1].end_s : -INFINITY, now_s, route);
    if (!first || !end[-1].is_searching) {
        route_scheduler_restart_search(scheduler, fleet_status,
                                       box_get_centre(plan->mission->chart.search_area), now_s,
                                       route);
        return true;
    }
    while (!first->is_searching)
        first++;
    size_t leg_count = (size_t)(end - first);
    if (end[-1].end_s >= now_s + get_planning_horizon_s(plan->mission) ||
        leg_count >= ROUTE_MAX_LEGS)
        return false;
    timed_leg_t legs[ROUTE_MAX_LEGS];
    memcpy(legs, first, leg_count * sizeof *legs);
    append_search_legs(scheduler, fleet_status, legs, leg_count, now_s, route);
    return true;
}
