// A key without a rule always applies. That includes the keys for training and recording, the
// settings of an alternative that is not selected, and whatever another agent in the same seat
// could use, such as the sonar of a scripted vehicle. tests/unit/runner/test_key_effects.c checks
// every key against these rules.
#include "runner/scenario/effect_rules.h"

#include "agents/planning/mission/mission_config.h"
#include "runner/scenario/participant_config.h"
#include "world/sensors/sensor.h"

// What the rules need to know of the fleet, computed once.
typedef struct {
    const scenario_t *scenario;
    const world_config_t *world;
    bool has_external_agents;
    bool has_user_code; // an external agent or a user controller, which may read its briefing
    bool has_mission, has_route_goal, has_follow_route_user, has_diving_surveyor;
    double max_patrol_speed_mps, max_leader_speed_mps;
} context_t;

static const context_t *get_context(const effect_query_t *query) {
    return query->context;
}

static const world_config_t *get_world(const effect_query_t *query) {
    return get_context(query)->world;
}

// Returns the value of the key at `path`, for a module that keeps its settings private.
#define GET_SETTING(query, type, path)                                                             \
    (*(const type *)settings_find_field(get_context(query)->scenario->scope, path))

// The remaining arguments are the rule's selectors and any later members.
#define RULE(key_patterns, predicate, cause_text, ...)                                             \
    { .keys = key_patterns, .applies = (predicate), .cause = cause_text, __VA_ARGS__ }

// The ocean and the objects in it.

static bool has_bathymetry(const effect_query_t *query) {
    return get_world(query)->ocean.bathymetry.file;
}

static bool has_flat_seabed(const effect_query_t *query) {
    return !has_bathymetry(query);
}

// A mission also keeps the clearance when it dives to its target.
static bool uses_seabed_clearance(const effect_query_t *query) {
    return has_bathymetry(query) || get_context(query)->has_mission;
}

static bool has_current_file(const effect_query_t *query) {
    return get_world(query)->ocean.current.file;
}

static bool has_water_properties(const effect_query_t *query) {
    return get_world(query)->ocean.has_water_properties;
}

static bool reads_temperature(const effect_query_t *query) {
    return get_world(query)->ocean.paths[QUANTITY_TEMPERATURE];
}

static bool reads_salinity(const effect_query_t *query) {
    return get_world(query)->ocean.paths[QUANTITY_SALINITY];
}

static bool reads_water_file(const effect_query_t *query) {
    const ocean_t *ocean = &get_world(query)->ocean;
    return ocean->paths[QUANTITY_TEMPERATURE] == query->value ||
           ocean->paths[QUANTITY_SALINITY] == query->value;
}

static bool has_random_obstacles(const effect_query_t *query) {
    return get_world(query)->obstacles.random.count > 0;
}

static bool has_obstacles(const effect_query_t *query) {
    return has_random_obstacles(query) || get_world(query)->obstacles.list.count > 0;
}

static bool has_noise_sources(const effect_query_t *query) {
    return get_world(query)->noise_sources.count > 0;
}

// The only key of `target` has an effect whatever it is, since it creates the target.
static bool has_target_offset(const effect_query_t *query) {
    return get_world(query)->target.placement.max_offset_m > 0 || query->map->child_count == 1;
}

