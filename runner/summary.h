// Formats a run's result as summary.json and as terminal output.
#pragma once

#include "runner/scenario/scenario.h"

// Returns the text of summary.json. The hash of `scenario_yaml` is listed among its inputs.
const char *summary_to_json(arena_t *arena, const scenario_t *scenario, const char *scenario_yaml,
                            const run_result_t *result, double wall_time_s);
void summary_print(FILE *out, const run_result_t *result, double wall_time_s);
