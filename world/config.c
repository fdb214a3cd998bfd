#include "world/config.h"

#include "world/comms/propagation/acoustics.h"
#include "world/evaluation/evaluation.h"
#include "world/vehicle_groups.h"

const setting_t world_config_keys[] = {
    KEY_DOUBLE("duration_s", world_config_t, duration_s, "600", 0, MAX_DURATION_S,
               "Time limit of the run, which ends earlier if its goal is met."),
    KEY_DOUBLE("step_s", world_config_t, step_s, "0.1", 1e-4, 60,
               "Simulated duration of one tick."),
    KEY_GROUP("ocean", world_config_t, ocean, ocean_keys,
              "Geographic origin, start time, seabed, currents and water properties."),
    KEY_OPTIONAL_GROUP("area", world_config_t, area, box_keys,
                       "Bounds of the routes, the random obstacles and the data read from ocean "
                       "files. By default it reaches 25 km each way from the first vehicle's "
                       "start, and contains the other starts and the search area. With ocean files "
                       "it is centred on `ocean.origin` instead, and shrinks to fit them."),
    KEY_GROUP(
        "search_area", world_config_t, search_area, box_keys,
        "Region in which the target and the noise sources move. By default it is from 5 to 15 km "
        "north and east of the first vehicle's start, or of `ocean.origin` with ocean files."),
    KEY_GROUP("obstacles", world_config_t, obstacles, obstacle_keys,
              "Static obstacles, which are on the chart."),
    KEY_GROUP("noise_sources", world_config_t, noise_sources, noise_source_keys,
              "Moving obstacles that emit noise and are not on the chart."),
    KEY_OPTIONAL_GROUP("target", world_config_t, target, target_keys,
                       "The body that the fleet searches for and pursues."),
    KEY_GROUP("goal", world_config_t, goal, goal_keys, "Criteria for success and for a collision."),
    KEY_GROUP("follow", world_config_t, follow, leader_follower_keys,
              "Leader and scoring of a leader-follower formation."),
    KEY_GROUP("survey", world_config_t, survey, survey_goal_keys,
              "Area to survey, and the swath width."),
    KEY_GROUP("channel", world_config_t, channel, channel_keys, "The acoustic channel."),
    {.name = "vehicles",
     .type = SETTING_LIST,
     .offset = offsetof(world_config_t, groups),
     .size = sizeof(((world_config_t *)0)->groups),
     .default_value = "[{id: auv}]",
     .description = "The vehicles. Each entry is one vehicle or a group.",
     .stride = sizeof(vehicle_group_t),
     .keys = vehicle_group_keys},
    KEY_LIST("faults", world_config_t, faults, UNSET, fault_keys, "Scheduled faults."),
    {0}};

world_config_t *world_config_bind(arena_t *arena, settings_scope_t *scope,
                                  yaml_tree_node_t *document, error_info_t *error) {
    projection_t projection = {0};
    if (!ocean_project_document(arena, document, &projection, error))
        return NULL;
    world_config_t *config = settings_bind(scope, world_config_keys, sizeof *config);
    if (!config)
        return NULL;
    config->ocean.projection = projection;
    const yaml_tree_node_t *area = yaml_tree_find_child(document, "area");
    config->ocean.has_explicit_area = area && area->child_count;
    config->scope = scope;
    target_set_default_motion(&config->target, yaml_tree_find_child(document, "target"));
    config->evaluator_settings = evaluation_bind_settings(arena, scope);
    if (!config->evaluator_settings)
        return NULL;
    config->requirements = requirements_bind(arena, scope, document);
    if (!config->requirements)
        return NULL;
    for (size_t i = 0; i < config->groups.count; i++)
        if (!vehicle_group_bind(arena, &config->groups.items[i],
                                settings_get_item_scope(scope, &config->groups, i)))
            return NULL;
    for (size_t i = 0; i < config->faults.count; i++)
        if (!fault_bind(&config->faults.items[i],
                        settings_get_item_scope(scope, &config->faults, i)))
            return NULL;
    return config;
}

// Limits memory use, since each fault stores one flag per vehicle.
enum { MAX_FAULT_FLAGS = 100000000 };

static bool check_faults(arena_t *arena, world_config_t *config) {
    size_t max_fault_count = MAX_FAULT_FLAGS / config->vehicles.count;
    if (config->faults.count > max_fault_count)
        return REJECT(config->scope, config->faults,
                      "expected at most %zu faults for %zu vehicles, found %zu", max_fault_count,
                      config->vehicles.count, config->faults.count);
    for (size_t i = 0; i < config->faults.count; i++)
        if (!fault_check(arena, &config->faults.items[i], &config->vehicles))
            return false;
    return true;
}

