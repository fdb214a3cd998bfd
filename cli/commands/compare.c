// `shoal compare`: writes the comparison of two batches as text, HTML and CSV.
#include "cli/batch/comparison.h"
#include "cli/commands/commands.h"
#include "cli/report/markup.h"
#include "cli/report/page.h"
#include "core/csv_writer.h"
#include "core/os/atomic_file.h"
#include "core/utf8.h"
#include "runner/run_directory.h"

// Returns whether the confidence interval of `change` excludes zero.
static bool is_significant(interval_estimate_t change) {
    return change.low > 0 || change.high < 0;
}

static void print_match(const comparison_t *comparison, const condition_match_t *match) {
    printf("\n%s%s%zu pairs, %zu with the same digest\n",
           utf8_make_printable(arena_printf(comparison->arena, "%s", match->name)),
           *match->name ? ": " : "", match->pair_count, match->identical_digest_count);
    printf("  %-28s %11s %11s %11s %11s %11s %7s\n", "", "A", "B", "B - A", "95% from", "to",
           "pairs");
    for (size_t i = 0; i < comparison->measures.count; i++) {
        const paired_difference_t *row = &match->differences[i];
        const double values[] = {row->estimates[0].value, row->estimates[1].value, row->delta.value,
                                 row->delta.low, row->delta.high};
        if (!row->delta.sample_count)
            continue;
        double magnitude = fmax(fabs(values[0]), fabs(values[1]));
        int decimals = markup_get_decimals(fmax(magnitude, row->delta.high - row->delta.low) / 10);
        printf("  %-28s", comparison->measures.items[i]);
        for (size_t j = 0; j < COUNT_OF(values); j++) {
            if (isnan(values[j]))
                printf(" %11s", "-");
            else
                printf(" %11.*f", decimals, values[j]);
        }
        printf(" %7zu%s\n", row->delta.sample_count, is_significant(row->delta) ? " *" : "");
    }
    for (int i = 0; i < 2; i++)
        printf("  failures of %c by reason: %s\n", 'A' + i,
               results_format_failures(comparison->arena, &match->failures[i]));
}

static bool write_comparison_csv(const comparison_t *comparison, const char *path,
                                 error_info_t *error) {
    atomic_file_t file;
    if (!atomic_file_open(&file, comparison->arena, path, error))
        return false;
    fputs("settings,metric,pairs,a,b,difference,low,high\n", file.stream);
    for (size_t i = 0; i < comparison->matches.count; i++)
        for (size_t j = 0; j < comparison->measures.count; j++) {
            const paired_difference_t *row = &comparison->matches.items[i].differences[j];
            const double values[] = {(double)row->delta.sample_count,
                                     row->estimates[0].value,
                                     row->estimates[1].value,
                                     row->delta.value,
                                     row->delta.low,
                                     row->delta.high};
            csv_write_string(file.stream, comparison->matches.items[i].name, ',');
            csv_write_string(file.stream, comparison->measures.items[j], ',');
            for (size_t k = 0; k < COUNT_OF(values); k++)
                csv_write_number(file.stream, values[k], 6, k + 1 < COUNT_OF(values) ? ',' : '\n');
        }
    return atomic_file_commit(&file, error);
}

static void plot_difference(page_t *page, const comparison_t *comparison, size_t measure_index) {
    const char *name = comparison->measures.items[measure_index];
    plot_t plot = {page->arena, .x = {comparison->matches.items->keys},
                   .y = {markup_format_label(page->arena, name)}, .height_px = 240};
    plot_series_t *difference_series = plot_add_series(&plot, "B − A", PLOT_MARKERS),
                  *zero_line = plot_add_series(&plot, NULL, PLOT_LINE | PLOT_DASHED);
    for (size_t i = 0; i < comparison->matches.count; i++) {
        *LIST_PUSH(page->arena, plot.x.categories) = comparison->matches.items[i].values;
        plot_add_estimate(difference_series, (double)i,
                          comparison->matches.items[i].differences[measure_index].delta);
    }
    zero_line->colour = PLOT_GREY;
    plot_add_point(zero_line, -0.5, 0);
    plot_add_point(zero_line, (double)comparison->matches.count - 0.5, 0);
    page_add_plot(page, &plot, name, "");
}

#define SIGNIFICANCE_NOTE                                                                          \
    "A * marks a 95% interval that leaves out zero, as one in twenty does by chance."