static const effect_rule_t environment_rules[] = {
    RULE("ocean.depth_m", has_flat_seabed,
         "ocean.bathymetry.file gives the depth; remove one of the two", "ocean.bathymetry.file"),
    RULE("ocean.bathymetry.variable ocean.bathymetry.cell_m", has_bathymetry,
         "the seabed is flat; it needs ocean.bathymetry.file", "ocean.bathymetry.file"),
    RULE("ocean.bathymetry.clearance_m", uses_seabed_clearance,
         "the seabed is flat; it needs ocean.bathymetry.file", "ocean.bathymetry.file"),
    RULE("ocean.current.east_variable ocean.current.north_variable", has_current_file,
         "no currents are read; it needs ocean.current.file", "ocean.current.file"),
    RULE("ocean.water.file ocean.water.salinity_file", reads_water_file,
         "other keys of ocean.water replace what the file holds; remove temperature_c or "
         "salinity_psu",
         "ocean.water"),
    RULE("ocean.water.temperature_variable", reads_temperature,
         "no temperature is read; it needs ocean.water.file without temperature_c",
         "ocean.water.temperature_c"),
    RULE("ocean.water.salinity_variable", reads_salinity,
         "no salinity is read; it needs ocean.water.file or salinity_file without salinity_psu",
         "ocean.water.salinity_psu"),
    RULE("ocean.water.ph", has_water_properties,
         "absorption follows Thorp's formula; it needs ocean.water.temperature_c, salinity_psu or "
         "file",
         "ocean.water.temperature_c ocean.water.salinity_psu ocean.water.file"),
    RULE(
        "obstacles.random.across_route obstacles.random.min_radius_m obstacles.random.max_radius_m "
        "obstacles.random.gap_m",
        has_random_obstacles,
        "there are no random obstacles; it needs obstacles.random.count above 0",
        "obstacles.random.count"),
    RULE("obstacles.blocking_weight", has_obstacles,
         "there are no obstacles; it needs obstacles.list or obstacles.random.count",
         "obstacles.list obstacles.random.count"),
    RULE("noise_sources", has_noise_sources,
         "there are no noise sources; it needs noise_sources.count above 0", "noise_sources.count"),
    RULE("target.bearing_deg", has_target_offset,
         "the target's start has no offset; it needs target.max_offset_m above 0",
         "target.max_offset_m"),
    {0}};

// The channel.

static bool has_link_budget(const effect_query_t *query) {
    return get_world(query)->channel.model == CHANNEL_PHYSICAL;
}

static bool is_uncalibrated(const effect_query_t *query) {
    return !get_world(query)->channel.calibrate;
}

static bool has_fading(const effect_query_t *query) {
    return get_world(query)->channel.fading;
}

static bool has_loss_bursts(const effect_query_t *query) {
    return get_world(query)->channel.burst.bad_s > 0;
}

static bool has_ranging(const effect_query_t *query) {
    return get_world(query)->channel.ranging_sd_m >= 0;
}

static const effect_rule_t channel_rules[] = {
    RULE("ocean.wind_mps", has_link_budget,
         "a `disc` channel has no ambient noise; it needs `channel.model: physical`",
         "channel.model"),
    RULE("channel.source_level_db channel.bandwidth_khz", is_uncalibrated,
         "the link budget is calibrated to channel.range_m; it needs `channel.calibrate: false`",
         "channel.calibrate"),
    RULE("channel.rice_k", has_fading, "there is no fading; it needs `channel.fading: true`",
         "channel.fading"),
    RULE("channel.burst.good_s", has_loss_bursts,
         "there are no loss bursts; it needs channel.burst.bad_s above 0", "channel.burst.bad_s"),
    RULE("channel.ranging_max_m vehicles.N.navigation.fix_every_s", has_ranging,
         "the modem cannot measure range; it needs a channel.modem that can, or "
         "channel.ranging_sd_m of at least 0",
         "channel.modem channel.ranging_sd_m"),
    {0}};

// Goals and scores.

// An explicit `kind: none` selects an alternative. The mission and a user's agent are briefed on
// the goal, whether or not it is scored.
static bool uses_capture_goal(const effect_query_t *query) {
    const context_t *context = get_context(query);
    return yaml_tree_find_child(query->map, "kind") || context->has_mission ||
           context->has_user_code;
}

static bool has_route_goal(const effect_query_t *query) {
    return get_context(query)->has_route_goal;
}

static bool has_followers(const effect_query_t *query) {
    return get_world(query)->follow.followers.count > 0;
}

static bool has_survey_polygon(const effect_query_t *query) {
    return get_world(query)->survey.polygon.count > 0;
}

static const effect_rule_t goal_rules[] = {
    RULE("goal.vehicles goal.radius_m goal.hold_s", uses_capture_goal,
         "the goal is not to reach a target; it needs `goal.kind: near` or `surround`",
         "goal.kind vehicles.N.behaviour"),
    RULE("goal.waypoint_radius_m goal.waypoint_depth_error_m", has_route_goal,
         "there is no route to complete; it needs a vehicle with `behaviour: waypoints`",
         "vehicles.N.behaviour"),
    RULE("follow.leader follow.settle_s follow.turn_s follow.max_error_m", has_followers,
         "there is no formation to score; it needs a vehicle with `behaviour: follow`",
         "vehicles.N.behaviour"),
    RULE("survey.swath_m survey.min_coverage", has_survey_polygon,
         "there is no area to survey; it needs survey.polygon", "survey.polygon"),
    {0}};

