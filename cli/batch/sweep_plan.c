#include "cli/batch/sweep_plan.h"

#include "core/version.h"
#include "runner/runner.h"
#include "runner/scenario/input_paths.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { MAX_RUNS = 10000000 };

static bool parse_seed(const char *text, double *seed) {
    return text_parse_number(text, seed) && *seed >= 0 && *seed <= MAX_SEED &&
           *seed == floor(*seed);
}

static int compare_seeds(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

// Rejects a repeated seed, which would count as two samples and narrow the confidence intervals.
static bool check_seeds_distinct(arena_t *arena, const sweep_plan_t *plan, error_info_t *error) {
    uint64_t *seeds = arena_copy(arena, plan->seeds.items, plan->seeds.count * sizeof *seeds);
    qsort(seeds, plan->seeds.count, sizeof *seeds, compare_seeds);
    for (size_t i = 1; i < plan->seeds.count; i++)
        if (seeds[i] == seeds[i - 1])
            return error_set_bad_input(error, "--seeds: seed %" PRIu64 " is given twice", seeds[i]);
    return true;
}

static bool parse_seed_ranges(arena_t *arena, sweep_plan_t *plan, const char *text,
                              error_info_t *error) {
    string_list_t ranges = options_split_list(arena, text);
    for (size_t i = 0; i < ranges.count; i++) {
        char *last_text = (char *)ranges.items[i];
        const char *first_text = strsep(&last_text, "-");
        double first, last;
        if (!parse_seed(first_text, &first) ||
            !parse_seed(last_text ? last_text : first_text, &last) || last < first)
            return error_set_bad_input(
                error, "--seeds: expected seeds and rising ranges, as in 1-100,250; found `%s`",
                text);
        if ((double)plan->seeds.count + last - first >= MAX_RUNS)
            return error_set_bad_input(error, "--seeds: expected at most %d seeds; found `%s`",
                                       MAX_RUNS, text);
        for (uint64_t seed = (uint64_t)first; seed <= (uint64_t)last; seed++)
            *LIST_PUSH(arena, plan->seeds) = seed;
    }
    return check_seeds_distinct(arena, plan, error);
}

// Adds `text` to the set `seen`. Returns false if it was already present.
static bool insert_unique(json_t *seen, const char *text) {
    if (json_object_get(seen, text))
        return false;
    return json_object_set_new_nocheck(seen, text, json_null()) == 0;
}

static bool add_column(arena_t *arena, sweep_plan_t *plan, const char *key, error_info_t *error) {
    if (string_list_find(&plan->columns, key) < plan->columns.count)
        return error_set_bad_input(error, "--sweep: %s is swept twice", key);
    *LIST_PUSH(arena, plan->columns) = key;
    return true;
}

static bool multiply_run_count(sweep_plan_t *plan, size_t level_count, error_info_t *error) {
    plan->condition_count *= level_count;
    plan->run_count *= level_count;
    if (plan->run_count > MAX_RUNS)
        return error_set_bad_input(error, "expected at most %d runs in a batch; found at least %zu",
                                   MAX_RUNS, plan->run_count);
    return true;
}

static bool parse_sweep(arena_t *arena, sweep_plan_t *plan, const char *text, error_info_t *error) {
    char *values = arena_printf(arena, "%s", text);
    const char *key = strsep(&values, "=");
    if (!values || !*key || !*values)
        return error_set_bad_input(error, "--sweep: expected KEY=A,B; found `%s`", text);
    if (strcmp(key, "seed") == 0 || strcmp(key, CASE_COLUMN) == 0)
        return error_set_bad_input(error, "--sweep: give %ss with --%ss", key, key);
    sweep_t *sweep = LIST_PUSH(arena, plan->sweeps);
    *sweep = (sweep_t){key, options_split_list(arena, values)};
    for (size_t i = 0; i < sweep->values.count; i++)
        if (string_list_find(&sweep->values, sweep->values.items[i]) != i)
            return error_set_bad_input(error, "--sweep: %s=%s is given twice", key,
                                       sweep->values.items[i]);
    return add_column(arena, plan, key, error) &&
           multiply_run_count(plan, sweep->values.count, error);
}

static bool add_case(arena_t *arena, sweep_plan_t *plan, const batch_case_t *entry, json_t *seen,
                     error_info_t *error) {
    double seed = 0;
    if (entry->seed && !parse_seed(entry->seed, &seed))
        return error_set_bad_input(error, "%s: expected a seed in every case, found `%s`",
                                   plan->cases_path, entry->seed);
    if (entry->seed)
        *LIST_PUSH(arena, plan->seeds) = (uint64_t)seed;
    if (insert_unique(seen, arena_printf(arena, "%.0f %s", seed, entry->name)))
        return true;
    return error_set_bad_input(
        error, "%s: the case `%s` is given twice%s; a column `case` names each case",
        plan->cases_path, entry->name, entry->seed ? " for one seed" : "");
}

static bool add_cases(arena_t *arena, sweep_plan_t *plan, error_info_t *error) {
    const case_list_t *cases = &plan->cases;
    json_t *seen = json_object();
    bool ok = add_column(arena, plan, CASE_COLUMN, error);
    for (size_t i = 0; ok && i < cases->keys.count; i++)
        ok = add_column(arena, plan, cases->keys.items[i], error);
    for (size_t i = 0; ok && i < cases->entries.count; i++)
        ok = add_case(arena, plan, &cases->entries.items[i], seen, error);
    json_decref(seen);
    return ok && multiply_run_count(plan, cases->entries.count, error);
}

static void hash_bytes(sweep_plan_t *plan, const void *data, size_t size) {
    plan->signature = XXH3_64bits_withSeed(data, size, plan->signature);
}

static void hash_strings(sweep_plan_t *plan, const char *const *strings, size_t count) {
    for (size_t i = 0; i < count; i++)
        hash_bytes(plan, strings[i], strlen(strings[i]) + 1);
}

static const char **get_condition_values(arena_t *arena, const sweep_plan_t *plan,
                                         size_t condition_index) {
    const char **values = ARENA_NEW(arena, const char *, plan->columns.count);
    for (size_t i = 0; i < plan->columns.count; i++)
        values[i] = sweep_plan_get_value(plan, condition_index, i);
    return values;
}

// Adds a condition's values, models and input files to the signature. Returns whether the condition
// can run. An invalid scenario sets `error`; a user controller that is not allowed or does not load
// sets `controller_error`.
static bool hash_condition(arena_t *plan_arena, sweep_plan_t *plan, size_t condition_index,
                           error_info_t *error, error_info_t *controller_error) {
    arena_t *arena = arena_new();
    hash_strings(plan, get_condition_values(arena, plan, condition_index), plan->columns.count);
    const scenario_t *scenario = sweep_plan_load_scenario(plan, condition_index, error);
    for (size_t i = 0; scenario && i < scenario->artifact_hashes.count; i++)
        hash_bytes(plan, &scenario->artifact_hashes.items[i]->hash, sizeof(uint64_t));
    for (size_t i = 0; scenario && i < scenario->inputs.count; i++)
        hash_bytes(plan, &scenario->inputs.items[i]->hash, sizeof(uint64_t));
    if (scenario)
        input_paths_add_scenario(plan_arena, &plan->input_paths, scenario);
    bool is_valid = scenario && runner_check_user_controllers(scenario, controller_error);
    scenario_destroy(&scenario);
    arena_destroy(&arena);
    return is_valid;
}

// Fails if a case is invalid with every combination of swept values, as a stray row of a
// spreadsheet is. `is_case_valid` is indexed by case.
static bool check_cases_valid(const sweep_plan_t *plan, const bool *is_case_valid,
                              error_info_t *error) {
    for (size_t i = 0; i < plan->cases.entries.count; i++) {
        if (is_case_valid[i])
            continue;
        error_info_t cause = {0};
        const scenario_t *scenario = sweep_plan_load_scenario(plan, i, &cause);
        scenario_destroy(&scenario);
        return error_set_bad_input(error, "%s: case %zu, `%.100s`: %s", plan->cases_path, i + 1,
                                   plan->cases.entries.items[i].name, cause.message);
    }
    return true;
}

// Computes `plan->signature`. Some conditions may be invalid, but if all are, the scenario or the
// flags are wrong, and this fails with the error of the first.
static bool compute_signature(arena_t *arena, sweep_plan_t *plan, error_info_t *error) {
    hash_bytes(plan, SHOAL_VERSION, sizeof SHOAL_VERSION);
    hash_bytes(plan, plan->source.text, plan->source.size);
    hash_bytes(plan, plan->seeds.items, plan->seeds.count * sizeof *plan->seeds.items);
    hash_strings(plan, plan->source.overrides.items, plan->source.overrides.count);
    hash_strings(plan, plan->columns.items, plan->columns.count);
    metric_names_t metric_names = metric_get_names();
    hash_strings(plan, metric_names.items, metric_names.count);
    size_t case_count = plan->cases.entries.count;
    bool any_valid = false, *is_case_valid = ARENA_NEW(arena, bool, case_count + 1);
    error_info_t ignored_error, controller_error = {0};
    for (size_t condition_index = 0;
         condition_index < plan->condition_count && !controller_error.exit_status;
         condition_index++) {
        bool is_valid = hash_condition(arena, plan, condition_index,
                                       condition_index ? &ignored_error : error, &controller_error);
        any_valid |= is_valid;
        if (case_count)
            is_case_valid[condition_index % case_count] |= is_valid;
    }
    if (controller_error.exit_status)
        *error = controller_error;
    return any_valid && !controller_error.exit_status &&
           check_cases_valid(plan, is_case_valid, error);
}

bool sweep_plan_build(arena_t *arena, sweep_plan_t *plan, error_info_t *error) {
    if (plan->cases_path && !cases_read(arena, plan->cases_path, &plan->cases, error))
        return false;
    if (plan->cases.has_seeds && plan->seeds_argument)
        return error_set_bad_input(error, "%s gives each case its seed, so leave out --seeds",
                                   plan->cases_path);
    if (!plan->cases.has_seeds && !plan->seeds_argument)
        return error_set_bad_input(error, "missing --seeds A-B; see `shoal batch --help`");
    if (plan->seeds_argument && !parse_seed_ranges(arena, plan, plan->seeds_argument, error))
        return false;
    plan->condition_count = 1;
    plan->run_count = plan->cases.has_seeds ? 1 : plan->seeds.count;
    for (size_t i = 0; i < plan->sweep_arguments.count; i++)
        if (!parse_sweep(arena, plan, plan->sweep_arguments.items[i], error))
            return false;
    if (plan->cases_path && !add_cases(arena, plan, error))
        return false;
    if (!scenario_read(arena, &plan->source, error))
        return false;
    *LIST_PUSH(arena, plan->input_paths) = plan->source.path;
    if (plan->cases_path)
        *LIST_PUSH(arena, plan->input_paths) = plan->cases_path;
    return compute_signature(arena, plan, error);
}

const char *sweep_plan_get_value(const sweep_plan_t *plan, size_t condition_index,
                                 size_t column_index) {
    size_t case_count = plan->cases.entries.count, sweep_count = plan->sweeps.count;
    if (column_index >= sweep_count) {
        assert(case_count);
        const batch_case_t *entry = &plan->cases.entries.items[condition_index % case_count];
        return column_index == sweep_count ? entry->name
                                           : entry->values[column_index - sweep_count - 1];
    }
    condition_index /= case_count ? case_count : 1;
    for (size_t sweep_index = column_index + 1; sweep_index < sweep_count; sweep_index++)
        condition_index /= plan->sweeps.items[sweep_index].values.count;
    const string_list_t *values = &plan->sweeps.items[column_index].values;
    return values->items[condition_index % values->count];
}

// The case's overrides come first, so that a sweep can vary a key within a list or a map that the
// case sets.
const char **sweep_plan_build_overrides(arena_t *arena, const string_list_t *columns,
                                        const char *const *values) {
    const char **overrides = ARENA_NEW(arena, const char *, columns->count + 1), **next = overrides;
    size_t case_index = string_list_find(columns, CASE_COLUMN);
    for (size_t i = case_index + 1; i < columns->count; i++)
        if (*values[i])
            *next++ = arena_printf(arena, "%s=%s", columns->items[i], values[i]);
    for (size_t i = 0; i < case_index; i++)
        *next++ = arena_printf(arena, "%s=%s", columns->items[i], values[i]);
    return overrides;
}

const scenario_t *sweep_plan_load_scenario(const sweep_plan_t *plan, size_t condition_index,
                                           error_info_t *error) {
    arena_t *arena = arena_new();
    const scenario_t *scenario = scenario_load_with_overrides(
        &plan->source,
        sweep_plan_build_overrides(arena, &plan->columns,
                                   get_condition_values(arena, plan, condition_index)),
        error);
    arena_destroy(&arena);
    return scenario;
}
