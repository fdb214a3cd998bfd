// The leader of the tight-formation paper: it heads for each waypoint of `follow.route` in order,
// and stops after the last.
#pragma once

#include "agents/behaviour.h"

#define FORMATION_LEADER_PERIOD_S 0.5 // The longest interval between two decisions.

typedef struct {
    double north_m, east_m;
} leader_waypoint_t;

typedef LIST_OF(leader_waypoint_t) leader_waypoint_list_t;

typedef struct {
    leader_waypoint_list_t route;
    struct random_route {
        int64_t legs;
        double shortest_m, longest_m, gentlest_deg, sharpest_deg;
    } random_route;
    double speed_mps, pass_m, turn_dps;
} leader_settings_t;

typedef struct formation_leader formation_leader_t;

extern const setting_t formation_leader_keys[];

bool formation_leader_check_settings(const settings_scope_t *scope,
                                     const leader_settings_t *settings);

route_goal_t formation_leader_get_route_goal(const agent_context_t *agent,
                                             const leader_settings_t *settings);

formation_leader_t *formation_leader_new(agent_context_t *agent, const leader_settings_t *settings);
void formation_leader_decide(formation_leader_t *leader, agent_context_t *agent);
