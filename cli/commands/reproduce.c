// `shoal reproduce`: reruns the papers' experiments. Every result is computed, except the published
// values that it is compared with.
#include "cli/batch/batch.h"
#include "cli/commands/commands.h"
#include "cli/reproduce/experiment_report.h"
#include "runner/run_directory.h"

#include <string.h>
#include <uv.h>

#define EXPERIMENTS(X)                                                                             \
    X(routes) X(formation) X(search) X(prediction) X(bearing) X(table2) X(mission) X(follower)

#define DECLARE_EXPERIMENT(name) extern const experiment_t name##_experiment;
#define EXPERIMENT_ENTRY(name) &name##_experiment,

EXPERIMENTS(DECLARE_EXPERIMENT)
static const experiment_t *const experiments[] = {EXPERIMENTS(EXPERIMENT_ENTRY)};

// Returns the names of the experiments, each after a space.
static const char *format_experiment_names(arena_t *arena) {
    const char *names = "";
    for (size_t i = 0; i < COUNT_OF(experiments); i++)
        names = arena_printf(arena, "%s %s", names, experiments[i]->name);
    return names;
}

static bool validate_experiment_names(arena_t *arena, const string_list_t *names,
                                      error_info_t *error) {
    for (size_t i = 0; i < names->count; i++) {
        bool is_known = false;
        for (size_t j = 0; j < COUNT_OF(experiments); j++)
            is_known |= strcmp(experiments[j]->name, names->items[i]) == 0;
        if (!is_known)
            return error_set_bad_input(error, "expected an experiment, one of%s; found `%s`",
                                       format_experiment_names(arena), names->items[i]);
    }
    return true;
}

static bool prepare_output_directory(experiment_context_t *context, file_lock_t *lock) {
    arena_t *arena = context->arena;
    if (!context->output_directory)
        context->output_directory =
            run_directory_create_numbered(arena, "reproduce", context->error);
    const char *directory = context->output_directory;
    return directory &&
           output_directory_lock_owner(lock, arena, directory, false, context->error) &&
           output_directory_check_unused(arena, directory, context->force, context->error) &&
           output_check_absent(arena_printf(arena, "%s/results.csv", directory), context->force,
                               context->error);
}

static void print_key_results(arena_t *arena, const report_section_t *section) {
    for (size_t i = 0; i < section->results.count; i++) {
        const experiment_result_t *result = &section->results.items[i];
        if (result->is_key_result)
            printf("  %s\n    paper: %s; its method here: %s; our best: %s\n", result->measure,
                   result->published ? result->published : "not given",
                   estimate_to_string(arena, result->estimates[VARIANT_PAPER]),
                   estimate_to_string(arena, result->estimates[VARIANT_BEST]));
    }
}

// Runs the experiments in `names`, or all of them if it is empty, and writes the report.
static bool run_selected_experiments(experiment_context_t *context, const string_list_t *names) {
    report_section_t sections[COUNT_OF(experiments)];
    size_t section_count = 0;
    for (size_t i = 0; i < COUNT_OF(experiments); i++) {
        if (names->count && string_list_find(names, experiments[i]->name) == names->count)
            continue;
        printf("%s\n", experiments[i]->title);
        fflush(stdout);
        context->section = &sections[section_count++];
        *context->section = (report_section_t){.experiment = experiments[i]};
        if (!experiments[i]->run(context))
            return false;
        print_key_results(context->arena, context->section);
    }
    if (!experiment_report_write(context, sections, section_count))
        return false;
    return printf("report: %s/report.html\n", context->output_directory) > 0;
}

bool reproduce_main(arena_t *arena, int argc, char **argv, error_info_t *error) {
    experiment_context_t context = {.arena = arena, .error = error};
    string_list_t names = {0};
    double seed_count = 100, job_count = uv_available_parallelism();
    const option_t options[] = {{"out", "DIR", "the output directory (a new runs/reproduce-N)",
                                 .string = &context.output_directory},
                                {"seeds", "N", "run seeds 1 to N in each case (100)",
                                 .number = &seed_count, .min = 1, .max = 1e5, .is_integer = true},
                                {"retrain", NULL,
                                 "first train the models from scratch, as the built-in ones were",
                                 .flag = &context.retrain},
                                {"minutes", "M", "the time limit of each training, with --retrain",
                                 .number = &context.training_limit_min, .min = 1e-3, .max = 1e6},
                                JOBS_OPTION(job_count),
                                FORCE_OPTION(context.force),
                                {0}};
    const usage_t usage = {
        .command = "reproduce",
        .operand_name = "[EXPERIMENT...]",
        .is_operand_optional = true,
        .remaining_operands = &names,
        .options = options,
        .description =
            arena_printf(arena,
                         "Reruns both papers' experiments into one report, beside the papers' "
                         "figures. By default it runs all of\n%s.",
                         format_experiment_names(arena)),
        .example = "shoal reproduce table2 --retrain"};
    const char *first_name = options_parse(arena, &usage, argc, argv);
    if (first_name)
        *LIST_PUSH(arena, names) = first_name;
    context.seed_count = (size_t)seed_count;
    context.job_count = (size_t)job_count;
    if (context.training_limit_min > 0 && !context.retrain)
        return error_set_bad_input(error, "--minutes applies only with --retrain");
    file_lock_t lock = {0};
    bool ok = validate_experiment_names(arena, &names, error) &&
              prepare_output_directory(&context, &lock);
    if (ok) {
        batch_install_signal_handlers(context.output_directory);
        ok = run_selected_experiments(&context, &names);
    }
    file_lock_release(&lock);
    return ok;
}
