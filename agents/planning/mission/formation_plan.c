#include "agents/planning/mission/formation_plan.h"

#include "core/math/diamond_lattice.h"

#include <string.h>

enum { REAR_LEADER_MAX_VEHICLES = 4 };

#define REAR_ANGLE_DEG 120.0       // The diamond's acute corners are its wings.
#define MAX_WIDTH_FRACTION 0.6     // Of the search area's shorter side.
#define CRUISE_SPEED_FRACTION 0.95 // Of the top speed; the rest is for station keeping.
// Lower, because vehicles that lag cannot catch up in the turns of a formation that does not
// rotate.
#define LARGE_CRUISE_SPEED_FRACTION 0.8
#define FORMING_SPEED_FRACTION 0.5

double formation_get_transit_speed_mps(const mission_t *mission) {
    return mission->settings->ferry.speed_share * mission->max_speed_mps;
}

double formation_get_transit_radius_m(const mission_t *mission) {
    return 2 * mission->briefing->hull->turn_radius_m;
}

static double get_shorter_search_side_m(const mission_t *mission) {
    vec_t size = box_get_size(mission->chart.search_area);
    return min_double(size.north, size.east);
}

// In the tightest rigid turn, the outer wing is at cruise speed and the inner wing at minimum
// speed.
static void update_formation_limits(formation_t *formation, const mission_t *mission) {
    formation->half_width_m = formation->half_length_m = 0;
    for (uint32_t rank = 0; rank < mission->vehicle_count; rank++) {
        formation->half_length_m =
            max_double(formation->half_length_m, fabs(formation->offsets[rank].north));
        formation->half_width_m =
            max_double(formation->half_width_m, fabs(formation->offsets[rank].east));
    }
    double outer_speed_mps = CRUISE_SPEED_FRACTION * mission->max_speed_mps,
           inner_speed_mps = mission->min_speed_mps;
    double rigid_turn_radius_m = formation->half_width_m * (outer_speed_mps + inner_speed_mps) /
                                     (outer_speed_mps - inner_speed_mps) +
                                 formation_get_transit_radius_m(mission) / 4;
    formation->rotates_rigidly = rigid_turn_radius_m <= get_shorter_search_side_m(mission) / 4;
    formation->turn_radius_m = max_double(formation->rotates_rigidly ? rigid_turn_radius_m : 0,
                                          2 * formation_get_transit_radius_m(mission));
    formation->cruise_mps = formation->rotates_rigidly
                                ? outer_speed_mps
                                : LARGE_CRUISE_SPEED_FRACTION * mission->max_speed_mps;
    formation->turn_mps = formation->rotates_rigidly ? (outer_speed_mps + inner_speed_mps) / 2
                                                     : formation->cruise_mps;
}

void formation_plan_init(formation_plan_t *plan, const mission_t *mission) {
    *plan = (formation_plan_t){.mission = mission};
    formation_t *formation = &plan->formation;
    vec_t launch_position = navigation_to_pose(mission->briefing->team_launch).position;
    formation->axis = vec_from_heading(
        vec_bearing(vec_sub(box_get_centre(mission->chart.search_area), launch_position)));

    double width_in_sides = (ceil(sqrt(mission->vehicle_count)) - 1) * 2 *
                            vec_from_heading(radians(REAR_ANGLE_DEG / 2)).east;
    double side_m =
        min_double(mission->settings->search.side_m,
                   MAX_WIDTH_FRACTION * get_shorter_search_side_m(mission) / width_in_sides);
    side_m = max_double(side_m, 2 * mission->settings->avoid.vehicle_m);
    diamond_lattice_compute_offsets(formation->offsets, mission->vehicle_count, side_m,
                                    radians(REAR_ANGLE_DEG));

    // A leader that moved to the rear would obstruct a long line, so in a large fleet it stays in
    // front and no vehicle has to overtake.
    if (mission->vehicle_count > REAR_LEADER_MAX_VEHICLES) {
        vec_t rear_offset = formation->offsets[0];
        memmove(formation->offsets, formation->offsets + 1,
                (mission->vehicle_count - 1) * sizeof rear_offset);
        formation->offsets[mission->vehicle_count - 1] = rear_offset;
    }
    update_formation_limits(formation, mission);
}

void formation_plan_set_offsets(formation_plan_t *plan,
                                const vec_t follower_offsets[OPTIMISED_FORMATION_SIZE - 1]) {
    vec_t *offsets = plan->formation.offsets;
    offsets[0] = (vec_t){0, 0};
    for (size_t i = 0; i < OPTIMISED_FORMATION_SIZE - 1; i++)
        offsets[0] =
            vec_add_scaled(offsets[0], follower_offsets[i], -1.0 / OPTIMISED_FORMATION_SIZE);
    for (size_t i = 0; i < OPTIMISED_FORMATION_SIZE - 1; i++)
        offsets[i + 1] = vec_add(offsets[0], follower_offsets[i]);
    update_formation_limits(&plan->formation, plan->mission);
}

timed_leg_t formation_plan_schedule_leg(const formation_plan_t *plan, leg_t leg, double start_s,
                                        bool is_searching, bool is_forming) {
    const formation_t *formation = &plan->formation;
    timed_leg_t timed_leg = {
        .leg = leg, .start_s = start_s, .is_searching = is_searching, .is_forming = is_forming};
    timed_leg.leg.radius_m =
        is_searching ? formation->turn_radius_m : formation_get_transit_radius_m(plan->mission);
    timed_leg.straight_mps =
        is_searching ? formation->cruise_mps : formation_get_transit_speed_mps(plan->mission);
    timed_leg.turn_mps = is_searching ? formation->turn_mps : timed_leg.straight_mps;
    if (is_forming)
        timed_leg.turn_mps = timed_leg.straight_mps =
            FORMING_SPEED_FRACTION * plan->mission->max_speed_mps;
    timed_leg.end_s = start_s + leg_get_arc_length_m(&timed_leg.leg) / timed_leg.turn_mps +
                      leg.straight_m / timed_leg.straight_mps;
    return timed_leg;
}

