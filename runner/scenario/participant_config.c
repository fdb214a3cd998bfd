#include "runner/scenario/participant_config.h"

#include "core/config/settings_scope.h"

#include <libgen.h>
#include <limits.h>
#include <sodium.h>
#include <stdlib.h>

const setting_t participant_config_keys[] = {
    KEY_REGISTRY("behaviour", behaviour_assignment_t, behaviour, "script", behaviours,
                 "The behaviour that each vehicle of the group runs."),
    KEY_PATH("plugin", behaviour_assignment_t, plugin, UNSET,
             "Shared library with a user controller, which replaces the agent, the behaviour or "
             "its policy. Requires `--allow-code`."),
    KEY_STRING_LIST("command", behaviour_assignment_t, command,
                    "Program and arguments of a user controller, started once for each vehicle and "
                    "run. An alternative to `plugin`; requires `--allow-code`."),
    KEY_PATH("directory", behaviour_assignment_t, directory, UNSET,
             "Working directory of `command`. Defaults to the directory that relative paths are "
             "resolved against."),
    KEY_STRING_LIST("arguments", behaviour_assignment_t, arguments,
                    "Arguments passed to the user controller in its briefing."),
    KEY_DOUBLE("policy_every_s", behaviour_assignment_t, policy_every_s, "1", 1e-4, MAX_DURATION_S,
               "Interval between the decisions of a user policy, if the behaviour has no policy of "
               "its own."),
    {0}};

// Makes `directory` absolute. It is written to the run's scenario.yaml, so that the file can be run
// again from any working directory.
static bool resolve_command_directory(const settings_scope_t *scope,
                                      behaviour_assignment_t *assignment) {
    const yaml_tree_node_t *node = yaml_tree_find_child(scope->map, "command");
    char directory[PATH_MAX];
    if (!assignment->directory) {
        // A node without a line number comes from a command-line override.
        const char *base =
            node->line ? dirname(arena_printf(scope->arena, "%s", node->origin)) : ".";
        if (realpath(base, directory))
            assignment->directory = arena_printf(scope->arena, "%s", directory);
    }
    if (!assignment->directory || *assignment->directory != '/')
        return REJECT(scope, assignment->directory, "expected a directory that exists");
    return true;
}

// Validates the user controller's keys and fills `assignment->guest`. The loader makes the path of
// every existing file absolute. An absolute path is not checked again, since a replay must work
// after a recording's plugin has been removed.
static bool configure_user_controller(const settings_scope_t *scope,
                                      behaviour_assignment_t *assignment) {
    if (assignment->plugin && assignment->command.count)
        return REJECT(scope, assignment->plugin, "expected a plugin or a command, not both");
    if (assignment->plugin && *assignment->plugin != '/')
        return REJECT(scope, assignment->plugin,
                      "expected a shared library, but there is no file `%s`", assignment->plugin);
    if (assignment->command.count && !resolve_command_directory(scope, assignment))
        return false;
    Shoal__Guest *guest = &assignment->guest;
    shoal__guest__init(guest);
    guest->plugin = (char *)(assignment->plugin ? assignment->plugin : "");
    guest->directory = (char *)(assignment->directory ? assignment->directory : "");
    guest->command = (char **)assignment->command.items;
    guest->n_command = assignment->command.count;
    guest->arguments = (char **)assignment->arguments.items;
    guest->n_arguments = assignment->arguments.count;
    guest->policy_every_s = assignment->policy_every_s;
    return true;
}

static behaviour_assignment_t *bind_assignment(settings_scope_t *scope) {
    behaviour_assignment_t *assignment =
        settings_bind(scope, participant_config_keys, sizeof *assignment);
    if (!assignment || !configure_user_controller(scope, assignment))
        return NULL;
    const behaviour_t *behaviour = behaviours[assignment->behaviour];
    assignment->settings =
        settings_bind(scope, behaviour->vehicle_keys, behaviour->vehicle_settings_size);
    if (!assignment->settings)
        return NULL;
    for (size_t i = 0; behaviours[i]; i++)
        if (!settings_check_unselected_keys(scope, behaviours[i]->vehicle_keys, "behaviour",
                                            behaviours[i]->name))
            return NULL;
    return assignment;
}

