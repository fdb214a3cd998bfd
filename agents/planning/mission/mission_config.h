// The mission's scenario keys, and the values that the coordinator and every vehicle derive from
// them.
#pragma once

#include "agents/network/mac/mac_config.h"

#define BUILTIN_PREDICTOR_MODEL "lstm.model"

enum {
    MISSION_MIN_VEHICLES = 3,
    MISSION_MAX_VEHICLES = 64,
    MISSION_MAX_TEAM_SIZE = 6,
    OPTIMISED_FORMATION_SIZE = 4
};

enum { FORMATION_DIAMOND, FORMATION_PSO, FORMATION_GA };
enum { PLANNER_SWEEP, PLANNER_ENTROPY };
enum { STEERING_DDPG, STEERING_GUIDANCE };
enum { PREDICTOR_LSTM, PREDICTOR_KALMAN, PREDICTOR_HOLD, PREDICTOR_ZERO };

typedef struct {
    struct general_settings {
        int first_stage;
        double succession_s, plan_ahead_s;
    } mission;
    struct transit_settings {
        double speed_share, spacing_m, clearance_m, step_m, goal_bias;
        int64_t samples, tries;
    } ferry;
    struct search_settings {
        int formation, planner;
        double side_m, forget_s, target_speed_kn, target_depth_m;
        int64_t cells;
    } search;
    struct avoid_settings {
        double vehicle_m, swerve, obstacle_m, repulsion;
    } avoid;
    struct track_settings {
        int64_t confirm_fixes;
        double standoff_m, longest_s, lost_s, agility;
    } track;
    struct capture_settings {
        int policy, predictor;
        const char *model, *predictor_model;
        int64_t team;
        double ring_m, spread_deg, settle_s, decide_every_s, exploration;
    } capture;
} mission_settings_t;

extern const setting_t mission_keys[];

// Validates `settings` and fills in the defaults that depend on `briefing`, which is that of any
// vehicle on the mission.
bool mission_settings_resolve(const settings_scope_t *scope, mission_settings_t *settings,
                              const mac_config_t *mac, const briefing_t *briefing);

// The parameters that the senders and receivers of mission messages have in common.
typedef struct {
    const briefing_t *briefing;
    const mission_settings_t *settings;
    chart_t chart;
    uint32_t vehicle_count;  // Vehicles on the mission, identified by rank from 0.
    double mac_cycle_s;      // Time between one vehicle's transmit slots.
    double max_speed_mps;    // The hull's top speed.
    double min_speed_mps;    // The lowest speed that keeps steerage and outruns a noise source.
    double target_timeout_s; // The target is lost after this long without a fix.
} mission_t;

mission_t mission_from_briefing(arena_t *arena, const briefing_t *briefing,
                                const mission_settings_t *settings, const mac_config_t *mac);
