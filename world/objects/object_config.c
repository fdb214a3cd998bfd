#include "world/objects/object_config.h"

#include <stdlib.h>
#include <string.h>

#define TARGET_ID "target"
#define NOISE_SOURCE_ID_PREFIX "noise-"
#define NOISE_SOURCE_TURN_RATE_DPS 1.0

const setting_t target_keys[] = {
    KEY_REGISTRY("motion", target_settings_t, motion, UNSET, motion_registry,
                 "Motion of the target. The default is `zigzag`, or `none` if the scenario has no "
                 "`target`. With `flee`, it zigzags while no vehicle is within flee_m."),
    KEY_DOUBLE("speed_kn", target_settings_t, speed_kn, "6", 0, 100,
               "Speed of the target over the ground."),
    KEY_DOUBLE("turn_deg", target_settings_t, motion_settings.turn_deg, "90", 0, 180,
               "Angle of each turn of a zigzag. Turns alternate between port and starboard."),
    KEY_DOUBLE("turn_rate_dps", target_settings_t, motion_settings.turn_rate_dps, "3", 0.01, 180,
               "Turn rate of the target, in degrees per second."),
    KEY_DOUBLE("min_leg_s", target_settings_t, motion_settings.min_leg_s, "60", 0.1, MAX_DURATION_S,
               "Minimum duration of a zigzag's straight leg."),
    KEY_DOUBLE("max_leg_s", target_settings_t, motion_settings.max_leg_s, "180", 0.1,
               MAX_DURATION_S, "Maximum duration of a zigzag's straight leg."),
    KEY_DOUBLE("flee_m", target_settings_t, motion_settings.flee_m, "800", 0, MAX_DISTANCE_M,
               "With `flee`, the target steers for the widest gap between the vehicles within this "
               "distance."),
    KEY_DOUBLE(
        "north_m", target_settings_t, placement.north_m, UNSET, -MAX_DISTANCE_M, MAX_DISTANCE_M,
        "Northing of the target's start. By default the start is random within the search area."),
    KEY_DOUBLE(
        "east_m", target_settings_t, placement.east_m, UNSET, -MAX_DISTANCE_M, MAX_DISTANCE_M,
        "Easting of the target's start. By default the start is random within the search area."),
    KEY_DOUBLE("depth_m", target_settings_t, depth_m, UNSET, 0, 12000,
               "Depth of the target. By default it is the most common start depth of the submerged "
               "vehicles that can dive, and the shallowest of equally common ones."),
    KEY_DOUBLE("min_offset_m", target_settings_t, placement.min_offset_m, "0", 0, MAX_DISTANCE_M,
               "Minimum length of a random offset that is added to the target's start."),
    KEY_DOUBLE("max_offset_m", target_settings_t, placement.max_offset_m, "0", 0, MAX_DISTANCE_M,
               "Maximum length of a random offset that is added to the target's start."),
    KEY_DOUBLE("bearing_deg", target_settings_t, placement.bearing_deg, UNSET, -360, 360,
               "Bearing of the start's offset, clockwise from north. By default it is random."),
    KEY_DOUBLE("heading_deg", target_settings_t, placement.heading_deg, UNSET, -360, 360,
               "Initial heading of the target. By default it is random."),
    KEY_BOOL("confined", target_settings_t, confined, "true",
             "Whether a target that starts in the search area turns back at its border."),
    {0}};

const setting_t noise_source_keys[] = {
    KEY_INTEGER("count", noise_source_settings_t, count, "0", 0, 1000,
                "Number of noise sources, which cross the search area in straight lines."),
    KEY_DOUBLE("radius_m", noise_source_settings_t, radius_m, "100", 0.1, MAX_DISTANCE_M,
               "Radius of a noise source. A vehicle within it, both horizontally and in depth, has "
               "collided."),
    KEY_DOUBLE("speed_kn", noise_source_settings_t, speed_kn, "3", 0, 100,
               "Speed of a noise source over the ground."),
    KEY_DOUBLE("reach_m", noise_source_settings_t, reach_m, "500", 0, MAX_DISTANCE_M,
               "Distance at which one noise source doubles the ambient noise at a modem or sonar."),
    KEY_DOUBLE("depth_m", noise_source_settings_t, depth_m, UNSET, 0, 12000,
               "Depth of a noise source's centre. It has the same default as `target.depth_m`."),
    {0}};

void target_set_default_motion(target_settings_t *target, const yaml_tree_node_t *section) {
    if (target->motion < 0)
        target->motion =
            section && section->child_count ? motion_find_index("zigzag") : MOTION_NONE;
}

bool target_check(const settings_scope_t *scope, const target_settings_t *target) {
    const motion_settings_t *motion = &target->motion_settings;
    const placement_settings_t *placement = &target->placement;
    if (motion->max_leg_s < motion->min_leg_s)
        return REJECT(scope, motion->max_leg_s,
                      "expected at least min_leg_s, which is %g, found %g", motion->min_leg_s,
                      motion->max_leg_s);
    if (placement->max_offset_m < placement->min_offset_m)
        return REJECT(scope, placement->max_offset_m,
                      "expected at least min_offset_m, which is %g, found %g",
                      placement->min_offset_m, placement->max_offset_m);
    if (isnan(placement->north_m) != isnan(placement->east_m))
        return REJECT(scope, *target, "expected both north_m and east_m, or neither");
    return true;
}

