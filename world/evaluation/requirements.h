// The scenario's `require`: bounds on the metrics of a successful run.
#pragma once

#include "core/config/settings.h"
#include "world/evaluation/metrics.h"

typedef struct {
    double min, max; // NaN if there is no such bound.
} metric_bounds_t;

typedef struct {
    metric_bounds_t bounds[MAX_METRIC_COUNT]; // Indexed as in metrics.h.
} requirements_t;

// Returns the key table of `require`, with a group for every metric, for the reference and the JSON
// schema.
const setting_t *requirements_get_keys(arena_t *arena);

// Binds `require` to the top-level `scope` of `document`. Returns NULL on an invalid value. An
// unknown metric is left for settings_close to report.
const requirements_t *requirements_bind(arena_t *arena, settings_scope_t *scope,
                                        const yaml_tree_node_t *document);

// Returns NULL if `value` satisfies the bounds of the metric at `metric_index`, and otherwise a
// description of the violation. `value` is NaN if the run lacks the metric.
const char *requirements_describe_violation(arena_t *arena, const requirements_t *requirements,
                                            size_t metric_index, double value);
