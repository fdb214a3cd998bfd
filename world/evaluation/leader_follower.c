#include "world/evaluation/leader_follower.h"

const setting_t leader_follower_keys[] = {
    KEY_STRING("leader", leader_follower_settings_t, leader, UNSET,
               "Id of the formation's leader; by default the first vehicle that does not follow."),
    KEY_DOUBLE("settle_s", leader_follower_settings_t, settle_s, "30", 0, MAX_DURATION_S,
               "Settling time, before which formation errors are not scored."),
    KEY_DOUBLE("turn_s", leader_follower_settings_t, turn_s, "30", 0, MAX_DURATION_S,
               "Time after each of the leader's waypoints that is scored as a turn. The rest is "
               "scored as straight."),
    KEY_DOUBLE("max_error_m", leader_follower_settings_t, max_error_m, "20", 0.01, MAX_DISTANCE_M,
               "Range error that has the same weight in the formation's fitness as a bearing error "
               "of 180 degrees."),
    {0}};

static bool select_leader(const settings_scope_t *scope, leader_follower_settings_t *settings,
                          const vehicle_list_t *vehicles) {
    const vehicle_group_t *follower_group = vehicles->items[settings->followers.items[0]].group;
    for (size_t i = 0; i < vehicles->count && !settings->leader; i++)
        if (!vehicles->items[i].group->is_follower)
            settings->leader = vehicles->items[i].id;
    if (!settings->leader)
        return REJECT(scope, *follower_group,
                      "expected a vehicle to follow, such as one with `behaviour: waypoints`");
    int64_t address = vehicle_list_find_address(vehicles, settings->leader);
    if (address < 0 || vehicles->items[address].group->is_follower)
        return REJECT(scope, settings->leader,
                      "expected the id of a vehicle that does not follow, found `%s`",
                      settings->leader);
    settings->leader_message = (Shoal__Convoy)SHOAL__CONVOY__INIT;
    settings->leader_message.leader = (uint32_t)address;
    return true;
}

// Returns the desired offset of `leader` from `vehicle`, ahead and to starboard. `first` is the
// first vehicle of the same group.
static vec_t compute_station(const vehicle_config_t *vehicle, const vehicle_config_t *first,
                             const vehicle_config_t *leader) {
    struct station_settings station = vehicle->group->station;
    vec_t forward = vec_from_heading(radians(vehicle->group->start.heading_deg));
    vec_t start_offset =
        vec_rotate_inverse(vec_sub(leader->start_position, first->start_position), forward);
    settings_apply_default(&station.range_m, vec_length(start_offset));
    settings_apply_default(&station.bearing_deg, degrees(vec_bearing(start_offset)));
    return vec_add_scaled(
        vec_rotate_inverse(vec_sub(first->start_position, vehicle->start_position), forward),
        vec_from_heading(radians(station.bearing_deg)), station.range_m);
}

static bool assign_stations(arena_t *arena, const settings_scope_t *scope,
                            leader_follower_settings_t *settings, const vehicle_config_t *vehicles,
                            double collision_m) {
    const vehicle_config_t *first = NULL;
    vec_t *stations = ARENA_NEW(arena, vec_t, settings->followers.count);
    for (size_t i = 0; i < settings->followers.count; i++) {
        uint32_t address = settings->followers.items[i];
        const vehicle_config_t *vehicle = &vehicles[address];
        if (!first || first->group != vehicle->group)
            first = vehicle;
        stations[i] = compute_station(vehicle, first, &vehicles[settings->leader_message.leader]);

        // Compare with each earlier station, and then with the leader, whose offset is zero.
        for (size_t j = 0; j <= i; j++)
            if (vec_distance(stations[i], j < i ? stations[j] : (vec_t){0, 0}) <= collision_m)
                return REJECT(scope, vehicle->group->station,
                              "expected a station for %s more than goal.collision_m, %g m, from %s",
                              vehicle->id, collision_m,
                              j < i ? vehicles[settings->followers.items[j]].id : settings->leader);
        Shoal__Convoy *message = arena_copy(arena, &settings->leader_message, sizeof *message);
        message->range_m = vec_length(stations[i]);
        message->bearing_deg = clear_negative_zero(degrees(vec_bearing(stations[i])));
        settings->messages[address] = message;
    }
    return true;
}

bool leader_follower_check(arena_t *arena, const settings_scope_t *scope,
                           leader_follower_settings_t *settings, const vehicle_list_t *vehicles,
                           double collision_m) {
    for (uint32_t i = 0; i < vehicles->count; i++) {
        const vehicle_group_t *group = vehicles->items[i].group;
        if (group->is_follower)
            *LIST_PUSH(arena, settings->followers) = i;
        else if (!isnan(group->station.range_m) || !isnan(group->station.bearing_deg))
            return REJECT(scope, group->station, "expected `behaviour: follow` beside it");
    }
    if (!settings->followers.count)
        return true;
    if (!select_leader(scope, settings, vehicles))
        return false;
    settings->messages = ARENA_NEW(arena, Shoal__Convoy *, vehicles->count);
    settings->messages[settings->leader_message.leader] = &settings->leader_message;
    return assign_stations(arena, scope, settings, vehicles->items, collision_m);
}

Shoal__Convoy *leader_follower_get_message(const leader_follower_settings_t *settings,
                                           size_t address) {
    return settings->messages ? settings->messages[address] : NULL;
}

const body_t *leader_follower_get_leader(const leader_follower_settings_t *settings,
                                         const world_state_t *state) {
    return settings->followers.count ? &state->bodies[settings->leader_message.leader] : NULL;
}