static bool write_comparison_report(const comparison_t *comparison, const char *path,
                                    error_info_t *error) {
    arena_t *arena = comparison->arena;
    const batch_results_t *a = &comparison->batches[0], *b = &comparison->batches[1];
    page_t page;
    if (!page_open(&page, arena, path, "Comparison",
                   arena_printf(arena, "%s and %s", a->directory, b->directory), error))
        return false;
    page_add_code(&page,
                  arena_printf(arena, "A: %s\nB: %s", a->manifest.command, b->manifest.command));
    page_add_paragraph(&page, "Runs are paired by seed. " SIGNIFICANCE_NOTE);
    for (int i = 0; i < 2; i++)
        if (!comparison->batches[i].has_requirements)
            page_add_paragraph(&page, arena_printf(arena, "%c " LEGACY_BATCH_NOTICE, 'A' + i));
    for (size_t i = 0; comparison->matches.count > 1 && i < comparison->measures.count; i++)
        plot_difference(&page, comparison, i);
    for (size_t i = 0; i < comparison->matches.count; i++) {
        const condition_match_t *match = &comparison->matches.items[i];
        page_add_heading(&page, *match->name ? match->name : "Differences");
        PAGE_ADD_ROW(&page, "Measure", "A", "B", "B − A", "", "Pairs");
        for (size_t j = 0; j < comparison->measures.count; j++) {
            const paired_difference_t *row = &match->differences[j];
            PAGE_ADD_ROW(&page, markup_format_label(arena, comparison->measures.items[j]),
                         estimate_to_string(arena, row->estimates[0]),
                         estimate_to_string(arena, row->estimates[1]),
                         estimate_to_string(arena, row->delta),
                         is_significant(row->delta) ? "*" : "",
                         markup_format_number(arena, (double)row->delta.sample_count));
        }
        for (int j = 0; j < 2; j++)
            page_add_paragraph(&page,
                               arena_printf(arena, "Failures of %c by reason: %s.", 'A' + j,
                                            results_format_failures(arena, &match->failures[j])));
    }
    return page_close(&page, error);
}

static bool write_outputs(const comparison_t *comparison, const char *directory,
                          const char *report_path, bool force, error_info_t *error) {
    const char *csv_path = arena_printf(comparison->arena, "%s/compare.csv", directory);
    file_lock_t lock = {0};
    bool ok = output_directory_lock_update(&lock, comparison->arena, directory, error) &&
              output_check_absent(csv_path, force, error) &&
              output_check_absent(report_path, force, error) &&
              write_comparison_csv(comparison, csv_path, error) &&
              write_comparison_report(comparison, report_path, error);
    file_lock_release(&lock);
    return ok;
}

bool compare_main(arena_t *arena, int argc, char **argv, error_info_t *error) {
    const char *directories[2] = {0}, *output_directory = NULL;
    bool force = false;
    const option_t options[] = {{"out", "DIR", "also write compare.html and compare.csv into DIR",
                                 .string = &output_directory},
                                FORCE_OPTION(force),
                                {0}};
    const usage_t usage = {.command = "compare",
                           .operand_name = "BATCH BATCH",
                           .second_operand = &directories[1],
                           .options = options,
                           .description =
                               "Prints how the second batch differs from the first in each "
                               "metric, paired by seed, with 95% intervals.",
                           .example = "shoal compare runs/guidance runs/ddpg"};
    directories[0] = options_parse(arena, &usage, argc, argv);
    comparison_t comparison;
    if (!comparison_init(&comparison, arena, directories, error))
        return false;
    const char *report_path =
        output_directory ? arena_printf(arena, "%s/compare.html", output_directory) : NULL;
    if (output_directory &&
        !write_outputs(&comparison, output_directory, report_path, force, error))
        return false;
    printf("A: %s\nB: %s\n", directories[0], directories[1]);
    for (int i = 0; i < 2; i++)
        if (!comparison.batches[i].has_requirements)
            printf("%c " LEGACY_BATCH_NOTICE "\n", 'A' + i);
    for (size_t i = 0; i < comparison.matches.count; i++)
        print_match(&comparison, &comparison.matches.items[i]);
    puts("\n" SIGNIFICANCE_NOTE);
    if (output_directory)
        printf("report: %s\n", report_path);
    return true;
}
