#include "runner/scenario/briefing_builder.h"

#include "agents/planning/route_builder.h"
#include "runner/scenario/participant_validation.h"
#include "runner/scenario/route_simulator.h"
#include "world/sensors/sensor.h"

static navigation_t *build_launch_state(arena_t *arena, const vehicle_config_t *vehicle) {
    navigation_t launch = SHOAL__NAVIGATION__INIT;
    launch.north_m = clear_negative_zero(vehicle->start_position.north);
    launch.east_m = clear_negative_zero(vehicle->start_position.east);
    launch.depth_m = vehicle->group->start.depth_m;
    launch.heading_deg = rad_to_compass_deg(radians(vehicle->group->start.heading_deg));
    launch.speed_mps = vehicle->group->start.speed_mps;
    return arena_copy(arena, &launch, sizeof launch);
}

static briefing_t build_common_briefing(const participant_config_t *participants) {
    world_config_t *world = participants->world;
    briefing_t briefing = SHOAL__BRIEFING__INIT;
    briefing.n_ids = world->vehicles.count;
    briefing.ids = ARENA_NEW(participants->arena, char *, briefing.n_ids);
    for (size_t i = 0; i < briefing.n_ids; i++)
        briefing.ids[i] = (char *)world->vehicles.items[i].id;
    briefing.step_s = world->step_s;
    briefing.modem = &world->channel.spec;
    briefing.goal = &world->goal.message;
    return briefing;
}

static void fill_vehicle_briefing(participant_config_t *participants, size_t address) {
    const vehicle_config_t *vehicle = &participants->world->vehicles.items[address];
    const behaviour_assignment_t *assignment =
        participant_config_get_assignment(participants, address);
    const team_t *team = &participants->teams[assignment->behaviour];
    briefing_t *briefing = &participants->briefings[address];
    briefing->behaviour = (char *)behaviours[assignment->behaviour]->name;
    briefing->guest = (Shoal__Guest *)&assignment->guest;
    briefing->n_team = team->addresses.count;
    briefing->team = team->addresses.items;
    briefing->launch = build_launch_state(participants->arena, vehicle);
    briefing->team_launch = participants->briefings[briefing->team[0]].launch;
    briefing->hull = (Shoal__Hull *)&vehicle->group->hull;
    briefing->convoy = leader_follower_get_message(&participants->world->follow, address);
    if (briefing->convoy)
        briefing->convoy->leader_launch = build_launch_state(
            participants->arena, &participants->world->vehicles.items[briefing->convoy->leader]);
    for (size_t i = 0; i < sensor_count; i++)
        if (sensor_registry[i]->write_config)
            sensor_registry[i]->write_config(vehicle->group->sensor_settings[i], briefing);
}

// Sets each briefing's `settings_yaml`. A participant receives only its own settings. The
// coordinator's briefing is derived from that of the first vehicle that needs a coordinator.
static void attach_settings(participant_config_t *participants) {
    const vehicle_list_t *vehicles = &participants->world->vehicles;
    const char *mac_yaml =
        settings_to_yaml(participants->arena, participants->scope, participants->mac);
    briefing_t *coordinator = &participants->briefings[vehicles->count];
    for (size_t i = 0; i < vehicles->count; i++) {
        const vehicle_group_t *group = vehicles->items[i].group;
        const behaviour_assignment_t *assignment =
            participant_config_get_assignment(participants, i);
        briefing_t *briefing = &participants->briefings[i];
        if (i && group == vehicles->items[i - 1].group) {
            briefing->settings_yaml = briefing[-1].settings_yaml;
            continue;
        }
        char *shared_yaml =
            arena_printf(participants->arena, "%s%s", mac_yaml,
                         settings_to_yaml(participants->arena, participants->scope,
                                          participants->teams[assignment->behaviour].settings));
        briefing->settings_yaml =
            arena_printf(participants->arena, "%s%s", shared_yaml,
                         settings_to_yaml(participants->arena, group->scope, assignment->settings));
        if (behaviours[assignment->behaviour]->needs_coordinator && !coordinator->n_team) {
            *coordinator = *briefing;
            coordinator->seat = (uint32_t)vehicles->count;
            coordinator->settings_yaml = shared_yaml;
            coordinator->n_models = 0;
            coordinator->guest = NULL;
        }
    }
}

briefing_t *briefing_builder_build_all(participant_config_t *participants, model_cache_t *models) {
    size_t vehicle_count = participants->world->vehicles.count;
    briefing_t common = build_common_briefing(participants);
    participants->briefings = ARENA_NEW(participants->arena, briefing_t, vehicle_count + 1);
    for (common.seat = 0; common.seat <= vehicle_count; common.seat++)
        participants->briefings[common.seat] = common;
    for (uint32_t i = 0; i < vehicle_count; i++) {
        team_t *team =
            &participants->teams[participant_config_get_assignment(participants, i)->behaviour];
        *LIST_PUSH(participants->arena, team->addresses) = i;
    }
    for (size_t i = 0; i < vehicle_count; i++)
        fill_vehicle_briefing(participants, i);
    if (!mac_config_resolve(participants->scope, &participants->mac->mac, participants->briefings))
        return NULL;
    for (size_t i = 0; i < vehicle_count; i++)
        if (!participant_validate_vehicle(participants, i, models))
            return NULL;
    attach_settings(participants);
    return participants->briefings;
}

bool briefing_builder_plan_routes(const participant_config_t *participants, arena_t *arena,
                                  const chart_t *chart, briefing_t *briefings,
                                  const settings_scope_t *error_scope) {
    const vehicle_list_t *vehicles = &participants->world->vehicles;
    arena_t *temporary_arena = arena_new();
    planning_context_t planning = {.arena = arena,
                                   .scope = error_scope,
                                   .chart = chart,
                                   .flat_depth_m = participants->world->ocean.depth_m,
                                   .max_current_mps = participants->world->ocean.max_current_mps,
                                   .collision_m = participants->world->goal.collision_m,
                                   .temporary_arena = temporary_arena,
                                   .tracks =
                                       ARENA_NEW(temporary_arena, route_track_t, vehicles->count),
                                   .simulate_route = route_simulator_run,
                                   .simulator_context = participants->world,
                                   .briefings = briefings};
    bool is_planned = true;
    for (; is_planned && planning.seat < vehicles->count; planning.seat++) {
        const behaviour_assignment_t *assignment =
            participant_config_get_assignment(participants, planning.seat);
        if (planning.seat == planning.group_end_seat) {
            int64_t count = vehicles->items[planning.seat].group->count;
            planning.group_first_seat = planning.seat;
            planning.group_end_seat += count < 0 ? 1 : (uint32_t)count;
        }
        planning.settings = participants->teams[assignment->behaviour].settings;
        planning.vehicle_settings = assignment->settings;
        const behaviour_t *behaviour = behaviours[assignment->behaviour];
        is_planned = !behaviour->plan_route || behaviour->plan_route(&planning);
    }
    arena_destroy(&temporary_arena);
    return is_planned;
}
