#include "cli/batch/batch_report.h"

#include "cli/report/markup.h"
#include "cli/report/page.h"
#include "core/config/shell.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SERIES_PER_PLOT = 7, MAX_RERUN_COMMANDS = 10000, MEASURES_PER_TABLE = 4 };

// The distinct values of a factor, in axis order.
typedef struct {
    string_list_t values;
    bool is_numeric;
} factor_levels_t;

static int compare_numeric_strings(const void *a, const void *b) {
    double first = strtod(*(char *const *)a, NULL), second = strtod(*(char *const *)b, NULL);
    return (first > second) - (first < second);
}

static factor_levels_t collect_factor_levels(arena_t *arena, const batch_results_t *results,
                                             size_t factor_index) {
    factor_levels_t levels = {.is_numeric = true};
    for (size_t i = 0; i < results->conditions.count; i++) {
        const char *value = results->conditions.items[i].values[factor_index];
        if (!results->conditions.items[i].valid_count)
            continue;
        if (string_list_find(&levels.values, value) == levels.values.count)
            *LIST_PUSH(arena, levels.values) = value;
        levels.is_numeric &= text_parse_number(value, &(double){0});
    }
    if (levels.is_numeric && levels.values.count)
        qsort(levels.values.items, levels.values.count, sizeof *levels.values.items,
              compare_numeric_strings);
    return levels;
}

// The conditions that differ in only one factor, indexed by its level. A level without valid runs
// is NULL.
typedef struct {
    const char *name;
    const condition_summary_t **conditions;
} curve_t;

typedef struct {
    const char *key;
    factor_levels_t levels;
    const char *other_keys; // The other factors, whose values name a curve.
    LIST_OF(curve_t) curves;
} factor_view_t;

static const char *join_strings_except(arena_t *arena, const char *const *strings, size_t count,
                                       size_t excluded_index) {
    const char *joined = "";
    for (size_t i = 0; i < count; i++)
        if (i != excluded_index)
            joined = arena_printf(arena, "%s%s%s", joined, *joined ? ", " : "", strings[i]);
    return joined;
}

static factor_view_t build_factor_view(arena_t *arena, const batch_results_t *results,
                                       size_t factor_index) {
    factor_view_t view = {results->columns.items[factor_index],
                          collect_factor_levels(arena, results, factor_index),
                          .other_keys = join_strings_except(arena, results->columns.items,
                                                            results->factor_count, factor_index)};
    string_list_t names = {0};
    for (size_t i = 0; i < results->conditions.count; i++) {
        const condition_summary_t *condition = &results->conditions.items[i];
        if (!condition->valid_count)
            continue;
        const char *name =
            join_strings_except(arena, condition->values, results->factor_count, factor_index);
        size_t curve_index = string_list_find(&names, name);
        if (curve_index == names.count) {
            *LIST_PUSH(arena, names) = name;
            *LIST_PUSH(arena, view.curves) = (curve_t){
                name, ARENA_NEW(arena, const condition_summary_t *, view.levels.values.count)};
        }
        assert(curve_index < view.curves.count && view.curves.items);
        view.curves.items[curve_index]
            .conditions[string_list_find(&view.levels.values, condition->values[factor_index])] =
            condition;
    }
    return view;
}

// Returns whether numeric `levels` grow roughly geometrically, and so need a logarithmic axis.
static bool needs_log_scale(const factor_levels_t *levels) {
    size_t count = levels->values.count;
    if (!levels->is_numeric || count < 3)
        return false;
    double low = strtod(levels->values.items[0], NULL),
           high = strtod(levels->values.items[count - 1], NULL),
           middle = strtod(levels->values.items[(count - 1) / 2], NULL);
    return low > 0 && high >= 20 * low && middle < high / 5;
}

