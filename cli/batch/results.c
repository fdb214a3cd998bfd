#include "cli/batch/results.h"

#include <jansson.h>
#include <string.h>

// Column offsets, counted from the end of the settings columns.
enum { COLUMN_OUTCOME, COLUMN_SIM_TIME, COLUMN_COLLISIONS, COLUMN_DIGEST, COLUMN_FIRST_METRIC };

// Indices in batch_results_t.measures.
enum { INDEX_SUCCESS_TIME, INDEX_GOAL_TIME, INDEX_FIRST_METRIC };

typedef struct {
    arena_t *arena;
    batch_results_t *results;
    csv_reader_t csv;
    json_t *condition_indices; // Maps the name of a condition to its index.
    run_record_t record;       // The previous row, whose settings the next may share.
    size_t reason_column, goal_met_column, category_column;
    LIST_OF(size_t) metric_columns;
} results_reader_t;

static bool read_header(results_reader_t *reader, error_info_t *error) {
    batch_results_t *results = reader->results;
    string_list_t header = csv_reader_copy_row(&reader->csv, reader->arena);
    size_t outcome_index = string_list_find(&header, "outcome");
    reader->reason_column = string_list_find(&header, "reason");
    reader->goal_met_column = string_list_find(&header, "goal_met");
    reader->category_column = string_list_find(&header, "reason_category");
    results->has_requirements = reader->goal_met_column < header.count;
    if (string_list_find(&header, "seed") != 0 ||
        string_list_find(&header, "digest") != outcome_index + COLUMN_DIGEST ||
        reader->reason_column == header.count ||
        results->has_requirements != (reader->category_column < header.count))
        return error_set_bad_input(error, "%s: expected the columns that `shoal batch` writes",
                                   reader->csv.path);
    results->columns = (string_list_t){header.items + 1, outcome_index - 1, outcome_index - 1};
    size_t case_index = string_list_find(&results->columns, CASE_COLUMN);
    results->factor_count = case_index + (case_index < results->columns.count);
    *LIST_PUSH(reader->arena, results->measures) = MEASURE_SUCCESS_TIME;
    *LIST_PUSH(reader->arena, results->measures) = MEASURE_GOAL_TIME;
    for (size_t i = outcome_index + COLUMN_FIRST_METRIC; i < header.count; i++) {
        if (i == reader->reason_column || i == reader->goal_met_column ||
            i == reader->category_column)
            continue;
        *LIST_PUSH(reader->arena, results->measures) = header.items[i];
        *LIST_PUSH(reader->arena, reader->metric_columns) = i;
    }
    return true;
}

// Sets the settings and the condition index of `reader->record` from the current row, and adds the
// condition if it is new.
static void resolve_condition(results_reader_t *reader) {
    arena_t *arena = reader->arena;
    batch_results_t *results = reader->results;
    run_record_t *record = &reader->record;
    bool has_same_settings = record->settings != NULL;
    for (size_t i = 0; has_same_settings && i < results->columns.count; i++)
        has_same_settings = strcmp(record->settings[i], reader->csv.fields.items[1 + i]) == 0;
    if (has_same_settings)
        return;
    record->settings = csv_reader_copy_row(&reader->csv, arena).items + 1;
    condition_summary_t condition = {.values = record->settings};
    const char *name = results_format_condition(arena, results, &condition);
    if (!json_object_get(reader->condition_indices, name)) {
        json_object_set_new_nocheck(reader->condition_indices, name,
                                    json_integer((json_int_t)results->conditions.count));
        condition.measure_stats = ARENA_NEW(arena, sample_stats_t, results->measures.count);
        *LIST_PUSH(arena, results->conditions) = condition;
    }
    record->condition_index =
        (size_t)json_integer_value(json_object_get(reader->condition_indices, name));
}

// Parses `text` into `value`. An empty field gives NaN.
static bool parse_number_field(const results_reader_t *reader, const char *text, double *value,
                               error_info_t *error) {
    *value = NAN;
    if (!*text || text_parse_number(text, value))
        return true;
    return error_set_bad_input(error, "%s, row %zu: expected a number, found `%s`",
                               reader->csv.path, reader->csv.row_number, text);
}

void results_count_failure(arena_t *arena, failure_group_list_t *groups,
                           const run_record_t *record) {
    if (!*record->reason_category)
        return;
    size_t index = 0;
    while (index < groups->count &&
           strcmp(groups->items[index].category, record->reason_category) != 0)
        index++;
    if (index == groups->count)
        *LIST_PUSH(arena, *groups) =
            (failure_group_t){record->reason_category, 0, record->seed, record->reason};
    failure_group_t group = groups->items[index];
    group.count++;
    for (; index && groups->items[index - 1].count < group.count; index--)
        groups->items[index] = groups->items[index - 1];
    groups->items[index] = group;
}

const char *results_format_failures(arena_t *arena, const failure_group_list_t *groups) {
    const char *text = groups->count ? "" : "none";
    for (size_t i = 0; i < groups->count; i++)
        text = arena_printf(arena, "%s%s%s %zu", text, i ? ", " : "", groups->items[i].category,
                            groups->items[i].count);
    return text;
}