uint64_t participant_derive_seed(uint64_t seed, const char *id) {
    uint64_t key[2] = {seed, 0}, derived[2];
    crypto_generichash((unsigned char *)derived, sizeof derived, (const unsigned char *)id,
                       strlen(id), (const unsigned char *)key, sizeof key);
    return derived[0];
}

static route_goal_t get_route_goal(const participant_config_t *participants, size_t address,
                                   arena_t *arena, uint64_t seed) {
    const behaviour_assignment_t *assignment =
        participant_config_get_assignment(participants, address);
    briefing_t briefing = participants->briefings[address];
    briefing.seed = participant_derive_seed(seed, briefing.ids[address]);
    agent_context_t agent = {.arena = arena,
                             .briefing = &briefing,
                             .mac = &participants->mac->mac,
                             .settings = participants->teams[assignment->behaviour].settings,
                             .vehicle_settings = assignment->settings};
    route_goal_t route = behaviours[assignment->behaviour]->get_route_goal(&agent);
    route.accuracy = briefing.accuracy;
    return route;
}

// Implements route_source_t. `context` is the participant_config_t.
static const route_goal_t *list_routes(const void *context, arena_t *arena, uint64_t seed) {
    const participant_config_t *participants = context;
    const vehicle_list_t *vehicles = &participants->world->vehicles;
    route_goal_t *routes = NULL;
    for (size_t i = 0, first_in_group = 0; i < vehicles->count; i++) {
        if (vehicles->items[i].group != vehicles->items[first_in_group].group)
            first_in_group = i;
        if (!behaviours[participant_config_get_assignment(participants, i)->behaviour]
                 ->get_route_goal)
            continue;
        if (!routes)
            routes = ARENA_NEW(arena, route_goal_t, vehicles->count);
        if (routes[first_in_group].is_group_route) {
            routes[i] = routes[first_in_group];
            routes[i].offset = vec_sub(vehicles->items[i].start_position,
                                       vehicles->items[first_in_group].start_position);
        } else {
            routes[i] = get_route_goal(participants, i, arena, seed);
        }
    }
    return routes;
}

participant_config_t *participant_config_bind(arena_t *arena, settings_scope_t *scope,
                                              world_config_t *world) {
    size_t behaviour_count = 0;
    while (behaviours[behaviour_count])
        behaviour_count++;
    participant_config_t *participants = ARENA_NEW(arena, participant_config_t, 1);
    *participants = (participant_config_t){
        .arena = arena,
        .scope = scope,
        .world = world,
        .mac = settings_bind(scope, mac_keys, sizeof *participants->mac),
        .teams = ARENA_NEW(arena, team_t, behaviour_count),
        .assignments = ARENA_NEW(arena, behaviour_assignment_t *, world->groups.count)};
    if (!participants->mac)
        return NULL;
    for (size_t i = 0; i < behaviour_count; i++) {
        participants->teams[i].settings =
            settings_bind(scope, behaviours[i]->keys, behaviours[i]->settings_size);
        if (!participants->teams[i].settings)
            return NULL;
    }
    for (size_t i = 0; i < world->groups.count; i++) {
        participants->assignments[i] = bind_assignment(world->groups.items[i].scope);
        if (!participants->assignments[i])
            return NULL;
        const behaviour_t *behaviour = behaviours[participants->assignments[i]->behaviour];
        world->groups.items[i].is_follower = behaviour->is_follower;
        if (behaviour->needs_coordinator && world->goal.kind < 0)
            world->goal.kind = GOAL(NEAR);
    }
    world->route_source = (route_source_t){participants, list_routes};
    return participants;
}

const behaviour_assignment_t *
participant_config_get_assignment(const participant_config_t *participants, size_t address) {
    const world_config_t *world = participants->world;
    return participants->assignments[world->vehicles.items[address].group - world->groups.items];
}
