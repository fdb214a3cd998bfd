// The settings of `target` and `noise_sources`, and the list of objects that they describe.
#pragma once

#include "world/objects/scripted_objects.h"
#include "world/vehicle_config.h"

typedef struct {
    int motion; // an index into motion_registry; MOTION_NONE if there is no target
    double speed_kn, depth_m;
    motion_settings_t motion_settings;
    placement_settings_t placement;
    bool confined;
} target_settings_t;

typedef struct {
    int64_t count;
    double radius_m, speed_kn, reach_m, depth_m;
} noise_source_settings_t;

extern const setting_t target_keys[], noise_source_keys[];

// Sets an unset motion to `zigzag` if the scenario's `target` section has any key, else to `none`.
void target_set_default_motion(target_settings_t *target, const yaml_tree_node_t *section);

bool target_check(const settings_scope_t *scope, const target_settings_t *target);

// Returns the most common start depth among the vehicles of the highest priority. Being able to
// steer outranks being submerged, which outranks being able to dive.
double object_config_compute_fleet_depth_m(const vehicle_list_t *vehicles);

// Sets the unset depth of the target and of the noise sources, where they exist, to the fleet's
// depth. Rejects a depth below `seabed_depth_m`.
bool object_config_resolve_depths(const settings_scope_t *scope, target_settings_t *target,
                                  noise_source_settings_t *noise_sources,
                                  const vehicle_list_t *vehicles, double seabed_depth_m);

// Returns the spec of a target whose motion is not MOTION_NONE. It points into `target`.
object_spec_t target_make_spec(const target_settings_t *target);

// Returns the specs of the noise sources, followed by that of the target if there is one.
object_spec_list_t object_config_build_specs(arena_t *arena, const target_settings_t *target,
                                             const noise_source_settings_t *noise_sources);

// Returns whether `id` is reserved for an object, so that no vehicle may have it.
bool object_config_is_id_reserved(const target_settings_t *target,
                                  const noise_source_settings_t *noise_sources, const char *id);
