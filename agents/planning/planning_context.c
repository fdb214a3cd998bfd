#include "agents/planning/planning_context.h"

#include "agents/planning/clearance.h"
#include "agents/planning/hull.h"
#include "agents/planning/mark.h"

// Bounds on a vehicle's deviation from its route, as multiples of hull_get_manoeuvre_m().
#define TURN_DEVIATION_SCALE 2.75    // A U-turn or a hold in still water.
#define CURRENT_DEVIATION_SCALE 4.0  // In addition, per unit of current divided by speed.
#define WAYPOINT_DEVIATION_SCALE 1.5 // In addition, for a circle through a waypoint.
#define DEPTH_DEVIATION_SCALE 0.2

#define MAX_BOUNDED_CURRENT_RATIO 0.4 // The bounds hold up to this ratio of current to speed.

bool itinerary_check_speed(const settings_scope_t *scope, const briefing_t *briefing,
                           const double *speed_mps) {
    const Shoal__Hull *hull = briefing->hull;
    if (*speed_mps > hull->max_speed_mps)
        return REJECT(scope, *speed_mps,
                      "expected at most the %.3g m/s that a %s can make, found %g",
                      hull->max_speed_mps, hull->model, *speed_mps);
    return true;
}

bool itinerary_check_depth(const planning_context_t *planning, uint32_t seat,
                           const double *depth_m) {
    if (!planning->chart->seabed.depth_m && *depth_m >= planning->flat_depth_m)
        return REJECT(planning->scope, *depth_m,
                      "expected a depth above the seabed at %g m, found %g", planning->flat_depth_m,
                      *depth_m);
    const briefing_t *briefing = &planning->briefings[seat];
    if (!hull_has_depth_control(briefing->hull) && fabs(*depth_m - briefing->launch->depth_m) > 0)
        return REJECT(planning->scope, *depth_m,
                      "expected the launch depth of %s, %g m, since a %s has no depth control; "
                      "found %g",
                      briefing->ids[seat], briefing->launch->depth_m, briefing->hull->model,
                      *depth_m);
    return true;
}

// Returns whether every leg has more clearance than the vehicle's greatest deviation from it.
static bool is_far_from_hazards(const planning_context_t *planning, const briefing_t *briefing,
                                const Shoal__Itinerary *itinerary) {
    const chart_t *chart = planning->chart;
    double manoeuvre_m = hull_get_manoeuvre_m(briefing->hull), depth_m = briefing->launch->depth_m,
           speed_mps = hull_get_cruise_speed_mps(briefing->hull);
    for (size_t i = 0; i < itinerary->n_marks; i++) {
        depth_m = max_double(depth_m, itinerary->marks[i]->depth_m);
        speed_mps = min_double(speed_mps, itinerary->marks[i]->speed_mps);
    }
    if (hull_has_depth_control(briefing->hull))
        depth_m += DEPTH_DEVIATION_SCALE * manoeuvre_m;
    if (!chart->seabed.depth_m && depth_m > planning->flat_depth_m)
        return false;
    if (!chart_has_hazards(chart))
        return true;
    double current_ratio = planning->max_current_mps / speed_mps;
    if (current_ratio > MAX_BOUNDED_CURRENT_RATIO)
        return false;
    clearance_t leg_clearance = {
        depth_m, (TURN_DEVIATION_SCALE + CURRENT_DEVIATION_SCALE * current_ratio) * manoeuvre_m};
    clearance_t waypoint_clearance = {depth_m, leg_clearance.horizontal_m +
                                                   WAYPOINT_DEVIATION_SCALE * manoeuvre_m};
    vec_t from = navigation_to_pose(briefing->launch).position;
    for (size_t i = 0; i < itinerary->n_marks; i++) {
        vec_t to = mark_get_position(itinerary->marks[i]);
        if (!chart_is_navigable(chart, leg_clearance, from, to) ||
            (itinerary->marks[i]->pass_m > 0 &&
             !chart_is_navigable(chart, waypoint_clearance, to, to)))
            return false;
        from = to;
    }
    return true;
}

bool itinerary_is_clear(const planning_context_t *planning, uint32_t seat,
                        const Shoal__Itinerary *itinerary, double end_s,
                        route_violation_t *violation) {
    return is_far_from_hazards(planning, &planning->briefings[seat], itinerary) ||
           planning->simulate_route(planning, seat, itinerary, end_s, violation, NULL, NULL);
}

const char *itinerary_describe_violation(const planning_context_t *planning, uint32_t seat,
                                         const route_violation_t *violation) {
    const briefing_t *briefing = &planning->briefings[seat];
    const char *subject = violation->follower_id
                              ? arena_printf(planning->arena, "the station of %s behind %s",
                                             violation->follower_id, briefing->ids[seat])
                              : briefing->ids[seat];
    return arena_printf(planning->arena,
                        "%s would reach %s after %.0f s, at north_m %.0f, east_m %.0f and depth_m "
                        "%.1f; its turn radius is %.3g m, and the current is at most %.2g m/s",
                        subject, violation->hazard, violation->sample.time_s,
                        violation->sample.position.north, violation->sample.position.east,
                        violation->sample.depth_m, briefing->hull->turn_radius_m,
                        planning->max_current_mps);
}
