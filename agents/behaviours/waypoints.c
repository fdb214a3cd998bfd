// The `waypoints` behaviour: follows a list of waypoints, routed around charted obstacles. A
// vehicle without its own list follows `follow.route`, as the leader in the tight-formation paper
// does.
#include "agents/behaviours/control_period.h"
#include "agents/guidance/route/formation_leader.h"
#include "agents/guidance/route/route_follower.h"
#include "agents/planning/clearance.h"
#include "agents/planning/hull.h"
#include "agents/planning/waypoint_planner.h"

typedef struct {
    leader_settings_t follow;
} waypoints_config_t;

typedef waypoint_plan_settings_t vehicle_settings_t;

typedef struct {
    route_follower_t *route_follower;
    formation_leader_t *leader; // used if `route_follower` is NULL
} waypoints_state_t;

static const setting_t waypoint_keys[] = {
    KEY_DOUBLE("north_m", waypoint_settings_t, north_m, REQUIRED, -MAX_DISTANCE_M, MAX_DISTANCE_M,
               "North coordinate of the waypoint."),
    KEY_DOUBLE("east_m", waypoint_settings_t, east_m, REQUIRED, -MAX_DISTANCE_M, MAX_DISTANCE_M,
               "East coordinate of the waypoint."),
    KEY_DOUBLE("depth_m", waypoint_settings_t, depth_m, UNSET, 0, 12000,
               "Depth on the leg to this waypoint, and on later legs until another is given; "
               "initially the launch depth."),
    KEY_DOUBLE("speed_mps", waypoint_settings_t, speed_mps, UNSET, 0.01, 50,
               "Speed through the water on the leg to this waypoint, and on later legs until "
               "another is given; initially route.speed_mps."),
    KEY_DOUBLE("wait_s", waypoint_settings_t, wait_s, UNSET, 0, MAX_DURATION_S,
               "Time to keep station at the waypoint."),
    {0}};

static const setting_t route_keys[] = {
    KEY_DOUBLE("speed_mps", struct route_settings, speed_mps, UNSET, 0.01, 50,
               "Speed through the water; by default 60% of the maximum speed."),
    KEY_DOUBLE("pass_m", struct route_settings, pass_m, "3", 0.01, MAX_DISTANCE_M,
               "Horizontal acceptance radius of a waypoint. At the end of its leg, half a turn "
               "radius is also accepted. The depth error must be at most 2 m."),
    KEY_DOUBLE("berth_m", struct route_settings, berth_m, UNSET, 0, 1e5,
               "Clearance from obstacles and shallows; by default four turn radii."),
    KEY_INTEGER("laps", struct route_settings, laps, "1", 0, 1e9,
                "Number of laps of the waypoints; 0 repeats them until the run ends."),
    {0}};

static const setting_t behaviour_keys[] = {
    KEY_GROUP("follow", waypoints_config_t, follow, formation_leader_keys,
              "Route for vehicles with `behaviour: waypoints` and no waypoints of their own."),
    {0}};

static const setting_t vehicle_keys[] = {
    KEY_LIST("waypoints", vehicle_settings_t, waypoints, UNSET, waypoint_keys,
             "Waypoints of `behaviour: waypoints`. In a group they are the first vehicle's, and "
             "the others keep their launch offsets from it."),
    KEY_GROUP("route", vehicle_settings_t, route, route_keys,
              "Settings for following the vehicle's waypoints."),
    {0}};

