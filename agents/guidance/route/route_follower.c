#include "agents/guidance/route/route_follower.h"

#include "agents/guidance/route/beacon_sender.h"
#include "agents/guidance/route/station_keeper.h"
#include "agents/planning/mark.h"
#include "proto/conversion/chart.h"

// Multiples of the vehicle's manoeuvring distance, `manoeuvre_m`.
#define TURN_LEAD_SCALE 1.25    // the turn lead for a right angle
#define MAX_TURN_LEAD_SCALE 1.5 // the maximum turn lead
#define MAX_MISS_SCALE 0.5      // the maximum distance from a waypoint at the end of its leg

#define MAX_SPEED_FACTOR 1.3 // the maximum speed-up when behind schedule
#define DECISIONS_PER_MANOEUVRE 8
#define IDLE_PERIOD_S 5.0

struct route_follower {
    const Shoal__Itinerary *itinerary;
    steering_t steering;
    double period_s, max_miss_m;
    size_t next_index; // n_marks once the route is complete
    uint32_t lap_count;
    size_t waypoint_count, lane_count; // passed so far
    mark_t previous_mark;              // initially the launch position
    double departure_s;                // the end of the wait at `previous_mark`
    bool is_circling_next_mark;        // the leg has ended, but its mark is not yet passed
    station_keeper_t station_keeper;   // for the next mark if circling it, or else the previous
    setpoint_t setpoint;
    beacon_sender_t beacon_sender;
};

route_follower_t *route_follower_new(agent_context_t *agent) {
    const briefing_t *briefing = agent->briefing;
    const Shoal__Hull *hull = briefing->hull;
    pose_t launch = navigation_to_pose(briefing->launch);
    double manoeuvre_m = hull_get_manoeuvre_m(hull);
    route_follower_t *follower = ARENA_NEW(agent->arena, route_follower_t, 1);
    *follower = (route_follower_t){
        .itinerary = briefing->itinerary,
        .steering = {.hull = hull,
                     .navigator = &agent->navigator,
                     .chart = chart_from_message(agent->arena, briefing->chart),
                     .manoeuvre_m = manoeuvre_m},
        .period_s = ceil(2 * manoeuvre_m / hull->max_speed_mps / DECISIONS_PER_MANOEUVRE) / 2,
        .max_miss_m = MAX_MISS_SCALE * manoeuvre_m + briefing->accuracy->position_sd_m,
        .previous_mark = mark_new(MARK(CORNER), launch.position, briefing->launch->depth_m,
                                  hull_get_cruise_speed_mps(hull)),
        .setpoint = {launch.heading_rad, 0},
        .beacon_sender = beacon_sender_new(briefing)};
    return follower;
}

static bool is_route_complete(const route_follower_t *follower) {
    return follower->next_index >= follower->itinerary->n_marks;
}

static bool is_under_way(const route_follower_t *follower) {
    return !is_route_complete(follower) &&
           follower->steering.navigator->time_s >= follower->departure_s;
}

static size_t get_following_index(const route_follower_t *follower) {
    const Shoal__Itinerary *itinerary = follower->itinerary;
    bool starts_new_lap = follower->next_index + 1 == itinerary->n_marks &&
                          follower->lap_count + 1 != itinerary->laps;
    return starts_new_lap ? itinerary->lap_mark : follower->next_index + 1;
}

// Returns the distance before a corner at which to start the turn, so that it ends on the next leg.
static double compute_turn_lead_m(const route_follower_t *follower, vec_t leg) {
    const mark_t *mark = follower->itinerary->marks[follower->next_index];
    size_t following_index = get_following_index(follower);
    if (following_index == follower->itinerary->n_marks || mark->wait_s > 0)
        return 0;
    vec_t next_leg = vec_sub(mark_get_position(follower->itinerary->marks[following_index]),
                             mark_get_position(mark));
    double half_tangent = fabs(vec_cross(leg, next_leg)) /
                          (vec_length(leg) * vec_length(next_leg) + vec_dot(leg, next_leg) + 1e-9);
    return follower->steering.manoeuvre_m *
           min_double(TURN_LEAD_SCALE * half_tangent, MAX_TURN_LEAD_SCALE);
}

static bool has_reached_leg_end(const route_follower_t *follower, const mark_t *mark) {
    vec_t leg = vec_sub(mark_get_position(mark), mark_get_position(&follower->previous_mark)),
          to_mark = vec_sub(mark_get_position(mark), follower->steering.navigator->pose.position);
    if (mark->kind == MARK(WAYPOINT))
        return vec_length(to_mark) <= mark->pass_m || vec_dot(to_mark, leg) <= 0;
    return vec_dot(to_mark, leg) <= compute_turn_lead_m(follower, leg) * vec_length(leg);
}

