// Reads the scenario's `vehicles`, and expands each group into vehicles with ids and start
// positions.
#pragma once

#include "world/config.h"

extern const setting_t vehicle_group_keys[];

// Binds the keys of every sensor to `scope`, which is the group's entry in `vehicles`.
bool vehicle_group_bind(arena_t *arena, vehicle_group_t *group, settings_scope_t *scope);

// Validates config->groups, and fills config->vehicles from them. Then resolves the depths of the
// objects, which default to the vehicles'. The ocean must be loaded.
bool vehicle_groups_expand(arena_t *arena, world_config_t *config);