static void draw_curves(page_t *page, const batch_results_t *results, const factor_view_t *view,
                        size_t first_curve_index, const char *measure) {
    arena_t *arena = page->arena;
    const factor_levels_t *levels = &view->levels;
    plot_t plot = {
        arena, .x = {view->key, .is_logarithmic = needs_log_scale(levels)},
        .y = {markup_format_label(arena, measure), .includes_zero = results_is_rate(measure)},
        .staggered = true, .legend_title = view->other_keys};
    if (!levels->is_numeric)
        plot.x.categories = levels->values;
    for (size_t i = first_curve_index;
         i < view->curves.count && i < first_curve_index + MAX_SERIES_PER_PLOT; i++) {
        const curve_t *curve = &view->curves.items[i];
        plot_series_t *series =
            plot_add_series(&plot, results->factor_count > 1 ? curve->name : NULL,
                            PLOT_MARKERS | (levels->is_numeric ? PLOT_LINE : 0));
        for (size_t level_index = 0; level_index < levels->values.count; level_index++)
            if (curve->conditions[level_index])
                plot_add_estimate(
                    series,
                    levels->is_numeric ? strtod(levels->values.items[level_index], NULL)
                                       : (double)level_index,
                    results_estimate_measure(results, curve->conditions[level_index], measure));
    }
    page_add_plot(page, &plot, arena_printf(arena, "%s-by-%s", measure, view->key), "");
}

// Plots each of `measures` against one factor. Curves are never pooled, because runs that share a
// seed are not independent. Curves beyond MAX_SERIES_PER_PLOT continue in further plots.
static void write_factor_plots(page_t *page, const batch_results_t *results, size_t factor_index,
                               const string_list_t *measures) {
    enum { MAX_PLOTS_PER_MEASURE = 4 };
    arena_t *arena = page->arena;
    factor_view_t view = build_factor_view(arena, results, factor_index);
    if (view.levels.values.count < 2)
        return;
    page_add_heading(page, arena_printf(arena, "Against %s", view.key));
    size_t shown_count =
        (size_t)min_double((double)view.curves.count, MAX_PLOTS_PER_MEASURE * MAX_SERIES_PER_PLOT);
    if (shown_count < view.curves.count)
        page_add_paragraph(page,
                           arena_printf(arena,
                                        "These are the first %zu of the %zu combinations of the "
                                        "other keys. The table lists all of them.",
                                        shown_count, view.curves.count));
    for (size_t i = 0; i < measures->count; i++)
        for (size_t first_curve_index = 0; first_curve_index < shown_count;
             first_curve_index += MAX_SERIES_PER_PLOT)
            draw_curves(page, results, &view, first_curve_index, measures->items[i]);
}

// Formats the estimate of `measure`, with its sample count if only some valid runs have the
// measure.
static const char *format_measure(arena_t *arena, const batch_results_t *results,
                                  const condition_summary_t *condition, const char *measure) {
    interval_estimate_t estimate = results_estimate_measure(results, condition, measure);
    const char *text = estimate_to_string(arena, estimate);
    return estimate.sample_count && estimate.sample_count < condition->valid_count
               ? arena_printf(arena, "%s (%zu run%s)", text, estimate.sample_count,
                              estimate.sample_count > 1 ? "s" : "")
               : text;
}

static void write_condition_table(page_t *page, const batch_results_t *results,
                                  const char *const *measures, size_t measure_count) {
    arena_t *arena = page->arena;
    size_t factor_count = results->factor_count, column_count = factor_count + 1 + measure_count;
    const char **row = ARENA_NEW(arena, const char *, column_count);
    memcpy(row, results->columns.items, factor_count * sizeof *row);
    row[factor_count] = "Runs";
    for (size_t i = 0; i < measure_count; i++)
        row[factor_count + 1 + i] = markup_format_label(arena, measures[i]);
    page_close_group(page);
    page_add_row(page, row, column_count);
    for (size_t j = 0; j < results->conditions.count; j++) {
        const condition_summary_t *condition = &results->conditions.items[j];
        memcpy(row, condition->values, factor_count * sizeof *row);
        row[factor_count] = markup_format_number(arena, (double)condition->valid_count);
        for (size_t i = 0; i < measure_count; i++)
            row[factor_count + 1 + i] = format_measure(arena, results, condition, measures[i]);
        page_add_row(page, row, column_count);
    }
}

