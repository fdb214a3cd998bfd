#include "world/evaluation/goal.h"

static const char *const goal_kind_names[] = {"none", "near", "surround", NULL};

static const char *const reward_kind_names[] = {"progress", "paper", NULL};

const setting_t goal_keys[] = {
    KEY_CHOICE(
        "kind", goal_settings_t, kind, UNSET, goal_kind_names,
        "Condition for capturing the target; by default `near` for a mission and `none` otherwise. "
        "`surround` also requires the target to be inside the convex hull of the near vehicles."),
    KEY_INTEGER("vehicles", goal_settings_t, vehicles, "3", 1, 6,
                "Number of vehicles that must be near the target at the same time."),
    KEY_DOUBLE("radius_m", goal_settings_t, radius_m, "200", 0.1, MAX_DISTANCE_M,
               "Slant range from the target within which a vehicle counts as near."),
    KEY_DOUBLE("hold_s", goal_settings_t, hold_s, "0", 0, MAX_DURATION_S,
               "Time for which the capture condition must hold without interruption."),
    KEY_CHOICE("reward", goal_settings_t, reward, "progress", reward_kind_names,
               "Reward that a trainer receives for each decision: progress towards the assigned "
               "station, or equation 8 of the first paper."),
    KEY_DOUBLE(
        "collision_m", goal_settings_t, collision_m, "10", 0, MAX_DISTANCE_M,
        "Two vehicles collide when they are closer than this, both horizontally and in depth."),
    {0}};

bool goal_check(const settings_scope_t *scope, goal_settings_t *goal) {
    if (goal->kind < 0)
        goal->kind = GOAL(NONE);
    if (goal->kind == GOAL(SURROUND) && goal->vehicles < 3)
        return REJECT(scope, goal->vehicles,
                      "expected at least 3, to surround the target; found %lld",
                      (long long)goal->vehicles);
    goal->message = (Shoal__Goal)SHOAL__GOAL__INIT;
    goal->message.kind = (Shoal__GoalKind)goal->kind;
    goal->message.vehicles = (uint32_t)goal->vehicles;
    goal->message.radius_m = goal->radius_m;
    goal->message.hold_s = goal->hold_s;
    return true;
}