// Vehicles and their behaviours.

static const vehicle_group_t *get_group(const effect_query_t *query) {
    return &get_world(query)->groups.items[query->index];
}

static const behaviour_assignment_t *get_assignment(const effect_query_t *query) {
    return get_context(query)->scenario->participants->assignments[query->index];
}

static bool has_controller(const effect_query_t *query) {
    return guest_has_controller(&get_assignment(query)->guest);
}

static bool runs_user_code(const effect_query_t *query) {
    return has_controller(query) || get_context(query)->has_external_agents;
}

// `shoal world --elastic` may resize a group of one.
static bool is_group(const effect_query_t *query) {
    return get_group(query)->count > 0;
}

static bool has_propulsion(const effect_query_t *query) {
    return get_group(query)->hull.actuators != ACTUATORS(NONE);
}

static bool can_see_leader(const world_config_t *world, const vehicle_group_t *group) {
    if (!world->follow.followers.count)
        return false;
    return group->count > 1 ||
           group != world->vehicles.items[world->follow.leader_message.leader].group;
}

static bool has_leader_to_see(const effect_query_t *query) {
    return can_see_leader(get_world(query), get_group(query));
}

// A learner can take any seat, and uses policy_every_s unless the behaviour has a policy.
static bool can_use_generic_policy(const effect_query_t *query) {
    return !behaviours[get_assignment(query)->behaviour]->get_policy_shape || runs_user_code(query);
}

static bool has_own_waypoints(const effect_query_t *query) {
    return settings_count_items(get_group(query)->scope, "waypoints") > 0 || runs_user_code(query);
}

static bool can_change_depth(const vehicle_group_t *group) {
    return group->hull.actuators != ACTUATORS(PERCENT);
}

static bool is_waypoint_depth_reachable(const effect_query_t *query) {
    const vehicle_group_t *group = get_group(query);
    return can_change_depth(group) || *(const double *)query->value == group->start.depth_m;
}

static bool is_survey_depth_reachable(const effect_query_t *query) {
    const world_config_t *world = get_world(query);
    bool is_launch_depth = false;
    for (size_t i = 0; i < world->groups.count; i++)
        is_launch_depth |= *(const double *)query->value == world->groups.items[i].start.depth_m;
    return get_context(query)->has_diving_surveyor || is_launch_depth;
}

static bool has_charted_hazards(const effect_query_t *query) {
    return has_obstacles(query) || has_bathymetry(query) || get_context(query)->has_user_code;
}

static bool has_hazards(const effect_query_t *query) {
    return has_charted_hazards(query) || has_noise_sources(query);
}

static bool uses_follow_route(const effect_query_t *query) {
    return get_context(query)->has_follow_route_user;
}

static bool has_random_route(const effect_query_t *query) {
    return GET_SETTING(query, int64_t, "follow.random_route.legs") > 0;
}

static bool has_patrol_reports(const effect_query_t *query) {
    return GET_SETTING(query, double, "patrol.report_every_s") > 0 ||
           get_context(query)->has_user_code;
}

static double get_script_speed_limit(const effect_query_t *query) {
    return runs_user_code(query) ? INFINITY : get_group(query)->hull.max_speed_mps;
}

static double get_patrol_speed_limit(const effect_query_t *query) {
    return get_context(query)->max_patrol_speed_mps;
}

static double get_leader_speed_limit(const effect_query_t *query) {
    return get_context(query)->max_leader_speed_mps;
}

#define SPEED_LIMIT_RULE(key_patterns, get_speed_limit)                                            \
    RULE(key_patterns, NULL, "that is the vehicle's top speed in m/s; it needs a faster model",    \
         "vehicles.N.model", .get_limit = (get_speed_limit))
#define FIXED_DEPTH_CAUSE "the vehicle cannot change depth; it needs a model that can dive"
#define HAZARD_KEYS "obstacles.list obstacles.random.count ocean.bathymetry.file"

