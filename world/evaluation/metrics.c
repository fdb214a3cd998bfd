#include "world/evaluation/metrics.h"

#include "world/evaluation/evaluator.h"

#include <string.h>

metric_names_t metric_get_names(void) {
    metric_names_t names = {0};
    for (size_t i = 0; i < evaluator_count; i++)
        for (const char *const *name = evaluator_registry[i]->metric_names; *name; name++) {
            if (metric_find_index(&names, *name) >= 0)
                continue;
            assert(names.count < MAX_METRIC_COUNT);
            names.items[names.count++] = *name;
        }
    return names;
}

int64_t metric_find_index(const metric_names_t *names, const char *name) {
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i], name) == 0)
            return (int64_t)i;
    return -1;
}

size_t metric_get_index(const char *name) {
    metric_names_t names = metric_get_names();
    int64_t index = metric_find_index(&names, name);
    assert(index >= 0);
    return (size_t)index;
}