static void write_result_tables(page_t *page, const batch_results_t *results,
                                const string_list_t *measures) {
    page_add_heading(page, "Results");
    if (results->factor_count) {
        for (size_t i = 0; i < measures->count; i += MEASURES_PER_TABLE)
            write_condition_table(
                page, results, measures->items + i,
                (size_t)min_double((double)(measures->count - i), MEASURES_PER_TABLE));
        return;
    }
    PAGE_ADD_ROW(page, "Measure", "Mean and 95% interval");
    for (size_t i = 0; results->conditions.count && i < measures->count; i++)
        PAGE_ADD_ROW(
            page, markup_format_label(page->arena, measures->items[i]),
            format_measure(page->arena, results, results->conditions.items, measures->items[i]));
}

static void write_failures(page_t *page, const batch_results_t *results) {
    arena_t *arena = page->arena;
    size_t first_cell = results->factor_count ? 0 : 1;
    bool is_first = true;
    for (size_t i = 0; i < results->conditions.count; i++) {
        const condition_summary_t *condition = &results->conditions.items[i];
        for (size_t j = 0; j < condition->failures.count; j++) {
            const failure_group_t *group = &condition->failures.items[j];
            const char *header[] = {"Settings", "Reason", "Runs", "First seed", "Its cause"};
            const char *row[] = {results_format_condition(arena, results, condition),
                                 group->category, markup_format_number(arena, (double)group->count),
                                 group->first_seed, group->first_reason};
            if (is_first) {
                page_add_heading(page, "Failures by reason");
                page_add_row(page, header + first_cell, COUNT_OF(header) - first_cell);
            }
            is_first = false;
            page_add_row(page, row + first_cell, COUNT_OF(row) - first_cell);
        }
    }
}

static void write_invalid_runs(page_t *page, const batch_results_t *results) {
    bool is_first = true;
    for (size_t i = 0; i < results->conditions.count; i++) {
        const condition_summary_t *condition = &results->conditions.items[i];
        if (!condition->invalid_count)
            continue;
        if (is_first) {
            page_add_heading(page, "Runs that could not start");
            PAGE_ADD_ROW(page, "Settings", "Runs", "First error");
        }
        is_first = false;
        PAGE_ADD_ROW(page, results_format_condition(page->arena, results, condition),
                     markup_format_number(page->arena, (double)condition->invalid_count),
                     condition->invalid_reason);
    }
}

static void write_rerun_command(FILE *out, const batch_results_t *results,
                                const run_record_t *record) {
    arena_t *arena = arena_new();
    const char *command = arena_printf(arena, "shoal run %s%s --seed %s",
                                       shell_quote_argument(arena, results->manifest.scenario),
                                       results->manifest.allow_code ? " --allow-code" : "",
                                       shell_quote_argument(arena, record->seed));
    string_list_t run_overrides = {
        .items = sweep_plan_build_overrides(arena, &results->columns, record->settings)};
    while (run_overrides.items[run_overrides.count])
        run_overrides.count++;
    command = shell_append_options(arena, command, "--set", &results->manifest.overrides);
    fputs(shell_append_options(arena, command, "--set", &run_overrides), out);
    fprintf(out, "  # %s%s", shell_quote_argument(arena, record->outcome),
            record->collided ? ", with a collision" : "");
    if (results->has_requirements && *record->reason_category)
        fprintf(out, " (%s)", shell_quote_argument(arena, record->reason_category));
    fputc('\n', out);
    arena_destroy(&arena);
}

