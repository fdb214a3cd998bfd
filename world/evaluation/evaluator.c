#include "world/evaluation/evaluator.h"

// This order is the order of the metrics in summary.json, runs.csv and Episode.metrics, so add new
// evaluators at the end.
// clang-format off
#define EVALUATORS(X) \
    X(target) \
    X(collisions) \
    X(search_area) \
    X(survey) \
    X(navigation) \
    X(formation) \
    X(energy) \
    X(seabed) \
    X(packets) \
    X(messages) \
    X(incidents) \
    X(routes)
// clang-format on

#define DECLARE(name) extern const evaluator_t name##_evaluator;
#define ENTRY(name) &name##_evaluator,

EVALUATORS(DECLARE)
const evaluator_t *const evaluator_registry[] = {EVALUATORS(ENTRY) NULL};
const size_t evaluator_count = COUNT_OF(evaluator_registry) - 1;
