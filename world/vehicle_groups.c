#include "world/vehicle_groups.h"

#include "core/math/diamond_lattice.h"
#include "world/dynamics/dynamics_batch.h"
#include "world/sensors/sensor.h"

#include <stdlib.h>
#include <string.h>

enum { LAYOUT_GRID, LAYOUT_LINE, LAYOUT_DIAMOND };
static const char *const layout_names[] = {"grid", "line", "diamond", NULL};

static const setting_t start_keys[] = {
    KEY_DOUBLE("north_m", struct start_settings, north_m, "0", -MAX_DISTANCE_M, MAX_DISTANCE_M,
               "North coordinate of the group's first vehicle, or of a diamond's centre."),
    KEY_DOUBLE("east_m", struct start_settings, east_m, "0", -MAX_DISTANCE_M, MAX_DISTANCE_M,
               "East coordinate of the group's first vehicle, or of a diamond's centre."),
    KEY_DOUBLE("depth_m", struct start_settings, depth_m, UNSET, 0, 12000,
               "Initial depth; by default 20, or half the water depth if that is less."),
    KEY_DOUBLE("heading_deg", struct start_settings, heading_deg, "0", -360, 360,
               "Initial heading, clockwise from north."),
    KEY_DOUBLE("speed_mps", struct start_settings, speed_mps, "0", 0, 50,
               "Initial speed through the water."),
    {0}};

static const setting_t station_keys[] = {
    KEY_DOUBLE("range_m", struct station_settings, range_m, UNSET, 0.1, 1000,
               "Range to keep from the leader; by default the initial range."),
    KEY_DOUBLE("bearing_deg", struct station_settings, bearing_deg, UNSET, -180, 180,
               "Bearing of the leader to keep, relative to the follower's bow; by default the "
               "initial bearing."),
    {0}};

const setting_t vehicle_group_keys[] = {
    KEY_STRING("id", vehicle_group_t, id, "auv",
               "Name of the vehicle, or the prefix of the names in a group."),
    KEY_INTEGER("count", vehicle_group_t, count, UNSET, 1, MAX_VEHICLES,
                "Number of vehicles in a group, which are named ID-1 to ID-N."),
    KEY_REGISTRY("model", vehicle_group_t, model, "remus100", vehicle_models,
                 "Dynamics model of the vehicle."),
    KEY_GROUP("start", vehicle_group_t, start, start_keys, "State of the vehicle at time 0."),
    KEY_CHOICE("layout", vehicle_group_t, layout, "grid", layout_names,
               "Initial arrangement of a group: a square grid that extends north and east, line "
               "astern, or a diamond with the first vehicle at the rear."),
    KEY_DOUBLE("spacing_m", vehicle_group_t, spacing_m, "200", 0.1, MAX_DISTANCE_M,
               "Initial distance between neighbours in a group."),
    KEY_DOUBLE("diamond_deg", vehicle_group_t, diamond_deg, "120", 10, 170,
               "Angle of the rear corner of a `diamond` layout."),
    KEY_GROUP("station", vehicle_group_t, station, station_keys,
              "Position to keep relative to the leader, for `behaviour: follow`. In a group it "
              "applies to the first vehicle, and the others keep their offsets in the layout."),
    KEY_GROUP("battery", vehicle_group_t, battery, battery_keys,
              "Battery capacity and power draw. An empty battery ends the vehicle's mission."),
    {0}};

bool vehicle_group_bind(arena_t *arena, vehicle_group_t *group, settings_scope_t *scope) {
    group->scope = scope;
    group->sensor_settings = ARENA_NEW(arena, void *, sensor_count);
    for (size_t i = 0; i < sensor_count; i++) {
        group->sensor_settings[i] =
            settings_bind(scope, sensor_registry[i]->keys, sensor_registry[i]->settings_size);
        if (!group->sensor_settings[i])
            return false;
    }
    return true;
}

static bool check_group(world_config_t *config, vehicle_group_t *group) {
    const settings_scope_t *scope = config->scope;
    const char *model_name = vehicle_models[group->model]->name;
    size_t lane_count = 1;
    const vehicle_model_t *model = dynamics_select_model(group->model, &lane_count);
    group->hull = (Shoal__Hull)SHOAL__HULL__INIT;
    group->hull.model = (char *)model_name;
    group->hull.max_speed_mps = model->max_speed_mps;
    group->hull.turn_radius_m = model->turn_radius_m;
    group->hull.actuators = model->actuators;

    settings_apply_default(&group->battery.capacity_wh, model->default_battery.capacity_wh);
    settings_apply_default(&group->battery.hotel_w, model->default_battery.hotel_w);
    settings_apply_default(&group->battery.propulsion_w, model->default_battery.propulsion_w);
    settings_apply_default(&group->battery.sonar_w, model->default_battery.sonar_w);

    if (group->start.speed_mps > 2 * model->max_speed_mps)
        return REJECT(scope, group->start.speed_mps,
                      "expected at most twice the %.3g m/s that a %s can make, found %g",
                      model->max_speed_mps, model_name, group->start.speed_mps);
    if (config->step_s > model->max_step_s)
        return REJECT(scope, config->step_s,
                      "expected at most %.3g s, or the %s model is unstable; found %g",
                      model->max_step_s, model_name, config->step_s);
    for (size_t i = 0; i < sensor_count; i++)
        if (sensor_registry[i]->check &&
            !sensor_registry[i]->check(group->scope, group->sensor_settings[i], config->step_s))
            return false;
    return true;
}

