// The configuration of the vehicles: each entry of the scenario's `vehicles` is a group, which
// expands to one or more vehicles. A vehicle's address is its index in the expanded list.
#pragma once

#include "core/config/settings.h"
#include "proto/messages.h"
#include "world/dynamics/battery.h"

enum { MAX_VEHICLES = 100000 };

typedef struct {
    const char *id;
    int64_t count;
    int model, layout;
    double spacing_m, diamond_deg;
    struct start_settings {
        double north_m, east_m, depth_m, heading_deg, speed_mps;
    } start;
    struct station_settings {
        double range_m, bearing_deg;
    } station;
    battery_settings_t battery;

    bool is_follower; // Its behaviour keeps station on a leader.
    settings_scope_t *scope;
    void **sensor_settings; // Indexed as sensor_registry.
    Shoal__Hull hull;
} vehicle_group_t;

typedef struct {
    const char *id;
    const vehicle_group_t *group;
    vec_t start_position;
} vehicle_config_t;

typedef LIST_OF(vehicle_config_t) vehicle_list_t;

// Returns the address of the vehicle named `id`, or -1 if there is none.
int64_t vehicle_list_find_address(const vehicle_list_t *vehicles, const char *id);
