#include "cli/reproduce/experiment.h"

#include "cli/batch/batch.h"
#include "cli/batch/batch_report.h"

#include <jansson.h>
#include <stdlib.h>

const char *const variant_names[] = {"method", "best"};
const char *const variant_titles[] = {"The paper's method", "Our best"};

static string_list_t string_list_from_array(arena_t *arena, const char *const *array) {
    string_list_t list = {0};
    for (; array && *array; array++)
        *LIST_PUSH(arena, list) = *array;
    return list;
}

experiment_setup_t experiment_create_setup(experiment_context_t *context, const char *scenario,
                                           const char *const *overrides) {
    return (experiment_setup_t){scenario, string_list_from_array(context->arena, overrides)};
}

const char *experiment_add_path_override(experiment_context_t *context, experiment_setup_t *setup,
                                         const char *key, const char *path) {
    json_t *string = json_string_nocheck(path);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    const char *override = arena_printf(context->arena, "%s=%s", key, quoted ? quoted : path);
    free(quoted);
    json_decref(string);
    *LIST_PUSH(context->arena, setup->overrides) = override;
    return override;
}

bool experiment_run_batch(experiment_context_t *context, const char *name, variant_t variant,
                          const experiment_setup_t *setup, const char *const *sweeps,
                          batch_results_t *results) {
    arena_t *arena = context->arena;
    batch_t batch = {.plan = {.source = {.name = setup->scenario, .overrides = setup->overrides},
                              .seeds_argument = arena_printf(arena, "1-%zu", context->seed_count),
                              .sweep_arguments = string_list_from_array(arena, sweeps)},
                     .output_directory =
                         arena_printf(arena, "%s/batches/%s-%s", context->output_directory, name,
                                      variant_names[variant]),
                     .job_count = context->job_count,
                     .force = context->force,
                     .allow_complete = true};
    if (!batch_run(arena, &batch, context->error) ||
        !results_read(arena, batch.output_directory, true, results, context->error))
        return false;
    for (size_t i = 0; i < results->conditions.count; i++)
        if (results->conditions.items[i].invalid_count)
            return error_set_failure(context->error, "%s: %s", batch.output_directory,
                                     results->conditions.items[i].invalid_reason);
    return batch_report_write(arena, results,
                              arena_printf(arena, "%s/report.html", batch.output_directory),
                              context->error);
}

experiment_result_t *experiment_add_result(experiment_context_t *context, const char *measure,
                                           const char *published,
                                           interval_estimate_t paper_estimate,
                                           interval_estimate_t best_estimate) {
    experiment_result_t *result = LIST_PUSH(context->arena, context->section->results);
    *result = (experiment_result_t){measure, published, {paper_estimate, best_estimate}, false};
    return result;
}

experiment_result_t *experiment_add_batch_result(experiment_context_t *context, const char *label,
                                                 const char *published,
                                                 const batch_results_t results[VARIANT_COUNT],
                                                 size_t condition_index, const char *measure) {
    return experiment_add_result(
        context, label, published,
        results_estimate_measure(&results[VARIANT_PAPER],
                                 &results[VARIANT_PAPER].conditions.items[condition_index],
                                 measure),
        results_estimate_measure(&results[VARIANT_BEST],
                                 &results[VARIANT_BEST].conditions.items[condition_index],
                                 measure));
}

plot_t *experiment_add_figure(experiment_context_t *context, const char *name, const char *caption,
                              plot_t plot) {
    plot.arena = context->arena;
    plot_t *copy = arena_copy(context->arena, &plot, sizeof plot);
    *LIST_PUSH(context->arena, context->section->figures) = (figure_t){name, caption, copy};
    return copy;
}

plot_series_t *experiment_add_series(plot_t *plot, variant_t variant, int style) {
    plot_series_t *series = plot_add_series(plot, variant_titles[variant], style);
    series->colour = plot_get_colour(variant == VARIANT_BEST ? 0 : 1);
    return series;
}