static vec_t *compute_start_offsets(arena_t *arena, const vehicle_group_t *group, size_t count) {
    vec_t *offsets = ARENA_NEW(arena, vec_t, count);
    vec_t forward = vec_from_heading(radians(group->start.heading_deg));
    size_t column_count = (size_t)ceil(sqrt((double)count));
    if (group->layout == LAYOUT_DIAMOND)
        diamond_lattice_compute_offsets(offsets, count, group->spacing_m,
                                        radians(group->diamond_deg));
    for (size_t i = 0; i < count; i++) {
        size_t row = i / column_count, column = i % column_count;
        if (group->layout == LAYOUT_GRID)
            offsets[i] = vec_scale((vec_t){(double)row, (double)column}, group->spacing_m);
        else if (group->layout == LAYOUT_LINE)
            offsets[i] = vec_scale(forward, -(double)i * group->spacing_m);
        else
            offsets[i] = vec_rotate(offsets[i], forward);
    }
    return offsets;
}

// Checks that the group's vehicles, the last `count` of config->vehicles, start in open water for
// which the ocean has data. Also sets the default start depth.
static bool check_start_depth(arena_t *arena, const world_config_t *config, vehicle_group_t *group,
                              size_t count) {
    const ocean_t *ocean = &config->ocean;
    const vehicle_config_t *end = config->vehicles.items + config->vehicles.count;
    const vehicle_config_t *shallowest = end - count;
    for (const vehicle_config_t *vehicle = shallowest; vehicle < end; vehicle++)
        if (seabed_get_depth_m(&ocean->seabed, vehicle->start_position) <
            seabed_get_depth_m(&ocean->seabed, shallowest->start_position))
            shallowest = vehicle;
    bool has_bathymetry = ocean->seabed.depth_m;
    double water_depth_m = has_bathymetry
                               ? seabed_get_depth_m(&ocean->seabed, shallowest->start_position)
                               : ocean->depth_m;
    if (water_depth_m <= 0)
        return REJECT(config->scope, group->start,
                      "expected open water, but %s starts on land, %g m above the sea",
                      shallowest->id, clear_negative_zero(-water_depth_m));
    settings_apply_default(&group->start.depth_m, min_double(water_depth_m / 2, 20));
    if (group->start.depth_m > water_depth_m ||
        (has_bathymetry && group->start.depth_m == water_depth_m))
        return REJECT(config->scope, group->start.depth_m,
                      "expected a depth above the seabed at %g m, found %g", water_depth_m,
                      group->start.depth_m);
    for (const vehicle_config_t *vehicle = end - count; vehicle < end; vehicle++) {
        const char *reason = ocean_describe_missing_data(ocean, arena, vehicle->start_position,
                                                         group->start.depth_m, 0);
        if (reason)
            return REJECT(config->scope, group->start, "expected known water for %s, but %s",
                          vehicle->id, reason);
    }
    return true;
}

// Equal ids are ordered by group, so that an error points to the later duplicate.
static int compare_by_id(const void *a, const void *b) {
    const vehicle_config_t *first = a, *second = b;
    int order = strcmp(first->id, second->id);
    return order ? order : (first->group > second->group) - (first->group < second->group);
}

static bool check_ids(arena_t *arena, const world_config_t *config) {
    size_t count = config->vehicles.count;
    vehicle_config_t *sorted = arena_copy(arena, config->vehicles.items, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_by_id);
    for (size_t i = 0; i < count; i++) {
        const char *id = sorted[i].id;
        if (i && strcmp(id, sorted[i - 1].id) == 0)
            return REJECT(config->scope, sorted[i].group->id,
                          "expected a name of its own; an earlier vehicle is `%s` too", id);
        if (strcmp(id, "world") == 0 || strcmp(id, "coordinator") == 0 ||
            object_config_is_id_reserved(&config->target, &config->noise_sources, id))
            return REJECT(config->scope, sorted[i].group->id,
                          "expected a name of its own; `%s` is taken", id);
    }
    return true;
}

bool vehicle_groups_expand(arena_t *arena, world_config_t *config) {
    if (!config->groups.count)
        return REJECT(config->scope, config->groups, "expected at least one vehicle");
    for (vehicle_group_t *group = config->groups.items;
         group < config->groups.items + config->groups.count; group++) {
        size_t count = group->count < 0 ? 1 : (size_t)group->count;
        if (!check_group(config, group))
            return false;
        if (config->vehicles.count + count > MAX_VEHICLES)
            return REJECT(config->scope, group->count, "expected at most %d vehicles in all",
                          MAX_VEHICLES);
        const vec_t *offsets = compute_start_offsets(arena, group, count);
        for (size_t i = 0; i < count; i++) {
            const char *id =
                group->count < 0 ? group->id : arena_printf(arena, "%s-%zu", group->id, i + 1);
            vec_t position =
                vec_add((vec_t){group->start.north_m, group->start.east_m}, offsets[i]);
            *LIST_PUSH(arena, config->vehicles) = (vehicle_config_t){id, group, position};
        }
        if (!check_start_depth(arena, config, group, count))
            return false;
    }
    return check_ids(arena, config) &&
           object_config_resolve_depths(config->scope, &config->target, &config->noise_sources,
                                        &config->vehicles, config->ocean.max_depth_m);
}
