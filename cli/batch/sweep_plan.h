// Enumerates the runs of a batch: every seed, for every case and every combination of swept values.
#pragma once

#include "cli/batch/cases.h"
#include "runner/scenario/scenario.h"

typedef struct {
    const char *key;
    string_list_t values;
} sweep_t;

typedef struct {
    // Inputs, from the command line.
    scenario_source_t source;
    const char *seeds_argument;    // For example "1-100,250".
    string_list_t sweep_arguments; // Each has the form "KEY=A,B".
    const char *cases_path;

    // Outputs of sweep_plan_build. A condition is one combination of swept values and one case.
    // Later sweeps vary faster, and the case varies fastest.
    LIST_OF(uint64_t) seeds; // Shared by all conditions; or one per case, if cases have seeds.
    LIST_OF(sweep_t) sweeps;
    case_list_t cases;
    string_list_t columns; // The settings columns: swept keys, then the case and its keys.
    size_t condition_count, run_count;
    uint64_t signature;        // A machine-independent hash of everything that determines the rows.
    string_list_t input_paths; // Every file that the batch reads.
} sweep_plan_t;

// Validates the inputs of `plan`, reads its scenario and cases, and fills in its outputs.
bool sweep_plan_build(arena_t *arena, sweep_plan_t *plan, error_info_t *error);

static inline size_t sweep_plan_get_condition_index(const sweep_plan_t *plan, size_t run_index) {
    return run_index / (plan->run_count / plan->condition_count);
}

static inline uint64_t sweep_plan_get_seed(const sweep_plan_t *plan, size_t run_index) {
    return plan->seeds.items[run_index % plan->seeds.count];
}

// Returns the value that a condition has in column `column_index` of `plan->columns`.
const char *sweep_plan_get_value(const sweep_plan_t *plan, size_t condition_index,
                                 size_t column_index);

// Returns the NULL-terminated KEY=VALUE overrides for a row that has `values` in `columns`.
const char **sweep_plan_build_overrides(arena_t *arena, const string_list_t *columns,
                                        const char *const *values);

// Loads the scenario with the overrides of a condition. Returns NULL on failure. Thread-safe.
const scenario_t *sweep_plan_load_scenario(const sweep_plan_t *plan, size_t condition_index,
                                           error_info_t *error);
