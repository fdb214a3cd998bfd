#include "cli/reproduce/experiment_report.h"

#include "cli/report/training_report.h"
#include "core/csv_writer.h"
#include "core/os/atomic_file.h"
#include "core/os/files.h"

static void write_csv_numbers(FILE *out, const double *values, size_t value_count,
                              char terminator) {
    for (size_t i = 0; i < value_count; i++)
        csv_write_number(out, values[i], 6, i + 1 < value_count ? ',' : terminator);
}

static bool write_results_csv(const experiment_context_t *context, const report_section_t *sections,
                              size_t section_count) {
    atomic_file_t file;
    if (!atomic_file_open(&file, context->arena,
                          arena_printf(context->arena, "%s/results.csv", context->output_directory),
                          context->error))
        return false;
    fputs("experiment,measure,published,method,method_low,method_high,method_count,best,best_low,"
          "best_high,best_count\n",
          file.stream);
    for (const report_section_t *section = sections; section < sections + section_count; section++)
        for (size_t i = 0; i < section->results.count; i++) {
            const experiment_result_t *result = &section->results.items[i];
            csv_write_string(file.stream, section->experiment->name, ',');
            csv_write_string(file.stream, result->measure, ',');
            csv_write_string(file.stream, result->published ? result->published : "", ',');
            for (variant_t variant = VARIANT_PAPER; variant < VARIANT_COUNT; variant++) {
                interval_estimate_t estimate = result->estimates[variant];
                write_csv_numbers(file.stream,
                                  (double[]){estimate.value, estimate.low, estimate.high,
                                             (double)estimate.sample_count},
                                  4, variant == VARIANT_BEST ? '\n' : ',');
            }
        }
    return atomic_file_commit(&file, context->error);
}

// Writes the points of `plot`. A row with an empty x or y marks a break in a line.
static void write_plot_csv(const plot_t *plot, FILE *out) {
    fputs("series,x,y,low,high\n", out);
    for (size_t i = 0; i < plot->series.count; i++) {
        const plot_series_t *series = plot->series.items[i];
        for (size_t j = 0; j < series->points.count; j++) {
            const plot_point_t *point = &series->points.items[j];
            csv_write_string(out, series->name ? series->name : "", ',');
            if (plot->x.categories.count && point->x == floor(point->x))
                csv_write_string(out, plot->x.categories.items[(size_t)point->x], ',');
            else
                csv_write_number(out, plot->x.categories.count ? NAN : point->x, 6, ',');
            write_csv_numbers(out, (double[]){point->y, point->low, point->high}, 3, '\n');
        }
    }
}

static bool save_figure(const experiment_context_t *context, const figure_t *figure,
                        const char *extension, void (*write)(const plot_t *plot, FILE *out)) {
    const char *directory = arena_printf(context->arena, "%s/figures", context->output_directory);
    atomic_file_t file;
    if (!files_make_directories(directory, context->error) ||
        !atomic_file_open(
            &file, context->arena,
            arena_printf(context->arena, "%s/%s.%s", directory, figure->name, extension),
            context->error))
        return false;
    write(figure->plot, file.stream);
    return atomic_file_commit(&file, context->error);
}

// Adds a table row for `result`. If `experiment_name` is NULL, the row has no experiment column.
static void write_result_row(page_t *page, const char *experiment_name,
                             const experiment_result_t *result) {
    const char *published = result->published ? result->published : "–";
    const char *cells[] = {experiment_name, result->measure, published,
                           estimate_to_string(page->arena, result->estimates[VARIANT_PAPER]),
                           estimate_to_string(page->arena, result->estimates[VARIANT_BEST])};
    size_t first_index = experiment_name ? 0 : 1;
    page_add_row(page, cells + first_index, COUNT_OF(cells) - first_index);
}

#define RESULT_COLUMN_TITLES                                                                       \
    "Measure", "The paper's figure", "Its method, as we built it", variant_titles[VARIANT_BEST]

static const char *describe_models(arena_t *arena, const experiment_context_t *context) {
    if (!context->retrain)
        return "the built-in models";
    if (context->training_limit_min > 0)
        return arena_printf(arena, "new models, each trained for at most %g min",
                            context->training_limit_min);
    return "models trained from scratch";
}

static void write_summary(page_t *page, const experiment_context_t *context,
                          const report_section_t *sections, size_t section_count) {
    page_add_paragraph(
        page, "Wen et al., “Research on Multiple-AUVs Collaborative Detection and Surrounding "
              "Attack Simulation”, Sensors 24(2) 437, 2024, is the source of the mission's "
              "experiments. The follower is that of the second paper, doi:10.53656/ped21-6s.12swa. "
              "Both omit parameters, and the assumptions under each experiment say what we chose, "
              "so the first column is not directly comparable with the others.");
    page_add_paragraph(
        page,
        arena_printf(page->arena,
                     "The other two were measured for this report, on seeds 1 to %zu, with %s. "
                     "Brackets, whiskers and bands are 95%% intervals. results.csv has these "
                     "tables, figures/ each figure as SVG and CSV, and batches/ the runs.",
                     context->seed_count, describe_models(page->arena, context)));
    if (section_count == 1)
        return;
    PAGE_ADD_ROW(page, "Experiment", RESULT_COLUMN_TITLES);
    for (const report_section_t *section = sections; section < sections + section_count; section++)
        for (size_t i = 0, shown_count = 0; i < section->results.count; i++) {
            if (!section->results.items[i].is_key_result)
                continue;
            write_result_row(page, shown_count ? "" : section->experiment->name,
                             &section->results.items[i]);
            shown_count++;
        }
}

static bool write_section(page_t *page, const experiment_context_t *context,
                          const report_section_t *section) {
    page_add_heading(page, section->experiment->title);
    page_add_paragraph(page, section->experiment->description);
    PAGE_ADD_ROW(page, RESULT_COLUMN_TITLES);
    for (size_t i = 0; i < section->results.count; i++)
        write_result_row(page, NULL, &section->results.items[i]);
    for (size_t i = 0; i < section->figures.count; i++) {
        const figure_t *figure = &section->figures.items[i];
        page_add_plot(page, figure->plot, figure->name, figure->caption);
        if (!save_figure(context, figure, "svg", plot_write_svg) ||
            !save_figure(context, figure, "csv", write_plot_csv))
            return false;
    }
    page_add_subheading(page, "Assumptions");
    for (const char *const *assumption = section->experiment->assumptions; *assumption;
         assumption++)
        page_add_list_item(page, *assumption);
    return true;
}

bool experiment_report_write(const experiment_context_t *context, const report_section_t *sections,
                             size_t section_count) {
    page_t page;
    if (!write_results_csv(context, sections, section_count) ||
        !page_open(&page, context->arena,
                   arena_printf(context->arena, "%s/report.html", context->output_directory),
                   "Reproduction", "The papers' experiments, rerun", context->error))
        return false;
    bool ok = true;
    write_summary(&page, context, sections, section_count);
    for (size_t i = 0; ok && i < section_count; i++)
        ok = write_section(&page, context, &sections[i]);
    if (ok && context->trained_model_paths.count) {
        page_add_heading(&page, "Training");
        ok = training_report_add_curves(&page, &context->trained_model_paths, context->error);
    }
    ok = ok && page_close(&page, context->error);
    atomic_file_discard(&page.file);
    return ok;
}
