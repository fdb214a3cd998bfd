#include "cli/batch/results_table.h"

#include "cli/batch/manifest.h"
#include "cli/formats/csv_reader.h"
#include "core/csv_writer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool report_write_error(const results_table_t *table, error_info_t *error) {
    return error_set_failure(error, "cannot write %s: %s", table->path, strerror(errno));
}

static bool flush_table(const results_table_t *table, error_info_t *error) {
    if (fflush(table->out) != 0)
        return report_write_error(table, error);
    return true;
}

// Returns the index of the metric `collisions`, which has a fixed column. The metrics before it
// precede the `reason` column, and those after it end the row, so that no column ever moves.
static size_t get_collisions_index(const metric_names_t *names) {
    return (size_t)metric_find_index(names, "collisions");
}

static string_list_t build_header(arena_t *arena, const sweep_plan_t *plan) {
    static const char *const fixed_columns[] = {"outcome", "sim_time_s", "collisions", "digest"};
    string_list_t header = {0};
    *LIST_PUSH(arena, header) = "seed";
    for (size_t i = 0; i < plan->columns.count; i++)
        *LIST_PUSH(arena, header) = plan->columns.items[i];
    for (size_t i = 0; i < COUNT_OF(fixed_columns); i++)
        *LIST_PUSH(arena, header) = fixed_columns[i];
    metric_names_t metric_names = metric_get_names();
    size_t collisions_index = get_collisions_index(&metric_names);
    for (size_t i = 0; i < collisions_index; i++)
        *LIST_PUSH(arena, header) = metric_names.items[i];
    *LIST_PUSH(arena, header) = "reason";
    *LIST_PUSH(arena, header) = "goal_met";
    *LIST_PUSH(arena, header) = "reason_category";
    for (size_t i = collisions_index + 1; i < metric_names.count; i++)
        *LIST_PUSH(arena, header) = metric_names.items[i];
    return header;
}

// Counts an existing row. Returns false if its seed is not that of the shard's next run.
static bool accept_existing_row(results_table_t *table, const string_list_t *fields) {
    const sweep_plan_t *plan = table->plan;
    size_t run_index = shard_get_run_index(table->shard, table->row_count);
    if (run_index >= plan->run_count ||
        strtoull(fields->items[0], NULL, 10) != sweep_plan_get_seed(plan, run_index))
        return false;
    const char *const *result_fields = fields->items + 1 + plan->columns.count;
    table->row_count++;
    table->success_count += strcmp(result_fields[0], outcome_names[OUTCOME_SUCCESS]) == 0;
    if (*result_fields[3]) {
        table->reference_run_index = run_index;
        snprintf(table->reference_digest, sizeof table->reference_digest, "%s", result_fields[3]);
    }
    return true;
}

// Validates the existing rows against the plan, and sets `end_offset` to the end of the last
// complete row.
static bool scan_existing_rows(results_table_t *table, arena_t *arena, size_t column_count,
                               size_t *end_offset, error_info_t *error) {
    csv_reader_t reader;
    bool matches_plan = csv_reader_open(&reader, arena, table->path, true, error) &&
                        (!reader.row_number ||
                         (reader.fields.count == column_count && !strchr(reader.raw_row, '\r')));
    while (matches_plan && csv_reader_read_row(&reader))
        matches_plan = accept_existing_row(table, &reader.fields);
    *end_offset = reader.end_offset;
    if (!csv_reader_close(&reader))
        return false;
    if (!matches_plan)
        return error_set_bad_input(error,
                                   "%s, row %zu, is not as this batch wrote it; choose another "
                                   "--out, or add --force to restart",
                                   table->path, reader.row_number);
    return true;
}

bool results_table_open(results_table_t *table, arena_t *arena, bool overwrite,
                        error_info_t *error) {
    string_list_t header = build_header(arena, table->plan);
    size_t end_offset = 0;
    table->out = fopen(table->path, "ae");
    if (!table->out)
        return report_write_error(table, error);
    if (!manifest_lock_table(fileno(table->out), table->path, error) ||
        (!overwrite && !scan_existing_rows(table, arena, header.count, &end_offset, error)))
        return false;
    if (ftruncate(fileno(table->out), (off_t)end_offset) != 0)
        return report_write_error(table, error);
    for (size_t i = 0; !end_offset && i < header.count; i++)
        csv_write_string(table->out, header.items[i], i + 1 < header.count ? ',' : '\n');
    return flush_table(table, error);
}

bool results_table_append_row(results_table_t *table, const results_row_t *row,
                              error_info_t *error) {
    const sweep_plan_t *plan = table->plan;
    const run_result_t *result = &row->result;
    FILE *out = table->out;
    size_t run_index = shard_get_run_index(table->shard, table->row_count);
    table->row_count++;
    table->success_count += row->is_valid && result->score.outcome == OUTCOME_SUCCESS;
    fprintf(out, "%" PRIu64 ",", sweep_plan_get_seed(plan, run_index));
    for (size_t i = 0; i < plan->columns.count; i++)
        csv_write_string(
            out, sweep_plan_get_value(plan, sweep_plan_get_condition_index(plan, run_index), i),
            ',');
    csv_write_string(out, row->is_valid ? outcome_names[result->score.outcome] : "invalid", ',');
    csv_write_number(out, row->is_valid ? result->sim_time_s : NAN, 9, ',');
    csv_write_number(out, row->is_valid ? (double)result->score.collision_count : NAN, 0, ',');
    csv_write_string(out, result->digest, ',');
    metric_names_t metric_names = metric_get_names();
    size_t collisions_index = get_collisions_index(&metric_names);
    for (size_t i = 0; i < collisions_index; i++)
        csv_write_number(out, row->is_valid ? result->score.metrics[i] : NAN, 6, ',');
    csv_write_string(out, row->reason ? row->reason : "", ',');
    csv_write_string(out, result->score.is_goal_met ? "true" : "false", ',');
    const char *category = row->is_valid ? result->score.reason.category : "invalid";
    csv_write_string(out, category ? category : "", ',');
    for (size_t i = collisions_index + 1; i < metric_names.count; i++)
        csv_write_number(out, row->is_valid ? result->score.metrics[i] : NAN, 6,
                         i + 1 < metric_names.count ? ',' : '\n');
    return flush_table(table, error);
}

void results_table_close(results_table_t *table) {
    if (table->out)
        fclose(table->out);
    table->out = NULL;
}