// Sets the flags and the measures of `reader->record` from the current row.
static bool parse_record(results_reader_t *reader, error_info_t *error) {
    const batch_results_t *results = reader->results;
    run_record_t *record = &reader->record;
    const char *const *fields = reader->csv.fields.items;
    const char *const *result_fields = fields + 1 + results->columns.count;
    double collision_count, sim_time_s;
    if (!parse_number_field(reader, result_fields[COLUMN_COLLISIONS], &collision_count, error) ||
        !parse_number_field(reader, result_fields[COLUMN_SIM_TIME], &sim_time_s, error))
        return false;
    bool is_success = strcmp(result_fields[COLUMN_OUTCOME], outcome_names[OUTCOME_SUCCESS]) == 0;
    record->is_valid = strcmp(result_fields[COLUMN_OUTCOME], "invalid") != 0;
    record->succeeded = is_success && results->has_requirements;
    record->met_goal = results->has_requirements
                           ? strcasecmp(fields[reader->goal_met_column], "true") == 0
                           : is_success;
    record->collided = collision_count > 0;
    record->measures[INDEX_SUCCESS_TIME] = record->succeeded ? sim_time_s : NAN;
    record->measures[INDEX_GOAL_TIME] = record->met_goal ? sim_time_s : NAN;
    for (size_t i = 0; i < reader->metric_columns.count; i++)
        if (!parse_number_field(reader, fields[reader->metric_columns.items[i]],
                                &record->measures[INDEX_FIRST_METRIC + i], error))
            return false;
    return true;
}

// Copies the text fields of the current row to `reader->record`. A table without requirements has
// no categories, so its failures are grouped by outcome.
static void copy_text_fields(results_reader_t *reader) {
    arena_t *arena = reader->arena;
    run_record_t *record = &reader->record;
    const char *const *fields = reader->csv.fields.items;
    const char *const *result_fields = fields + 1 + reader->results->columns.count;
    record->seed = arena_printf(arena, "%s", fields[0]);
    record->outcome = arena_printf(arena, "%s", result_fields[COLUMN_OUTCOME]);
    record->digest = arena_printf(arena, "%s", result_fields[COLUMN_DIGEST]);
    record->reason = arena_printf(arena, "%s", fields[reader->reason_column]);
    if (reader->results->has_requirements)
        record->reason_category = arena_printf(arena, "%s", fields[reader->category_column]);
    else
        record->reason_category = record->met_goal ? "" : record->outcome;
}

static bool read_row(results_reader_t *reader, bool keep_all_records, error_info_t *error) {
    arena_t *arena = reader->arena;
    batch_results_t *results = reader->results;
    run_record_t *record = &reader->record;
    if (!parse_record(reader, error))
        return false;
    resolve_condition(reader);
    condition_summary_t *condition = &results->conditions.items[record->condition_index];
    condition->valid_count += record->is_valid;
    condition->success_count += record->succeeded;
    condition->goal_met_count += record->met_goal;
    condition->collided_count += record->collided;
    if (!record->is_valid) {
        if (!condition->invalid_count)
            condition->invalid_reason =
                arena_printf(arena, "%s", reader->csv.fields.items[reader->reason_column]);
        condition->invalid_count++;
    }
    for (size_t i = 0; i < results->measures.count; i++)
        sample_stats_add(&condition->measure_stats[i], record->measures[i]);
    results->row_count++;
    bool has_failed = results->has_requirements ? !record->succeeded : !record->met_goal;
    if (keep_all_records || (record->is_valid && (has_failed || record->collided))) {
        copy_text_fields(reader);
        if (record->is_valid)
            results_count_failure(arena, &condition->failures, record);
        *LIST_PUSH(arena, results->records) = *record;
        record->measures = ARENA_NEW(arena, double, results->measures.count);
    }
    return true;
}

bool results_read(arena_t *arena, const char *directory, bool keep_all_records,
                  batch_results_t *results, error_info_t *error) {
    *results = (batch_results_t){.directory = directory};
    if (!manifest_read(arena, directory, &results->manifest, error))
        return false;
    results_reader_t reader = {arena, results, .condition_indices = json_object()};
    bool ok = csv_reader_open(&reader.csv, arena, manifest_get_table_path(arena, directory, 0, 0),
                              true, error) &&
              read_header(&reader, error);
    reader.record.measures = ARENA_NEW(arena, double, results->measures.count);
    while (ok && csv_reader_read_row(&reader.csv))
        ok = read_row(&reader, keep_all_records, error);
    json_decref(reader.condition_indices);
    return csv_reader_close(&reader.csv) && ok;
}

const char *results_format_condition(arena_t *arena, const batch_results_t *results,
                                     const condition_summary_t *condition) {
    const char *name = "";
    for (size_t i = 0; i < results->factor_count; i++)
        name = arena_printf(arena, "%s%s%s=%s", name, i ? " " : "", results->columns.items[i],
                            condition->values[i]);
    return name;
}

