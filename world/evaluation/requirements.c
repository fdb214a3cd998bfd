#include "world/evaluation/requirements.h"

#define MAX_BOUND 1e15

// These count incidents, and have {max: 0} by default. A run that lacks one has had no incident.
static const char *const incident_metric_names[] = {"collisions", "groundings", "empty_batteries",
                                                    "failsafes"};

#define BOUND_KEYS(default_max)                                                                    \
    {                                                                                              \
        KEY_DOUBLE("min", metric_bounds_t, min, UNSET, -MAX_BOUND, MAX_BOUND,                      \
                   "Lowest value of the metric in a successful run."),                             \
            KEY_DOUBLE("max", metric_bounds_t, max, default_max, -MAX_BOUND, MAX_BOUND,            \
                       "Highest value of the metric in a successful run."),                        \
            {0},                                                                                   \
    }

static const setting_t bound_keys[] = BOUND_KEYS(UNSET);
static const setting_t default_bound_keys[] = BOUND_KEYS("0");

static bool is_incident_metric(const char *name) {
    for (size_t i = 0; i < COUNT_OF(incident_metric_names); i++)
        if (strcmp(name, incident_metric_names[i]) == 0)
            return true;
    return false;
}

// Builds the key table for `node`, the value of `require`, which may be NULL. A metric that `node`
// names has no default bounds. One that has no bounds at all is omitted, and so is not written to
// scenario.yaml, unless `include_all` is set.
static const setting_t *build_keys(arena_t *arena, const yaml_tree_node_t *node, bool include_all) {
    metric_names_t names = metric_get_names();
    setting_t *metric_keys = ARENA_NEW(arena, setting_t, names.count + 1);
    size_t key_count = 0;
    for (size_t i = 0; i < names.count; i++) {
        bool is_named = yaml_tree_find_child(node, names.items[i]);
        bool has_default = !is_named && is_incident_metric(names.items[i]);
        if (is_named || has_default || include_all)
            metric_keys[key_count++] =
                (setting_t){.name = names.items[i],
                            .type = SETTING_GROUP,
                            .offset = i * sizeof(metric_bounds_t),
                            .size = sizeof(metric_bounds_t),
                            .description = "Bounds on this metric.",
                            .keys = has_default ? default_bound_keys : bound_keys};
    }
    const setting_t keys[] = {
        KEY_GROUP(
            "require", requirements_t, bounds, metric_keys,
            "Bounds on metrics, as in `min_altitude_m: {min: 2}`. A run that violates one, or "
            "lacks its metric, is `failed`. By default collisions, groundings, "
            "empty_batteries and failsafes each have `{max: 0}`; `null` lifts a default."),
        {0}};
    return arena_copy(arena, keys, sizeof keys);
}

const setting_t *requirements_get_keys(arena_t *arena) {
    return build_keys(arena, NULL, true);
}

static void remove_null_bounds(yaml_tree_node_t *bounds_node) {
    for (const setting_t *key = bound_keys; key->name; key++) {
        const yaml_tree_node_t *bound_node = yaml_tree_find_child(bounds_node, key->name);
        if (bound_node && yaml_tree_is_null(bound_node))
            yaml_tree_remove_child(bounds_node, key->name);
    }
}

const requirements_t *requirements_bind(arena_t *arena, settings_scope_t *scope,
                                        const yaml_tree_node_t *document) {
    metric_names_t names = metric_get_names();
    const yaml_tree_node_t *node = yaml_tree_find_child(document, "require");
    bool has_unknown_metric = false;
    if (node && node->kind == YAML_TREE_MAP)
        for (yaml_tree_node_t *child = node->first_child; child; child = child->next_sibling) {
            has_unknown_metric |= metric_find_index(&names, child->key) < 0;
            remove_null_bounds(child);
        }

    // The error for an unknown metric suggests the nearest bound key, so that needs all of them.
    requirements_t *requirements =
        settings_bind(scope, build_keys(arena, node, has_unknown_metric), sizeof *requirements);
    if (!requirements)
        return NULL;
    for (size_t i = 0; i < names.count; i++) {
        metric_bounds_t *bounds = &requirements->bounds[i];
        if (!yaml_tree_find_child(node, names.items[i]) && !is_incident_metric(names.items[i]))
            *bounds = (metric_bounds_t){NAN, NAN};
        if (bounds->min > bounds->max) {
            REJECT(scope, bounds->max, "expected at least min, which is %g; found %g", bounds->min,
                   bounds->max);
            return NULL;
        }
    }
    return requirements;
}

const char *requirements_describe_violation(arena_t *arena, const requirements_t *requirements,
                                            size_t metric_index, double value) {
    metric_bounds_t bounds = requirements->bounds[metric_index];
    if ((isnan(bounds.min) && isnan(bounds.max)) ||
        !(isnan(value) || value < bounds.min || value > bounds.max))
        return NULL;
    const char *name = metric_get_names().items[metric_index];
    if (isnan(value) && is_incident_metric(name))
        return requirements_describe_violation(arena, requirements, metric_index, 0);
    if (isnan(value))
        return arena_printf(arena, "require.%s is set, but the run has no value for %s", name,
                            name);
    if (value < bounds.min)
        return arena_printf(arena, "%s is %.6g, below the required min of %.10g", name, value,
                            bounds.min);
    return arena_printf(arena, "%s is %.6g, above the required max of %.10g", name, value,
                        bounds.max);
}
