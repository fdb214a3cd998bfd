// The metrics of all registered evaluators, by name. A metric's index is its position in
// score_t.metrics, in Episode.metrics and among the metric columns of runs.csv.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { MAX_METRIC_COUNT = 64 };

typedef struct {
    const char *items[MAX_METRIC_COUNT];
    size_t count;
} metric_names_t;

// Returns the name of every metric, in index order. It scans the registry, so do not call it per
// tick.
metric_names_t metric_get_names(void);

// Returns the index of `name` in `names`, or -1 if there is no such metric.
int64_t metric_find_index(const metric_names_t *names, const char *name);

// Returns the index of the metric `name`, which must exist. It scans the registry too.
size_t metric_get_index(const char *name);