static bool check_settings(const settings_scope_t *scope, const agent_context_t *agent) {
    const briefing_t *briefing = agent->briefing;
    const leader_settings_t *follow = &((const waypoints_config_t *)agent->settings)->follow;
    vehicle_settings_t *vehicle_settings = agent->vehicle_settings;
    if (briefing->hull->actuators == ACTUATORS(NONE))
        return REJECT(scope, vehicle_settings->waypoints,
                      "expected a model that can steer, found a %s", briefing->hull->model);
    if (!vehicle_settings->waypoints.count) {
        if (!follow->route.count && !follow->random_route.legs)
            return REJECT(scope, vehicle_settings->waypoints,
                          "expected at least one waypoint for %s", briefing->ids[briefing->seat]);
        return control_period_check(scope, agent, &(double){FORMATION_LEADER_PERIOD_S},
                                    "that of a formation's leader") &&
               formation_leader_check_settings(scope, follow);
    }
    if (vehicle_settings->waypoints.count == 1 && vehicle_settings->route.laps != 1)
        return REJECT(scope, vehicle_settings->route.laps,
                      "expected 1, since laps need at least two waypoints; found %lld",
                      (long long)vehicle_settings->route.laps);
    settings_apply_default(&vehicle_settings->route.speed_mps,
                           hull_get_cruise_speed_mps(briefing->hull));
    settings_apply_default(&vehicle_settings->route.berth_m,
                           hull_get_default_clearance_m(briefing->hull));
    for (size_t i = 0; i < vehicle_settings->waypoints.count; i++)
        if (!itinerary_check_speed(scope, briefing,
                                   &vehicle_settings->waypoints.items[i].speed_mps))
            return false;
    return itinerary_check_speed(scope, briefing, &vehicle_settings->route.speed_mps);
}

// The leader steers straight for each waypoint, so its route is verified but never re-planned.
static bool verify_leader_route(const planning_context_t *planning) {
    const leader_settings_t *follow = &((const waypoints_config_t *)planning->settings)->follow;
    const briefing_t *briefing = &planning->briefings[planning->seat];
    if (!chart_has_hazards(planning->chart) || guest_has_controller(briefing->guest))
        return true;

    // A formation ends the run at its last waypoint. A vehicle without followers drifts from there.
    double end_s = briefing->convoy ? 0 : INFINITY;
    route_violation_t violation;
    if (planning->simulate_route(planning, planning->seat, NULL, end_s, &violation, NULL, NULL))
        return true;
    const char *cause = itinerary_describe_violation(planning, planning->seat, &violation);
    if (follow->random_route.legs)
        return REJECT(planning->scope, follow->random_route,
                      "expected a route that is clear of the chart, but with this seed %s", cause);
    return REJECT(planning->scope, follow->route,
                  "expected a route that is clear of the chart, but %s", cause);
}

static bool plan_route(const planning_context_t *planning) {
    const vehicle_settings_t *vehicle_settings = planning->vehicle_settings;
    return vehicle_settings->waypoints.count ? waypoint_plan_route(planning, vehicle_settings)
                                             : verify_leader_route(planning);
}

static route_goal_t get_route_goal(const agent_context_t *agent) {
    const vehicle_settings_t *settings = agent->vehicle_settings;
    if (!settings->waypoints.count)
        return formation_leader_get_route_goal(
            agent, &((const waypoints_config_t *)agent->settings)->follow);
    route_goal_t route = {.lap_count = settings->route.laps,
                          .pass_m = settings->route.pass_m,
                          .is_group_route = true};
    for (size_t i = 0; i < settings->waypoints.count; i++) {
        const waypoint_settings_t *waypoint = &settings->waypoints.items[i];
        *LIST_PUSH(agent->arena, route.waypoints) =
            (route_goal_waypoint_t){{waypoint->north_m, waypoint->east_m},
                                    waypoint->depth_m,
                                    isnan(waypoint->wait_s) ? 0 : waypoint->wait_s};
    }
    return route;
}

static void *create_state(agent_context_t *agent) {
    waypoints_state_t *state = ARENA_NEW(agent->arena, waypoints_state_t, 1);
    if (agent->briefing->itinerary)
        state->route_follower = route_follower_new(agent);
    else
        state->leader =
            formation_leader_new(agent, &((const waypoints_config_t *)agent->settings)->follow);
    return state;
}

static void waypoints_decide(void *context, agent_context_t *agent) {
    waypoints_state_t *state = context;
    if (state->route_follower)
        route_follower_decide(state->route_follower, agent);
    else
        formation_leader_decide(state->leader, agent);
}

const behaviour_t waypoints_behaviour = {.name = "waypoints",
                                         .keys = behaviour_keys,
                                         .vehicle_keys = vehicle_keys,
                                         .settings_size = sizeof(waypoints_config_t),
                                         .vehicle_settings_size = sizeof(vehicle_settings_t),
                                         .check_settings = check_settings,
                                         .plan_route = plan_route,
                                         .get_route_goal = get_route_goal,
                                         .create = create_state,
                                         .decide = waypoints_decide};