// The default rectangles move with the scene, unless ocean files fix it to the origin.
static void resolve_areas(arena_t *arena, world_config_t *config) {
    LIST_OF(vec_t) starts = {0};
    for (size_t i = 0; i < config->groups.count; i++) {
        const struct start_settings *start = &config->groups.items[i].start;
        *LIST_PUSH(arena, starts) = (vec_t){start->north_m, start->east_m};
    }
    const ocean_t *ocean = &config->ocean;
    bool has_files = ocean->bathymetry.file || ocean->current.file || ocean->water.file;
    vec_t anchor = has_files || !starts.count ? (vec_t){0, 0} : starts.items[0];
    const placement_settings_t *target = &config->target.placement;
    if (!isnan(target->north_m) && !isnan(target->east_m))
        *LIST_PUSH(arena, starts) = (vec_t){target->north_m, target->east_m};
    area_apply_defaults(&config->area, &config->search_area, anchor, starts.items, starts.count);
}

static bool load_ocean(arena_t *arena, world_config_t *config) {
    resolve_areas(arena, config);
    box_t area = box_from_settings(&config->area);
    if (!area_check(config->scope, &config->area) ||
        !area_check(config->scope, &config->search_area) ||
        !ocean_load(arena, config->scope, &config->ocean, &area, config->duration_s))
        return false;
    config->area = (box_settings_t){area.min.north, area.max.north, area.min.east, area.max.east};
    return true;
}

// With water properties, the default speed of sound is the one at the first vehicle's start.
static void resolve_modem(world_config_t *config) {
    ocean_t *ocean = &config->ocean;
    if (ocean->has_water_properties) {
        const vehicle_config_t *first_vehicle = config->vehicles.items;
        double depth_m = first_vehicle->group->start.depth_m;
        water_sample_t water = ocean_sample(ocean, first_vehicle->start_position, depth_m, 0, true);
        settings_apply_default(
            &ocean->sound_speed_mps,
            acoustics_compute_sound_speed_mps(water.temperature_c, water.salinity_psu, depth_m));
    }
    settings_apply_default(&ocean->sound_speed_mps, 1500);
    modem_resolve_settings(&config->channel, ocean->sound_speed_mps, ocean->wind_mps);
    if (ocean->has_water_properties)
        modem_use_water_properties(&config->channel, ocean_get_min_absorption_db_per_km(
                                                         ocean, config->channel.frequency_khz));
}

obstacle_generator_t world_config_make_obstacle_generator(const world_config_t *config) {
    return (obstacle_generator_t){.scope = config->scope,
                                  .settings = &config->obstacles,
                                  .vehicles = &config->vehicles,
                                  .target = &config->target};
}

static bool check_objects(const world_config_t *config) {
    obstacle_generator_t generator = world_config_make_obstacle_generator(config);
    return obstacle_generator_check(&generator) && target_check(config->scope, &config->target) &&
           obstacle_generator_check_target_start(&generator);
}

static bool check_goals(arena_t *arena, world_config_t *config) {
    const settings_scope_t *scope = config->scope;
    goal_settings_t *goal = &config->goal;
    bool requires_capture = goal->kind > GOAL(NONE);
    if (requires_capture && config->target.motion == MOTION_NONE)
        return REJECT(scope, config->target, "expected a target, since the goal is to reach one");
    if (requires_capture && (size_t)goal->vehicles > config->vehicles.count)
        return REJECT(scope, config->groups,
                      "expected at least %lld vehicles, as the goal needs; found %zu",
                      (long long)goal->vehicles, config->vehicles.count);
    return goal_check(scope, goal) &&
           leader_follower_check(arena, scope, &config->follow, &config->vehicles,
                                 goal->collision_m) &&
           survey_goal_check(arena, scope, &config->survey, &goal->message);
}

bool world_config_check(arena_t *arena, world_config_t *config) {
    if (!load_ocean(arena, config) || !vehicle_groups_expand(arena, config))
        return false;
    resolve_modem(config);
    return check_objects(config) && check_goals(arena, config) && check_faults(arena, config);
}

bool world_config_set_stages(world_config_t *config, stage_list_t stages) {
    config->stages = stages;
    for (size_t i = 0; i < config->faults.count; i++)
        if (!fault_resolve_stage(&config->faults.items[i], &stages))
            return false;
    return true;
}