static void write_rerun_commands(page_t *page, const batch_results_t *results) {
    arena_t *arena = page->arena;
    const run_record_t *records = results->records.items;
    size_t command_count = (size_t)min_double((double)results->records.count, MAX_RERUN_COMMANDS);
    if (!command_count)
        return;
    page_add_heading(page, "Runs that failed or collided");
    page_add_paragraph(
        page, "Each command repeats one run exactly, from the directory where the batch was "
              "started. Add --console to watch it.");
    for (size_t start_index = 0, end_index = 0, size; start_index < command_count;
         start_index = end_index) {
        char *text;
        FILE *out = open_memstream(&text, &size);
        while (end_index < command_count &&
               records[end_index].condition_index == records[start_index].condition_index)
            write_rerun_command(out, results, &records[end_index++]);
        fclose(out);
        const char *name = results_format_condition(
            arena, results, &results->conditions.items[records[start_index].condition_index]);
        if (command_count <= 20)
            page_add_code(page, text);
        else
            page_add_collapsed_code(page,
                                    arena_printf(arena, "%s%s%zu run%s", name, *name ? ": " : "",
                                                 end_index - start_index,
                                                 end_index - start_index > 1 ? "s" : ""),
                                    text);
        free(text);
    }
    if (command_count < results->records.count)
        page_add_paragraph(page, arena_printf(arena, "runs.csv has %zu more.",
                                              results->records.count - command_count));
}

static void write_summary(page_t *page, const batch_results_t *results) {
    arena_t *arena = page->arena;
    condition_summary_t totals = {0};
    for (size_t i = 0; i < results->conditions.count; i++) {
        totals.success_count += results->conditions.items[i].success_count;
        totals.goal_met_count += results->conditions.items[i].goal_met_count;
        totals.collided_count += results->conditions.items[i].collided_count;
        totals.invalid_count += results->conditions.items[i].invalid_count;
    }
    page_add_summary_field(page, "Runs", markup_format_number(arena, (double)results->row_count));
    if (results->has_requirements)
        page_add_summary_field(page, "Succeeded",
                               markup_format_number(arena, (double)totals.success_count));
    page_add_summary_field(page, "Goal met",
                           markup_format_number(arena, (double)totals.goal_met_count));
    page_add_summary_field(page, "With a collision",
                           markup_format_number(arena, (double)totals.collided_count));
    if (totals.invalid_count)
        page_add_summary_field(page, "Could not start",
                               markup_format_number(arena, (double)totals.invalid_count));
    if (results->row_count < results->manifest.run_count)
        page_add_summary_field(page, "Incomplete: runs missing",
                               markup_format_number(arena, (double)(results->manifest.run_count -
                                                                    results->row_count)));
    if (!results->has_requirements)
        page_add_paragraph(page, "This batch " LEGACY_BATCH_NOTICE);
    page_add_code(page, results->manifest.command);
    page_add_collapsed_code(page, "Scenario file", results->manifest.scenario_text);
    page_add_paragraph(
        page, "Whiskers and brackets are 95% intervals: Wilson's for a proportion of the runs, "
              "and Student's for a mean. A mean is over the runs that have the metric.");
}

bool batch_report_write(arena_t *arena, const batch_results_t *results, const char *path,
                        error_info_t *error) {
    page_t page;
    if (!page_open(&page, arena, path, "Batch", results->manifest.scenario, error))
        return false;
    string_list_t measures = results_list_measures(arena, results);
    write_summary(&page, results);
    write_failures(&page, results);
    for (size_t factor_index = 0; factor_index < results->factor_count; factor_index++)
        write_factor_plots(&page, results, factor_index, &measures);
    write_result_tables(&page, results, &measures);
    write_invalid_runs(&page, results);
    write_rerun_commands(&page, results);
    return page_close(&page, error);
}

bool batch_report_generate(arena_t *arena, const char *source, const char *path,
                           error_info_t *error) {
    batch_results_t results;
    if (!results_read(arena, source, false, &results, error))
        return false;
    if (!results.has_requirements)
        puts("This batch " LEGACY_BATCH_NOTICE);
    return batch_report_write(arena, &results, path, error);
}