void formation_plan_apply_route(formation_plan_t *plan, const route_order_t *route) {
    if (route->has_custom_formation)
        formation_plan_set_offsets(plan, route->follower_offsets);

    // Times are encoded in whole seconds, so a retransmitted leg may start at a slightly different
    // time.
    while (plan->leg_count && plan->legs[plan->leg_count - 1].start_s > route->start_s - 1.5)
        plan->leg_count--;
    if (plan->leg_count)
        plan->legs[plan->leg_count - 1].end_s =
            min_double(plan->legs[plan->leg_count - 1].end_s + 1.5, route->start_s);

    leg_t leg = {.start = route->start};
    double start_s = route->start_s;
    for (uint32_t i = 0; i < route->leg_count; i++) {
        if (plan->leg_count == FORMATION_PLAN_MAX_LEGS) {
            plan->leg_count--;
            memmove(plan->legs, plan->legs + 1, plan->leg_count * sizeof *plan->legs);
        }
        leg.turn_rad = route->legs[i].turn_rad;
        leg.straight_m = route->legs[i].straight_m;
        timed_leg_t *timed_leg = &plan->legs[plan->leg_count++];
        *timed_leg = formation_plan_schedule_leg(plan, leg, start_s, route->is_searching,
                                                 route->is_forming && i == 0);
        leg.start = leg_get_end_pose(&timed_leg->leg);
        start_s = timed_leg->end_s;
    }
}

const timed_leg_t *formation_plan_find_leg(const formation_plan_t *plan, double time_s) {
    size_t leg_index = plan->leg_count;
    while (leg_index > 0 && plan->legs[leg_index - 1].end_s > time_s)
        leg_index--;
    return leg_index < plan->leg_count ? &plan->legs[leg_index] : NULL;
}

pose_t timed_leg_get_pose(const timed_leg_t *leg, double time_s) {
    double elapsed_s = time_s - leg->start_s;
    double turning_s = clamp(elapsed_s, 0, leg_get_arc_length_m(&leg->leg) / leg->turn_mps);
    return leg_get_pose(&leg->leg,
                        turning_s * leg->turn_mps + (elapsed_s - turning_s) * leg->straight_mps);
}

vec_t formation_get_slot_position(const formation_t *formation, vec_t centre, vec_t forward,
                                  uint32_t rank) {
    return vec_add(centre, vec_rotate(formation->offsets[rank],
                                      formation->rotates_rigidly ? forward : formation->axis));
}

bool formation_plan_get_station(const formation_plan_t *plan, uint32_t rank, double time_s,
                                formation_station_t *station) {
    const timed_leg_t *leg = formation_plan_find_leg(plan, time_s);
    if (!leg)
        return false;

    // In line, a vehicle passes each point of the route a fixed time after the one ahead, and
    // leaves the line only at the route's end. A leader that moves to the rear slows down at that
    // point, so in that case all leave the line at once, and use their sonars while there is still
    // space to turn.
    double delayed_s = time_s - rank * plan->mission->settings->ferry.spacing_m /
                                    formation_get_transit_speed_mps(plan->mission);
    const timed_leg_t *delayed_leg = formation_plan_find_leg(plan, delayed_s);
    if (!delayed_leg->is_searching &&
        (!leg->is_searching || plan->mission->vehicle_count > REAR_LEADER_MAX_VEHICLES)) {
        time_s = delayed_s;
        leg = delayed_leg;
    }
    pose_t pose = timed_leg_get_pose(leg, time_s);
    vec_t forward = vec_from_heading(pose.heading_rad);
    bool is_turning = time_s > leg->start_s &&
                      (time_s - leg->start_s) * leg->turn_mps < leg_get_arc_length_m(&leg->leg);
    station->position =
        leg->is_searching
            ? formation_get_slot_position(&plan->formation, pose.position, forward, rank)
            : pose.position;
    station->is_in_line = !leg->is_searching;
    station->velocity = vec_scale(forward, is_turning ? leg->turn_mps : leg->straight_mps);
    if (is_turning && plan->formation.rotates_rigidly) {
        double turn_rate = copysign(leg->turn_mps / leg->leg.radius_m, leg->leg.turn_rad);
        station->velocity =
            vec_add(station->velocity,
                    vec_rotate((vec_t){0, turn_rate}, vec_sub(station->position, pose.position)));
    }
    return true;
}

bool formation_plan_predict_leader_to_rear(const formation_plan_t *plan, double time_s,
                                           formation_station_t *station) {
    const timed_leg_t *leg = formation_plan_find_leg(plan, time_s);
    if (!leg || !leg->is_forming || leg == plan->legs || leg[-1].is_searching ||
        plan->mission->vehicle_count > REAR_LEADER_MAX_VEHICLES)
        return false;
    station->velocity =
        vec_scale(vec_from_heading(leg->leg.start.heading_rad), plan->mission->min_speed_mps);
    station->position =
        vec_add_scaled(leg->leg.start.position, station->velocity, time_s - leg->start_s);
    return true;
}

vec_t formation_plan_get_rendezvous(const formation_plan_t *plan, uint32_t rank) {
    return formation_get_slot_position(&plan->formation,
                                       box_get_centre(plan->mission->chart.search_area),
                                       plan->formation.axis, rank);
}
