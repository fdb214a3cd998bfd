// The world's part of a scenario. Each module declares its own keys, and this file combines them.
#pragma once

#include "proto/route_goal.h"
#include "proto/stage_list.h"
#include "world/comms/modem.h"
#include "world/environment/ocean.h"
#include "world/evaluation/goal.h"
#include "world/evaluation/leader_follower.h"
#include "world/evaluation/requirements.h"
#include "world/evaluation/survey_goal.h"
#include "world/faults/fault.h"
#include "world/objects/area.h"
#include "world/objects/object_config.h"
#include "world/objects/obstacle_generator.h"
#include "world/vehicle_config.h"

// Supplies the routes of the vehicles' behaviours, which the world does not know.
typedef struct {
    const void *context;
    // Returns the routes for `seed`, indexed by address, or NULL if no vehicle has one.
    const route_goal_t *(*list_routes)(const void *context, arena_t *arena, uint64_t seed);
} route_source_t;

typedef struct world_config {
    double duration_s, step_s;
    ocean_t ocean;
    box_settings_t area, search_area;
    obstacle_settings_t obstacles;
    noise_source_settings_t noise_sources;
    target_settings_t target;
    goal_settings_t goal;
    leader_follower_settings_t follow;
    survey_goal_settings_t survey;
    channel_settings_t channel;
    LIST_OF(vehicle_group_t) groups;
    LIST_OF(fault_t) faults;
    void **evaluator_settings; // Indexed as evaluator_registry.
    const requirements_t *requirements;

    // Derived by world_config_check.
    vehicle_list_t vehicles;
    const settings_scope_t *scope; // For reporting errors that depend on the seed.

    stage_list_t stages;         // Set by world_config_set_stages.
    route_source_t route_source; // Set by the scenario; zeroed if there are no routes.
} world_config_t;

extern const setting_t world_config_keys[];

// Binds the world's keys, including those of evaluators, sensors and faults. Returns NULL on an
// invalid value. It first projects every latitude and longitude in `document` to metres, so call it
// before binding any other table that has a position.
world_config_t *world_config_bind(arena_t *arena, settings_scope_t *scope,
                                  yaml_tree_node_t *document, error_info_t *error);

// Fills in the defaults that depend on other keys, and rejects inconsistent settings.
bool world_config_check(arena_t *arena, world_config_t *config);

obstacle_generator_t world_config_make_obstacle_generator(const world_config_t *config);

// Sets the scenario's stages, and resolves each fault's `stage` key against them. Call it before
// creating a world. Returns false if a fault names an unknown stage.
bool world_config_set_stages(world_config_t *config, stage_list_t stages);
