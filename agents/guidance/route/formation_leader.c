#include "agents/guidance/route/formation_leader.h"

#include "agents/guidance/route/beacon_sender.h"
#include "core/rng.h"

#define MIN_CURRENT_MPS 0.05

struct formation_leader {
    const leader_settings_t *settings;
    leader_waypoint_list_t route;
    size_t next_index;
    vec_t previous_waypoint; // initially the launch position
    beacon_sender_t beacon_sender;
};

static const setting_t waypoint_keys[] = {
    KEY_DOUBLE("north_m", leader_waypoint_t, north_m, REQUIRED, -MAX_DISTANCE_M, MAX_DISTANCE_M,
               "North coordinate of the waypoint."),
    KEY_DOUBLE("east_m", leader_waypoint_t, east_m, REQUIRED, -MAX_DISTANCE_M, MAX_DISTANCE_M,
               "East coordinate of the waypoint."),
    {0}};

static const setting_t random_route_keys[] = {
    KEY_INTEGER("legs", struct random_route, legs, "0", 0, 10000,
                "Number of legs of a random route, drawn from the seed, that replaces `route`; 0 "
                "disables it. The first leg follows the launch heading."),
    KEY_DOUBLE("shortest_m", struct random_route, shortest_m, "35", 1, MAX_DISTANCE_M,
               "Minimum leg length; lengths are uniformly distributed."),
    KEY_DOUBLE("longest_m", struct random_route, longest_m, "70", 1, MAX_DISTANCE_M,
               "Maximum leg length; lengths are uniformly distributed."),
    KEY_DOUBLE("gentlest_deg", struct random_route, gentlest_deg, "30", 0, 180,
               "Minimum turn between legs; turns are uniformly distributed, to either side."),
    KEY_DOUBLE("sharpest_deg", struct random_route, sharpest_deg, "130", 0, 180,
               "Maximum turn between legs; turns are uniformly distributed, to either side."),
    {0}};

const setting_t formation_leader_keys[] = {
    KEY_LIST(
        "route", leader_settings_t, route, UNSET, waypoint_keys,
        "The leader's waypoints, which the followers do not receive. The run ends at the last."),
    KEY_GROUP("random_route", leader_settings_t, random_route, random_route_keys,
              "A random route for the leader, drawn from the seed."),
    KEY_DOUBLE("speed_mps", leader_settings_t, speed_mps, "1", 0.01, 10,
               "The leader's speed through the water."),
    KEY_DOUBLE("pass_m", leader_settings_t, pass_m, "3", 0.01, MAX_DISTANCE_M,
               "Acceptance radius of the leader's waypoints. A waypoint is also passed once the "
               "leader is beyond the end of its leg."),
    KEY_DOUBLE("turn_dps", leader_settings_t, turn_dps, UNSET, 0.01, 360,
               "Maximum rate of change of the leader's heading setpoint; by default unlimited."),
    {0}};

bool formation_leader_check_settings(const settings_scope_t *scope,
                                     const leader_settings_t *settings) {
    const struct random_route *random_route = &settings->random_route;
    if (random_route->longest_m < random_route->shortest_m)
        return REJECT(scope, random_route->longest_m, "expected at least shortest_m, %g; found %g",
                      random_route->shortest_m, random_route->longest_m);
    if (random_route->sharpest_deg < random_route->gentlest_deg)
        return REJECT(scope, random_route->sharpest_deg,
                      "expected at least gentlest_deg, %g; found %g", random_route->gentlest_deg,
                      random_route->sharpest_deg);
    return true;
}

static leader_waypoint_list_t generate_random_route(const agent_context_t *agent,
                                                    const struct random_route *random_route) {
    leader_waypoint_list_t route = {0};
    rng_t rng = rng_create_stream(agent->briefing->seed, "route", "");
    pose_t pose = navigation_to_pose(agent->briefing->launch);
    for (int64_t i = 0; i < random_route->legs; i++) {
        pose.position = vec_add_scaled(
            pose.position, vec_from_heading(pose.heading_rad),
            rng_uniform_range(&rng, random_route->shortest_m, random_route->longest_m));
        *LIST_PUSH(agent->arena, route) =
            (leader_waypoint_t){pose.position.north, pose.position.east};
        double turn_rad = radians(
            rng_uniform_range(&rng, random_route->gentlest_deg, random_route->sharpest_deg));
        pose.heading_rad += rng_bernoulli(&rng, 0.5) ? turn_rad : -turn_rad;
    }
    return route;
}

static leader_waypoint_list_t select_route(const agent_context_t *agent,
                                           const leader_settings_t *settings) {
    return settings->random_route.legs ? generate_random_route(agent, &settings->random_route)
                                       : settings->route;
}

