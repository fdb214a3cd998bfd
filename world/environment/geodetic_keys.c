#include "world/environment/geodetic_keys.h"

#include "core/config/settings.h"
#include "core/text.h"
#include "world/environment/geodetic.h"

// At this distance the projection's scale error is 0.3%, and the position is probably a mistake.
#define MAX_ORIGIN_DISTANCE_M 500e3

const geodetic_key_set_t geodetic_key_sets[] = {
    {2, {"lat_deg", "lon_deg"}, {"north_m", "east_m"}, "lat_deg and lon_deg"},
    {4,
     {"south_deg", "north_deg", "west_deg", "east_deg"},
     {"south_m", "north_m", "west_m", "east_m"},
     "south_deg, north_deg, west_deg and east_deg"}};

static bool reject_node(const yaml_tree_node_t *node, const char *reason, error_info_t *error) {
    return node->line ? error_set_bad_input(error, "%s:%zu: %s: %s", node->origin, node->line,
                                            node->key, reason)
                      : error_set_bad_input(error, "%s: %s: %s", node->origin, node->key, reason);
}

// Returns whether all of `keys` come from the command line, whose nodes have no line number.
static bool are_all_overridden(const yaml_tree_node_t *map, const char *const *keys,
                               size_t key_count) {
    for (size_t i = 0; i < key_count; i++)
        if (!yaml_tree_find_child(map, keys[i]) || yaml_tree_find_child(map, keys[i])->line)
            return false;
    return true;
}

// A complete position from the command line replaces the file's, even if that uses the other unit.
static void remove_superseded_keys(yaml_tree_node_t *map, const geodetic_key_set_t *key_set) {
    bool has_degree_overrides = are_all_overridden(map, key_set->degree_keys, key_set->key_count);
    bool has_metre_overrides = are_all_overridden(map, key_set->metre_keys, key_set->key_count);
    if (has_degree_overrides == has_metre_overrides)
        return;
    const char *const *superseded_keys =
        has_degree_overrides ? key_set->metre_keys : key_set->degree_keys;
    for (size_t i = 0; i < key_set->key_count; i++)
        yaml_tree_remove_child(map, superseded_keys[i]);
}

// Converts `values`, one for each key of `key_set`, from degrees to metres in place.
static void project_values(const projection_t *projection, const geodetic_key_set_t *key_set,
                           double *values) {
    if (key_set->key_count == 2) {
        vec_t position =
            projection_to_plane(projection, (geodetic_position_t){values[0], values[1]});
        values[0] = position.north;
        values[1] = position.east;
        return;
    }
    for (int i = 2; i < 4; i++)
        values[i] = projection->origin.lon_deg + wrap_deg(values[i] - projection->origin.lon_deg);
    box_t box = geodetic_get_inscribed_box(
        projection, (geodetic_bounds_t){{values[0], values[1]}, {values[2], values[3]}});
    const double sides[] = {box.min.north, box.max.north, box.min.east, box.max.east};
    for (int i = 0; i < 4; i++)
        values[i] = sides[i];
}

static bool rewrite_map(arena_t *arena, const projection_t *projection, yaml_tree_node_t *map,
                        const geodetic_key_set_t *key_set, error_info_t *error) {
    yaml_tree_node_t *nodes[MAX_GEODETIC_KEYS] = {0}, *first_node = NULL;
    double values[MAX_GEODETIC_KEYS] = {0};
    remove_superseded_keys(map, key_set);
    for (size_t i = 0; i < key_set->key_count; i++) {
        nodes[i] = yaml_tree_find_child(map, key_set->degree_keys[i]);
        if (!first_node)
            first_node = nodes[i];
    }
    if (!first_node)
        return true;
    if (!projection->has_origin)
        return reject_node(first_node, "expected an ocean.origin, to measure degrees from", error);
    for (size_t i = 0; i < key_set->key_count; i++) {
        bool is_latitude = i < key_set->key_count / 2;
        if (!nodes[i] || yaml_tree_find_child(map, key_set->metre_keys[i]))
            return reject_node(first_node,
                               arena_printf(arena,
                                            "expected %s together, and no metres beside them",
                                            key_set->description),
                               error);
        if (!nodes[i]->text || !text_parse_number(nodes[i]->text, &values[i]) ||
            fabs(values[i]) > (is_latitude ? 90 : 360))
            return reject_node(nodes[i],
                               arena_printf(arena,
                                            "expected decimal degrees from %s, found `%.60s`",
                                            is_latitude ? "-90 to 90" : "-360 to 360",
                                            nodes[i]->text ? nodes[i]->text : ""),
                               error);
    }
    project_values(projection, key_set, values);
    for (size_t i = 0; i < MAX_GEODETIC_KEYS && nodes[i]; i++) {
        if (!(fabs(values[i]) <= MAX_ORIGIN_DISTANCE_M))
            return reject_node(first_node,
                               "expected a position within 500 km of ocean.origin; are latitude "
                               "and longitude swapped?",
                               error);
        char text[NUMBER_BUFFER_BYTES];
        nodes[i]->key = key_set->metre_keys[i];
        nodes[i]->text = arena_printf(arena, "%s", text_format_fixed(text, values[i], 4));
    }
    return true;
}

bool geodetic_rewrite_keys(arena_t *arena, const projection_t *projection, yaml_tree_node_t *node,
                           const yaml_tree_node_t *origin, error_info_t *error) {
    if (node == origin)
        return true;
    for (size_t i = 0; node->kind == YAML_TREE_MAP && i < COUNT_OF(geodetic_key_sets); i++)
        if (!rewrite_map(arena, projection, node, &geodetic_key_sets[i], error))
            return false;
    for (yaml_tree_node_t *child = node->first_child; child; child = child->next_sibling)
        if (!geodetic_rewrite_keys(arena, projection, child, origin, error))
            return false;
    return true;
}