static const char *const rate_names[] = {MEASURE_SUCCESS_RATE, MEASURE_GOAL_RATE,
                                         MEASURE_COLLISION_RATE};

bool results_is_rate(const char *measure) {
    for (size_t i = 0; i < COUNT_OF(rate_names); i++)
        if (strcmp(measure, rate_names[i]) == 0)
            return true;
    return false;
}

bool results_counts_towards_rate(const run_record_t *record, const char *measure) {
    if (strcmp(measure, MEASURE_SUCCESS_RATE) == 0)
        return record->succeeded;
    return strcmp(measure, MEASURE_GOAL_RATE) == 0 ? record->met_goal : record->collided;
}

bool results_has_measure(const batch_results_t *results, const char *measure) {
    if (results_is_rate(measure))
        return results->has_requirements || strcmp(measure, MEASURE_SUCCESS_RATE) != 0;
    size_t measure_index = string_list_find(&results->measures, measure);
    for (size_t i = 0; measure_index < results->measures.count && i < results->conditions.count;
         i++)
        if (results->conditions.items[i].measure_stats[measure_index].count)
            return true;
    return false;
}

interval_estimate_t results_estimate_measure(const batch_results_t *results,
                                             const condition_summary_t *condition,
                                             const char *measure) {
    if (strcmp(measure, MEASURE_SUCCESS_RATE) == 0)
        return estimate_proportion(condition->success_count, condition->valid_count);
    if (strcmp(measure, MEASURE_GOAL_RATE) == 0)
        return estimate_proportion(condition->goal_met_count, condition->valid_count);
    if (strcmp(measure, MEASURE_COLLISION_RATE) == 0)
        return estimate_proportion(condition->collided_count, condition->valid_count);
    size_t measure_index = string_list_find(&results->measures, measure);
    return estimate_mean(measure_index < results->measures.count
                             ? &condition->measure_stats[measure_index]
                             : &(sample_stats_t){0});
}

// Returns whether the measure at `time_index` equals the time to success or a metric, such as the
// time to capture, in every condition.
static bool is_time_redundant(const batch_results_t *results, size_t time_index) {
    bool is_redundant = false;
    for (size_t i = 0; i < results->measures.count && !is_redundant; i++) {
        is_redundant = i != time_index && i != INDEX_GOAL_TIME;
        for (size_t j = 0; j < results->conditions.count; j++) {
            const sample_stats_t *stats = results->conditions.items[j].measure_stats;
            is_redundant &= stats[i].count == stats[time_index].count &&
                            stats[i].mean == stats[time_index].mean;
        }
    }
    return is_redundant;
}

string_list_t results_list_measures(arena_t *arena, const batch_results_t *results) {
    string_list_t names = {0};
    for (size_t i = 0; i < COUNT_OF(rate_names); i++)
        if (results_has_measure(results, rate_names[i]))
            *LIST_PUSH(arena, names) = rate_names[i];
    for (size_t i = 0; i < results->measures.count; i++)
        if (results_has_measure(results, results->measures.items[i]) &&
            (i >= INDEX_FIRST_METRIC || !is_time_redundant(results, i)))
            *LIST_PUSH(arena, names) = results->measures.items[i];
    return names;
}

static void print_rates(const batch_results_t *results, const condition_summary_t *condition) {
    if (results->has_requirements) {
        interval_estimate_t success_rate =
            results_estimate_measure(results, condition, MEASURE_SUCCESS_RATE);
        printf("%zu of %zu succeeded (%.1f%%, 95%% interval %.1f to %.1f)",
               condition->success_count, condition->valid_count, success_rate.value,
               success_rate.low, success_rate.high);
        if (condition->success_count)
            printf(" in %.0f s on average", condition->measure_stats[INDEX_SUCCESS_TIME].mean);
    } else {
        printf("%zu runs", condition->valid_count);
    }
    printf("; %zu with a collision; %zu met the goal", condition->collided_count,
           condition->goal_met_count);
}

void results_print_summary(arena_t *arena, const batch_results_t *results) {
    if (!results->has_requirements)
        puts("This batch " LEGACY_BATCH_NOTICE);
    for (size_t i = 0; i < results->conditions.count; i++) {
        const condition_summary_t *condition = &results->conditions.items[i];
        if (results->factor_count)
            printf("%s: ", results_format_condition(arena, results, condition));
        if (condition->valid_count)
            print_rates(results, condition);
        if (condition->invalid_count)
            printf("%s%zu invalid: %s", condition->valid_count ? "; " : "",
                   condition->invalid_count, condition->invalid_reason);
        putchar('\n');
        for (size_t j = 0; j < condition->failures.count; j++) {
            const failure_group_t *group = &condition->failures.items[j];
            printf("  %zu %s, as with seed %s%s%s\n", group->count, group->category,
                   group->first_seed, *group->first_reason ? ": " : "", group->first_reason);
        }
    }
}
