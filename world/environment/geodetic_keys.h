// Lets a scenario give positions and areas in degrees, by rewriting those keys in metres.
#pragma once

#include "core/config/yaml_tree.h"
#include "core/geo/projection.h"

enum { MAX_GEODETIC_KEYS = 4 };

// The keys that give a position or a box in degrees, and their counterparts in metres. Latitudes
// come first.
typedef struct {
    size_t key_count;
    const char *degree_keys[MAX_GEODETIC_KEYS], *metre_keys[MAX_GEODETIC_KEYS], *description;
} geodetic_key_set_t;

extern const geodetic_key_set_t geodetic_key_sets[2];

// Rewrites every `lat_deg` and `lon_deg` below `node` as `north_m` and `east_m`, and the sides of
// every box likewise, so that key tables handle only metres. The node `origin` is not changed.
bool geodetic_rewrite_keys(arena_t *arena, const projection_t *projection, yaml_tree_node_t *node,
                           const yaml_tree_node_t *origin, error_info_t *error);