// Returns whether the vehicle, having reached the end of its leg, is close enough to `mark`.
static bool is_mark_satisfied(const route_follower_t *follower, const mark_t *mark) {
    const steering_t *steering = &follower->steering;
    if (mark_is_spiral(mark))
        return !steering_has_depth_error(steering, mark->pass_m);
    if (mark->kind != MARK(WAYPOINT))
        return true;
    return !steering_has_depth_error(steering, DEPTH_TOLERANCE_M) &&
           vec_distance(mark_get_position(mark), steering->navigator->pose.position) <=
               max_double(mark->pass_m, follower->max_miss_m);
}

// A spiral is centred on its mark. A missed waypoint is on its circle, so the vehicle passes over
// it once in each lap.
static void start_circling(route_follower_t *follower, const mark_t *mark) {
    follower->is_circling_next_mark = true;
    follower->station_keeper =
        station_keeper_new(&follower->steering, mark_get_position(mark), true);
    if (mark->kind == MARK(WAYPOINT))
        follower->station_keeper.orbit =
            steering_choose_orbit(&follower->steering, mark_get_position(mark));
}

static void advance_mark(route_follower_t *follower, agent_context_t *agent) {
    command_builder_t *builder = &agent->builder;
    follower->previous_mark = *follower->itinerary->marks[follower->next_index];
    follower->departure_s = agent->navigator.time_s + follower->previous_mark.wait_s;
    follower->is_circling_next_mark = false;
    size_t following_index = get_following_index(follower);
    follower->lap_count += following_index <= follower->next_index;
    follower->next_index = following_index;

    // A survey's schedule separates stations by less than the diameter of a circle, so such a hold
    // circles only once it has a depth error.
    bool is_scheduled = follower->previous_mark.due_s > 0;
    follower->station_keeper =
        station_keeper_new(&follower->steering, mark_get_position(&follower->previous_mark),
                           hull_has_depth_control(follower->steering.hull) && !is_scheduled);
    if (follower->previous_mark.kind == MARK(WAYPOINT)) {
        follower->waypoint_count++;
        command_add_note(builder, "waypoint", "%zu", follower->waypoint_count);
    }
    if (follower->previous_mark.kind == MARK(LANE)) {
        follower->lane_count++;
        command_add_note(builder, "lane", "%zu", follower->lane_count);
    }
    if (is_route_complete(follower))
        command_add_note(builder, "route_end", "%s", "");
    builder->command.milestone = is_route_complete(follower) ? MILESTONE(END) : MILESTONE(WAYPOINT);
}

// Passes at most one lap of marks, since every mark of a tiny loop may count as reached at once.
// Returns false if it stopped at that limit.
static bool advance_marks(route_follower_t *follower, agent_context_t *agent) {
    for (size_t i = 0; is_under_way(follower); i++) {
        const mark_t *mark = follower->itinerary->marks[follower->next_index];
        follower->steering.depth_m = mark->depth_m;
        if (!follower->is_circling_next_mark && !has_reached_leg_end(follower, mark))
            break;
        if (!is_mark_satisfied(follower, mark)) {
            if (!follower->is_circling_next_mark)
                start_circling(follower, mark);
            break;
        }
        if (i == follower->itinerary->n_marks)
            return false;
        advance_mark(follower, agent);
    }
    return true;
}

static double compute_scheduled_speed_mps(const route_follower_t *follower,
                                          const navigator_t *navigator) {
    const mark_t *mark = follower->itinerary->marks[follower->next_index];
    vec_t leg = vec_sub(mark_get_position(mark), mark_get_position(&follower->previous_mark));
    double length_m = vec_length(leg),
           scheduled_mps = length_m / (mark->due_s - follower->previous_mark.due_s);
    double remaining_m =
        vec_dot(vec_sub(mark_get_position(mark), navigator->pose.position), leg) / length_m;
    double lag_m = remaining_m - scheduled_mps * (mark->due_s - navigator->time_s);
    return clamp(scheduled_mps + lag_m / POSITION_TIME_CONSTANT_S, 0,
                 max_double(scheduled_mps, mark->speed_mps) * MAX_SPEED_FACTOR);
}