// A vehicle's start depth, and the priority with which it determines the fleet's depth.
typedef struct {
    int priority;
    double depth_m;
} depth_candidate_t;

// Orders by descending priority, and then by ascending depth.
static int compare_depth_candidates(const void *a, const void *b) {
    const depth_candidate_t *first = a, *second = b;
    if (first->priority != second->priority)
        return second->priority - first->priority;
    return (first->depth_m > second->depth_m) - (first->depth_m < second->depth_m);
}

double object_config_compute_fleet_depth_m(const vehicle_list_t *vehicles) {
    arena_t *arena = arena_new();
    depth_candidate_t *candidates = ARENA_NEW(arena, depth_candidate_t, vehicles->count);
    for (size_t i = 0; i < vehicles->count; i++) {
        const vehicle_group_t *group = vehicles->items[i].group;
        bool can_steer = group->hull.actuators != ACTUATORS(NONE);
        bool can_dive = group->hull.actuators == ACTUATORS(FINS);
        bool is_submerged = group->start.depth_m > 0;
        candidates[i] =
            (depth_candidate_t){4 * can_steer + 2 * is_submerged + can_dive, group->start.depth_m};
    }
    qsort(candidates, vehicles->count, sizeof *candidates, compare_depth_candidates);

    double fleet_depth_m = 0;
    size_t run_length = 0, max_run_length = 0;
    for (size_t i = 0; i < vehicles->count && candidates[i].priority == candidates->priority; i++) {
        run_length = i && candidates[i].depth_m == candidates[i - 1].depth_m ? run_length + 1 : 1;
        if (run_length > max_run_length) {
            max_run_length = run_length;
            fleet_depth_m = candidates[i].depth_m;
        }
    }
    arena_destroy(&arena);
    return fleet_depth_m;
}

static bool resolve_depth(const settings_scope_t *scope, double *depth_m,
                          const vehicle_list_t *vehicles, double seabed_depth_m) {
    settings_apply_default(depth_m, object_config_compute_fleet_depth_m(vehicles));
    if (*depth_m > seabed_depth_m)
        return REJECT(scope, *depth_m, "expected a depth above the seabed at %g m, found %g",
                      seabed_depth_m, *depth_m);
    return true;
}

bool object_config_resolve_depths(const settings_scope_t *scope, target_settings_t *target,
                                  noise_source_settings_t *noise_sources,
                                  const vehicle_list_t *vehicles, double seabed_depth_m) {
    if (target->motion != MOTION_NONE &&
        !resolve_depth(scope, &target->depth_m, vehicles, seabed_depth_m))
        return false;
    return !noise_sources->count ||
           resolve_depth(scope, &noise_sources->depth_m, vehicles, seabed_depth_m);
}

object_spec_t target_make_spec(const target_settings_t *target) {
    assert(target->motion > MOTION_NONE);
    return (object_spec_t){.id = TARGET_ID,
                           .object_class = OBJECT_TARGET,
                           .depth_m = target->depth_m,
                           .speed_mps = target->speed_kn * KNOT_MPS,
                           .motion = motion_registry[target->motion],
                           .motion_settings = target->motion_settings,
                           .placement = &target->placement,
                           .is_confined = target->confined};
}

static object_spec_t make_noise_source_spec(arena_t *arena, const noise_source_settings_t *sources,
                                            size_t index) {
    return (object_spec_t){.id = arena_printf(arena, NOISE_SOURCE_ID_PREFIX "%zu", index + 1),
                           .object_class = OBJECT_NOISE_SOURCE,
                           .depth_m = sources->depth_m,
                           .speed_mps = sources->speed_kn * KNOT_MPS,
                           .radius_m = sources->radius_m,
                           .noise_radius_m = sources->reach_m,
                           .motion = motion_registry[motion_find_index("straight")],
                           .motion_settings = {.turn_rate_dps = NOISE_SOURCE_TURN_RATE_DPS},
                           .is_confined = true};
}

object_spec_list_t object_config_build_specs(arena_t *arena, const target_settings_t *target,
                                             const noise_source_settings_t *noise_sources) {
    object_spec_list_t specs = {0};
    for (size_t i = 0; i < (size_t)noise_sources->count; i++)
        *LIST_PUSH(arena, specs) = make_noise_source_spec(arena, noise_sources, i);
    if (target->motion != MOTION_NONE)
        *LIST_PUSH(arena, specs) = target_make_spec(target);
    return specs;
}

bool object_config_is_id_reserved(const target_settings_t *target,
                                  const noise_source_settings_t *noise_sources, const char *id) {
    if (target->motion != MOTION_NONE && strcmp(id, TARGET_ID) == 0)
        return true;
    return noise_sources->count &&
           strncmp(id, NOISE_SOURCE_ID_PREFIX, strlen(NOISE_SOURCE_ID_PREFIX)) == 0;
}
