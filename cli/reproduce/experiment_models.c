#include "cli/reproduce/experiment_models.h"

#include "core/os/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

const char *const variant_predictor_models[] = {"lstm-paper.model", "lstm.model"};

// Each policy was trained with the predictor of its variant.
static const char *const variant_policy_models[] = {"capture-paper-each.model", "capture.model"};

static bool run_trainer(experiment_context_t *context, string_list_t arguments) {
    const char *program = files_get_installed_path(context->arena, "libexec/shoal-trainer");
    *LIST_PUSH(context->arena, arguments) = NULL;
    fflush(stdout);
    pid_t child_pid = fork();
    if (child_pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        execv(program, (char **)arguments.items);
        _exit(EXIT_FAILURE);
    }
    int status = 0;
    if (child_pid < 0 || waitpid(child_pid, &status, 0) < 0)
        return error_set_failure(context->error, "cannot start %s: %s", program, strerror(errno));
    if (status != 0)
        return error_set_failure(context->error, "a training failed");
    return true;
}

// Trains a model into `output_path` with the command stored in the model at `builtin_path`.
// `override` is an additional KEY=VALUE setting, or NULL.
static bool retrain_model(experiment_context_t *context, const char *builtin_path,
                          const char *output_path, const char *override) {
    arena_t *arena = context->arena;
    const model_t *model = model_read_file(arena, builtin_path, context->error);
    wordexp_t words;
    if (!model)
        return false;
    if (wordexp(model->command, &words, WRDE_NOCMD) != 0)
        return error_set_bad_input(context->error, "%s does not contain a valid training command",
                                   builtin_path);
    printf("  %s\n", model->command);
    string_list_t arguments = {0};
    for (size_t i = 1; i < words.we_wordc; i++)
        *LIST_PUSH(arena, arguments) = arena_printf(arena, "%s", words.we_wordv[i]);
    wordfree(&words);
    *LIST_PUSH(arena, arguments) = arena_printf(arena, "--out=%s", output_path);
    if (override)
        *LIST_PUSH(arena, arguments) = arena_printf(arena, "--set=%s", override);
    if (context->training_limit_min > 0)
        *LIST_PUSH(arena, arguments) =
            arena_printf(arena, "--minutes=%g", context->training_limit_min);
    if (context->force)
        *LIST_PUSH(arena, arguments) = "--force";
    return run_trainer(context, arguments);
}

static const char *resolve_model_path(experiment_context_t *context, const char *name,
                                      const char *override) {
    arena_t *arena = context->arena;
    const char *builtin_path = files_get_installed_path(
                   arena, arena_printf(arena, "share/shoal/configs/%s", name)),
               *path = arena_printf(arena, "%s/models/%s", context->output_directory, name);
    if (!context->retrain)
        return builtin_path;
    if (string_list_find(&context->trained_model_paths, path) < context->trained_model_paths.count)
        return path;
    *LIST_PUSH(arena, context->trained_model_paths) = path;
    if (files_path_exists(path) && !context->force)
        return path;
    return retrain_model(context, builtin_path, path, override) ? path : NULL;
}

const char *experiment_resolve_model(experiment_context_t *context, const char *name) {
    return resolve_model_path(context, name, NULL);
}

bool experiment_set_capture_models(experiment_context_t *context, experiment_setup_t *setup,
                                   variant_t variant) {
    const char *predictor = experiment_resolve_model(context, variant_predictor_models[variant]);
    if (!predictor)
        return false;
    const char *override =
        experiment_add_path_override(context, setup, "capture.predictor_model", predictor);
    const char *policy = resolve_model_path(context, variant_policy_models[variant], override);
    if (!policy)
        return false;
    experiment_add_path_override(context, setup, "capture.model", policy);
    return true;
}