static const effect_rule_t vehicle_rules[] = {
    RULE("vehicles.N.layout vehicles.N.spacing_m vehicles.N.diamond_deg", is_group,
         "the entry is one vehicle; it needs `count`", "vehicles.N.count"),
    RULE("vehicles.N.battery.propulsion_w", has_propulsion,
         "the vehicle has no propulsion; it needs a powered model", "vehicles.N.model"),
    RULE("vehicles.N.cameras", has_leader_to_see,
         "a camera sees only a formation's leader; it needs `behaviour: follow`",
         "vehicles.N.behaviour follow.leader"),
    RULE("vehicles.N.directory", has_controller, "the entry starts no program; it needs `command`",
         "vehicles.N.command"),
    RULE("vehicles.N.arguments", runs_user_code,
         "the entry has no user controller; it needs `command`, `plugin` or --external",
         "vehicles.N.command"),
    RULE("vehicles.N.policy_every_s", can_use_generic_policy,
         "the behaviour has a policy of its own; use that behaviour's decide_every_s",
         "vehicles.N.behaviour"),
    RULE("vehicles.N.route", has_own_waypoints,
         "the vehicle takes follow.route, with follow.speed_mps and follow.pass_m; it needs "
         "`waypoints` in the same entry",
         "vehicles.N.waypoints"),
    RULE("follow.route follow.random_route follow.speed_mps follow.pass_m follow.turn_dps",
         uses_follow_route,
         "no vehicle takes follow.route; it needs one with `behaviour: waypoints` and no waypoints "
         "of "
         "its own",
         "vehicles.N.waypoints vehicles.N.behaviour"),
    RULE("follow.random_route", has_random_route,
         "there is no random route; it needs follow.random_route.legs above 0",
         "follow.random_route.legs"),
    RULE("patrol.report_bytes", has_patrol_reports,
         "no reports are sent; it needs patrol.report_every_s above 0", "patrol.report_every_s"),
    RULE("vehicles.N.route.berth_m survey.berth_m ferry.clearance_m", has_charted_hazards,
         "the chart has nothing to avoid; it needs obstacles or ocean.bathymetry.file",
         HAZARD_KEYS),
    RULE("avoid.obstacle_m", has_hazards,
         "there is nothing to avoid; it needs obstacles, noise_sources or ocean.bathymetry.file",
         HAZARD_KEYS " noise_sources.count"),
    RULE("vehicles.N.waypoints.N.depth_m", is_waypoint_depth_reachable, FIXED_DEPTH_CAUSE,
         "vehicles.N.model"),
    RULE("survey.depth_m", is_survey_depth_reachable, FIXED_DEPTH_CAUSE, "vehicles.N.model"),
    SPEED_LIMIT_RULE("vehicles.N.script.N.speed_mps", get_script_speed_limit),
    SPEED_LIMIT_RULE("patrol.speed_mps", get_patrol_speed_limit),
    SPEED_LIMIT_RULE("follow.speed_mps", get_leader_speed_limit),
    {0}};

// Faults.

static const fault_t *get_fault(const effect_query_t *query) {
    return &get_world(query)->faults.items[query->index];
}

static bool begins_within_run(const effect_query_t *query) {
    return get_fault(query)->at_s <= get_world(query)->duration_s;
}

// Only the first stage is never entered again. An external coordinator may declare any stage.
static bool can_stage_start(const effect_query_t *query) {
    const context_t *context = get_context(query);
    int stage_index = get_fault(query)->stage_index;
    if (stage_index == NO_STAGE || context->has_external_agents)
        return true;
    return context->has_mission &&
           (stage_index > NO_STAGE + 1 || GET_SETTING(query, int, "mission.first_stage") == 0);
}

static bool has_failing_sensor(const effect_query_t *query) {
    const world_config_t *world = get_world(query);
    if (strcmp(sensor_registry[*(const int *)query->value]->name, "camera") != 0)
        return true;
    for (size_t i = 0; i < world->vehicles.count; i++) {
        const vehicle_group_t *group = world->vehicles.items[i].group;
        if (get_fault(query)->is_affected[i] && can_see_leader(world, group) &&
            settings_count_items(group->scope, "cameras") > 0)
            return true;
    }
    return false;
}

static bool leaves_other_side(const effect_query_t *query) {
    const fault_t *fault = get_fault(query);
    return strcmp(fault_kinds[fault->kind]->name, "partition") != 0 ||
           memchr(fault->is_affected, false, get_world(query)->vehicles.count);
}

