// The behaviour interface, and the on-board services that a behaviour uses. A behaviour is one file
// in behaviours/ and one entry in behaviours/registry.c.
#pragma once

#include "agents/controller_host/processed_observation.h"
#include "agents/controller_host/user_controller.h"
#include "agents/message_classes.h"
#include "agents/policies/policy_io.h"
#include "proto/route_goal.h"
#include "proto/storage/model_file.h"

enum { MAX_MODELS = 4 };

struct planning_context;

// The target as the scenario describes it, which a behaviour's defaults may depend on.
typedef struct {
    const char *motion; // the value of `target.motion`
    double speed_kn;
} target_description_t;

typedef struct {
    arena_t *arena;
    const briefing_t *briefing;
    const mac_config_t *mac;
    void *settings;         // the behaviour's top-level keys
    void *vehicle_settings; // the behaviour's keys within the vehicle's entry
    const target_description_t *target_description; // set only for `check_settings`, at load
    string_list_t *notices; // likewise; receives a message for each value that is migrated

    // The agent updates these before each decision.
    const observation_t *observation;
    navigator_t navigator;
    network_t *network;
    command_builder_t builder;
    policy_io_t policy_io;
    bool is_user_controlled;           // a user controller replaces `decide`
    processed_observation_t processed; // for a user controller or a learner
} agent_context_t;

typedef struct {
    const char *name; // the value of `vehicles.N.behaviour`
    const setting_t *keys, *vehicle_keys;
    size_t settings_size, vehicle_settings_size;
    // If set, the behaviour needs the coordinator, a goal, and a team of one vehicle model whose
    // size is within [min_team_size, max_team_size].
    bool needs_coordinator;
    size_t min_team_size, max_team_size;
    bool is_follower; // keeps a formation station, and is evaluated on it
    // Validates the settings at load, once per vehicle. Only `arena`, `briefing`, `mac` and the
    // settings of `agent` are set. May be NULL.
    bool (*check_settings)(const settings_scope_t *scope, const agent_context_t *agent);
    // Called at load, if the scenario has a target, with the fleet's start depth and the greatest
    // depth at which a vehicle clears the seabed. The target's own depth is ground truth, and is
    // withheld. May be NULL.
    bool (*resolve_target_depth)(const settings_scope_t *scope, void *settings,
                                 double fleet_depth_m, double max_depth_m);
    // Fills `requirements` with the model files that the settings need, and returns their count.
    // Called after `check_settings`. May be NULL.
    size_t (*list_models)(const agent_context_t *agent,
                          model_requirement_t requirements[MAX_MODELS]);
    // Called per vehicle once the episode's chart is generated, and may add to the briefings. May
    // be NULL.
    bool (*plan_route)(const struct planning_context *planning);
    // Returns the route that the world evaluates. Called per vehicle and episode, with the members
    // of `agent` that `check_settings` has, and the briefing's seed. May be NULL.
    route_goal_t (*get_route_goal)(const agent_context_t *agent);
    // Returns the `state` that the other hooks receive, allocated in `agent->arena`.
    void *(*create)(agent_context_t *agent);
    // Writes the controls of one decision to `agent->builder`.
    void (*decide)(void *state, agent_context_t *agent);

    // These hooks may be NULL. `sense` runs before `decide` and `publish` after it. Both still run
    // when a user controller replaces `decide`; `write_observation` then adds the results of
    // `sense` to `agent->processed`.
    void (*sense)(void *state, agent_context_t *agent);
    void (*publish)(void *state, agent_context_t *agent);
    void (*write_observation)(void *state, agent_context_t *agent);
    // Returns the shape of `agent->policy_io`. NULL if the behaviour has no policy.
    policy_shape_t (*get_policy_shape)(const agent_context_t *agent);
    // Gives the class by which the network layer relays and acknowledges a received message. NULL
    // selects message_get_builtin_class.
    message_policy_t *get_message_class;
} behaviour_t;

extern const behaviour_t *const behaviours[]; // ends with NULL

// Replaces a behaviour that has no policy when a learner or a user's policy controls the vehicle.
extern const behaviour_t generic_policy_behaviour;

// Returns the registered behaviour called `name`, or NULL.
const behaviour_t *behaviour_find(const char *name);