static setpoint_t follow_leg(const route_follower_t *follower, const navigator_t *navigator) {
    const steering_t *steering = &follower->steering;
    const mark_t *mark = follower->itinerary->marks[follower->next_index];
    vec_t course =
        steering_compute_leg_course(steering, mark_get_position(&follower->previous_mark),
                                    mark_get_position(mark), mark->kind == MARK(WAYPOINT));
    if (mark->due_s <= follower->previous_mark.due_s)
        return steering_hold_water_speed(steering, course, mark->speed_mps);
    return steering_hold_ground_speed(
        steering, course, compute_scheduled_speed_mps(follower, navigator), mark->speed_mps);
}

static void publish_route(const route_follower_t *follower, agent_context_t *agent) {
    command_builder_t *builder = &agent->builder;
    belief_add_waypoint(&builder->belief, &builder->command, agent->arena,
                        mark_get_position(&follower->previous_mark));
    for (size_t i = 0; i < follower->itinerary->n_marks && i + 1 < MAX_ROUTE_POINTS; i++)
        belief_add_waypoint(&builder->belief, &builder->command, agent->arena,
                            mark_get_position(follower->itinerary->marks[i]));
}

// Returns the time of the next decision. It is earlier near a mark, since a small acceptance radius
// could be crossed between two decisions.
static double get_next_decision_s(const route_follower_t *follower, const navigator_t *navigator) {
    double now_s = navigator->time_s, next_s = get_next_multiple(now_s, follower->period_s);
    if (is_under_way(follower) && !follower->is_circling_next_mark) {
        const mark_t *mark = follower->itinerary->marks[follower->next_index];
        vec_t leg = vec_sub(mark_get_position(mark), mark_get_position(&follower->previous_mark));
        double arrival_radius_m =
            mark->kind == MARK(WAYPOINT) ? mark->pass_m : compute_turn_lead_m(follower, leg);
        double remaining_m =
            vec_distance(mark_get_position(mark), navigator->pose.position) - arrival_radius_m;
        return min_double(next_s,
                          now_s + remaining_m / (follower->setpoint.speed_mps +
                                                 vec_length(follower->steering.current) + 1e-9));
    }
    if (follower->setpoint.speed_mps == 0)
        next_s = get_next_multiple(now_s, IDLE_PERIOD_S);
    return now_s < follower->departure_s ? min_double(next_s, follower->departure_s) : next_s;
}

bool route_follower_decide(route_follower_t *follower, agent_context_t *agent) {
    const navigator_t *navigator = &agent->navigator;
    steering_t *steering = &follower->steering;
    if (!agent->observation->tick)
        publish_route(follower, agent);

    // Reporting the launch as a waypoint tells the world to wait for the report of the route's end.
    // A convoy's evaluation would take it for a turn.
    if (!agent->observation->tick && !agent->briefing->convoy)
        agent->builder.command.milestone = MILESTONE(WAYPOINT);

    // The navigator's estimate of the current starts at zero, so early values are low by a known
    // fraction.
    double convergence = 1 - maths_exp(-navigator->time_s / CURRENT_TIME_CONSTANT_S);
    steering->current = vec_scale(navigator->current, 1 / max_double(convergence, 0.15));

    bool is_on_leg = advance_marks(follower, agent) && is_under_way(follower) &&
                     !follower->is_circling_next_mark;
    follower->setpoint =
        is_on_leg ? follow_leg(follower, navigator)
                  : station_keeper_update(&follower->station_keeper, steering, follower->setpoint);
    follower->setpoint.heading_rad = steering_guard_turn(steering, follower->setpoint.heading_rad);
    command_set_heading(&agent->builder, follower->setpoint.heading_rad);
    command_set_speed(&agent->builder, follower->setpoint.speed_mps);
    command_set_depth(&agent->builder, steering->depth_m);
    command_request_wake(&agent->builder, get_next_decision_s(follower, navigator));
    if (agent->briefing->convoy) {
        beacon_sender_update(&follower->beacon_sender, agent);
        beacon_sender_broadcast(&follower->beacon_sender, agent, follower->setpoint.heading_rad,
                                follower->setpoint.speed_mps);
    }
    return !is_route_complete(follower);
}

size_t route_follower_get_passed_mark_count(const route_follower_t *follower) {
    const Shoal__Itinerary *itinerary = follower->itinerary;
    size_t passed_count =
        follower->lap_count * (itinerary->n_marks - itinerary->lap_mark) + follower->next_index;
    return is_under_way(follower) ? passed_count : passed_count - 1;
}