route_goal_t formation_leader_get_route_goal(const agent_context_t *agent,
                                             const leader_settings_t *settings) {
    leader_waypoint_list_t route = select_route(agent, settings);
    route_goal_t goal = {.lap_count = 1, .pass_m = settings->pass_m};
    for (size_t i = 0; i < route.count; i++)
        *LIST_PUSH(agent->arena, goal.waypoints) =
            (route_goal_waypoint_t){{route.items[i].north_m, route.items[i].east_m}, NAN, 0};
    return goal;
}

formation_leader_t *formation_leader_new(agent_context_t *agent,
                                         const leader_settings_t *settings) {
    formation_leader_t *leader = ARENA_NEW(agent->arena, formation_leader_t, 1);
    *leader = (formation_leader_t){.settings = settings,
                                   .route = select_route(agent, settings),
                                   .previous_waypoint =
                                       navigation_to_pose(agent->briefing->launch).position,
                                   .beacon_sender = beacon_sender_new(agent->briefing)};
    return leader;
}

static vec_t get_waypoint(const formation_leader_t *leader, size_t index) {
    const leader_waypoint_t *waypoint = &leader->route.items[index];
    return (vec_t){waypoint->north_m, waypoint->east_m};
}

static void advance_waypoints(formation_leader_t *leader, agent_context_t *agent, double pass_m) {
    while (leader->next_index < leader->route.count) {
        vec_t waypoint = get_waypoint(leader, leader->next_index);
        vec_t to_waypoint = vec_sub(waypoint, agent->navigator.pose.position);
        if (vec_length(to_waypoint) > pass_m &&
            vec_dot(to_waypoint, vec_sub(waypoint, leader->previous_waypoint)) > 0)
            return;
        leader->previous_waypoint = waypoint;
        leader->next_index++;
        command_add_note(&agent->builder, "waypoint", "%zu", leader->next_index);
        agent->builder.command.milestone =
            leader->next_index < leader->route.count ? MILESTONE(WAYPOINT) : MILESTONE(END);
    }
}

// Returns the heading for the waypoint, compensated for the current once its estimate is
// significant. Pointing straight at the waypoint would curve the track and sharpen the next turn.
static double compute_heading_rad(const formation_leader_t *leader, vec_t to_waypoint,
                                  double speed_mps) {
    const kalman_t *drift_filter = &leader->beacon_sender.drift_filter;
    if (vec_length(drift_filter->velocity) <
        MIN_CURRENT_MPS + 5 * sqrt(drift_filter->velocity_variance))
        return vec_bearing(to_waypoint);
    double cross_current_mps =
        vec_cross(to_waypoint, drift_filter->velocity) / vec_length(to_waypoint);
    return vec_bearing(to_waypoint) - maths_asin(clamp(cross_current_mps / speed_mps, -1, 1));
}

static void publish_route(const formation_leader_t *leader, agent_context_t *agent) {
    command_builder_t *builder = &agent->builder;
    belief_add_waypoint(&builder->belief, &builder->command, agent->arena,
                        leader->previous_waypoint);
    for (size_t i = 0; i < leader->route.count && i + 1 < MAX_ROUTE_POINTS; i++)
        belief_add_waypoint(&builder->belief, &builder->command, agent->arena,
                            get_waypoint(leader, i));
}

void formation_leader_decide(formation_leader_t *leader, agent_context_t *agent) {
    const leader_settings_t *settings = leader->settings;
    const beacon_t *beacon = &leader->beacon_sender.beacon;
    double now_s = agent->navigator.time_s, elapsed_s = now_s - beacon->time_s;
    if (!agent->observation->tick)
        publish_route(leader, agent);
    beacon_sender_update(&leader->beacon_sender, agent);
    advance_waypoints(leader, agent, settings->pass_m);

    double course_rad = beacon->motion.course_rad, speed_mps = 0;
    if (leader->next_index < leader->route.count) {
        vec_t to_waypoint =
            vec_sub(get_waypoint(leader, leader->next_index), beacon->motion.position);
        double max_turn_rad =
            isnan(settings->turn_dps) ? PI : radians(settings->turn_dps) * elapsed_s;
        speed_mps = settings->speed_mps;
        course_rad +=
            clamp(wrap_rad(compute_heading_rad(leader, to_waypoint, speed_mps) - course_rad),
                  -max_turn_rad, max_turn_rad);
        double max_ground_speed_mps = speed_mps + vec_length(beacon->current);
        command_request_wake(&agent->builder, now_s + (vec_length(to_waypoint) - settings->pass_m) /
                                                          max_ground_speed_mps);
    }
    command_set_heading(&agent->builder, course_rad);
    command_set_speed(&agent->builder, speed_mps);
    command_set_depth(&agent->builder, agent->briefing->launch->depth_m);
    command_request_wake(&agent->builder, get_next_multiple(now_s, FORMATION_LEADER_PERIOD_S));
    beacon_sender_broadcast(&leader->beacon_sender, agent, course_rad, speed_mps);
}