static const effect_rule_t fault_rules[] = {
    RULE("faults.N.at_s", begins_within_run,
         "the run ends before the fault begins; it needs a longer duration_s", "duration_s",
         .disables_item = true),
    RULE("faults.N.stage", can_stage_start,
         "that stage never starts; it needs vehicles with `behaviour: mission`, and a "
         "mission.first_stage that leads to it",
         "mission.first_stage vehicles.N.behaviour", .disables_item = true),
    RULE("faults.N.sensor", has_failing_sensor,
         "no affected vehicle has a camera; it needs `cameras` on a follower", "vehicles.N.cameras",
         .disables_item = true),
    RULE("faults.N.vehicles", leaves_other_side,
         "every vehicle is on the same side of the partition; it needs one that is not listed",
         "vehicles.N.count", .disables_item = true),
    {0}};

static const effect_rule_t *const rule_tables[] = {environment_rules, channel_rules, goal_rules,
                                                   vehicle_rules, fault_rules};

static bool is_training_key(const effect_query_t *query) {
    const settings_scope_t *scope = get_context(query)->scenario->scope;
    static const char *const paths[] = {"follow.network.inputs", "follow.network.hidden",
                                        "follow.network.recurrent", "follow.network.heading",
                                        "capture.exploration"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (settings_find_field(scope, paths[i]) == query->value)
            return true;
    return false;
}

// Returns the rule for the top-level keys of a `behaviour` that no vehicle runs. It lists the keys
// within each group, since other modules share the groups.
static effect_rule_t make_unused_behaviour_rule(arena_t *arena, const behaviour_t *behaviour) {
    const char *keys = "";
    for (const setting_t *group = behaviour->keys; group && group->name; group++) {
        if (group->type != SETTING_GROUP)
            keys = arena_printf(arena, "%s%s ", keys, group->name);
        for (const setting_t *key = group->keys; group->type == SETTING_GROUP && key->name; key++)
            keys = arena_printf(arena, "%s%s.%s ", keys, group->name, key->name);
    }
    return (effect_rule_t)RULE(
        keys, is_training_key,
        arena_printf(arena, "it needs a vehicle with `behaviour: %s`", behaviour->name),
        "vehicles.N.behaviour");
}

static void add_group_to_context(context_t *context, const vehicle_group_t *group,
                                 const behaviour_assignment_t *assignment) {
    const behaviour_t *behaviour = behaviours[assignment->behaviour];
    bool is_user_controlled =
        guest_has_controller(&assignment->guest) || context->has_external_agents;
    double max_speed_mps = is_user_controlled ? INFINITY : group->hull.max_speed_mps;
    context->has_user_code |= is_user_controlled;
    context->has_route_goal |= behaviour->get_route_goal != NULL;
    context->has_mission |= behaviour->needs_coordinator;
    if (strcmp(behaviour->name, "patrol") == 0)
        context->max_patrol_speed_mps = max_double(context->max_patrol_speed_mps, max_speed_mps);
    if (strcmp(behaviour->name, "survey") == 0)
        context->has_diving_surveyor |= can_change_depth(group);
    if (strcmp(behaviour->name, "waypoints") == 0 &&
        (is_user_controlled || !settings_count_items(group->scope, "waypoints"))) {
        context->has_follow_route_user = true;
        context->max_leader_speed_mps = max_double(context->max_leader_speed_mps, max_speed_mps);
    }
}

ineffective_key_list_t effect_rules_drop_keys(const scenario_t *scenario,
                                              bool has_external_agents) {
    const participant_config_t *participants = scenario->participants;
    context_t context = {
        .scenario = scenario, .world = scenario->world, .has_external_agents = has_external_agents};
    for (size_t i = 0; i < context.world->groups.count; i++)
        add_group_to_context(&context, &context.world->groups.items[i],
                             participants->assignments[i]);

    // The first rule that matches a key gives its cause, so the most general rules come first.
    ineffective_key_list_t dropped_keys = {0};
    for (size_t i = 0; behaviours[i]; i++) {
        if (participants->teams[i].addresses.count)
            continue;
        effect_rule_t rule = make_unused_behaviour_rule(scenario->arena, behaviours[i]);
        settings_drop_ineffective_keys(scenario->scope, &rule, &context, &dropped_keys);
    }
    for (size_t i = 0; i < COUNT_OF(rule_tables); i++)
        for (const effect_rule_t *rule = rule_tables[i]; rule->keys; rule++)
            settings_drop_ineffective_keys(scenario->scope, rule, &context, &dropped_keys);
    return dropped_keys;
}
