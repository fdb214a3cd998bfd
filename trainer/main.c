// The trainer's executable. By default, `shoal train` starts local workers and `shoal trainer` does
// not.
#include "core/os/files.h"
#include "runner/run_directory.h"
#include "trainer/training.h"

#include <stdlib.h>
#include <string.h>

#define METHODS(X) X(ddpg) X(lstm) X(aeeo)

#define DECLARE_METHOD(name) extern const training_method_t name##_method;
#define METHOD_ENTRY(name) &name##_method,

METHODS(DECLARE_METHOD)
static const training_method_t *const methods[] = {METHODS(METHOD_ENTRY)};

// Returns the names of the methods, each after a space.
static const char *format_method_names(arena_t *arena) {
    const char *names = "";
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        names = arena_printf(arena, "%s %s", names, methods[i]->name);
    return names;
}

// Sets `options->recipe_index` to the method's recipe named `recipe_name`.
static bool resolve_recipe(arena_t *arena, training_options_t *options, const char *recipe_name,
                           error_info_t *error) {
    const char *const *recipe_names = options->method->recipe_names;
    const char *recipe_list = "";
    for (int i = 0; recipe_names[i]; i++) {
        if (strcmp(recipe_names[i], recipe_name) == 0) {
            options->recipe_index = i;
            return true;
        }
        recipe_list = arena_printf(arena, "%s %s", recipe_list, recipe_names[i]);
    }
    return error_set_bad_input(error, "--recipe: expected one of%s; found `%s`", recipe_list,
                               recipe_name);
}

static bool resolve_options(arena_t *arena, training_options_t *options, const char *method_name,
                            const char *recipe_name, error_info_t *error) {
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (strcmp(methods[i]->name, method_name) == 0)
            options->method = methods[i];
    if (!options->method)
        return error_set_bad_input(error, "expected a method, one of%s; found `%s`",
                                   format_method_names(arena), method_name);
    if (recipe_name && !resolve_recipe(arena, options, recipe_name, error))
        return false;
    if (!options->method->accepts_experience &&
        (options->world_endpoint || options->experience_path || options->initial_model_path))
        return error_set_bad_input(error, "--connect, --experience and --from do not apply to %s",
                                   method_name);
    if (options->output_path)
        return true;
    if (!options->world_endpoint)
        return error_set_bad_input(error, "--out MODEL is missing");
    const char *directory = run_directory_create_numbered(arena, "training", error);
    if (!directory)
        return false;
    options->output_path = arena_printf(arena, "%s/policy.model", directory);
    return true;
}

int main(int argc, char **argv) {
    arena_t *arena = arena_new();
    bool is_trainer_role = strcmp(argv[0], "train") != 0;
    training_options_t training_options = {0};
    const char *recipe_name = NULL;
    double seed = 1, update_count = 0, worker_count = is_trainer_role ? 0 : -1;
    const option_t options[] = {
        {"out", "MODEL", "the model file; its learning curve and checkpoint are written beside it",
         .string = &training_options.output_path},
        {"seed", "N", "the seed of the initial weights and the episodes (1)", .number = &seed,
         .max = 1e6, .is_integer = true},
        {"minutes", "M", "stop early after this long, with the best model so far",
         .number = &training_options.time_limit_minutes, .min = 1e-3, .max = 1e6},
        {"updates", "N", "the number of updates (the method's default)", .number = &update_count,
         .min = 1, .max = 1e12, .is_integer = true},
        {"recipe", "NAME", "`best`, or a variant such as `paper`", .string = &recipe_name},
        SET_OPTION(training_options.source),
        {"force", NULL, "replace the model, and restart instead of resuming",
         .flag = &training_options.force},
        {"workers", "N",
         is_trainer_role ? "workers to start on this machine (none)"
                         : "workers to start on this machine (one for each free core)",
         .number = &worker_count, .max = 1024, .is_integer = true},
        {"listen", "ENDPOINT", "where workers on other machines connect",
         .string = &training_options.listen_endpoint},
        {"connect", "ENDPOINT", "a running world, whose experience to store and learn from",
         .string = &training_options.world_endpoint},
        {"key", "FILE", "the trainer's key; required beyond loopback",
         .string = &training_options.key_path},
        {"experience", "FILE", "stored experience to learn from as well",
         .string = &training_options.experience_path},
        {"from", "MODEL", "start from this policy instead of random weights",
         .string = &training_options.initial_model_path},
        {0}};
    const usage_t usage = {
        .command = is_trainer_role ? "trainer" : "train",
        .operand_name = "METHOD SCENARIO",
        .second_operand = &training_options.source.name,
        .options = options,
        .description = arena_printf(
            arena,
            "Trains a model. METHOD is one of%s. After Ctrl-C or a kill, the same command resumes.",
            format_method_names(arena)),
        .example = is_trainer_role ? "shoal trainer ddpg surround --out my.model --listen "
                                     "tcp://0.0.0.0:5551 --key keys/trainer/trainer.key"
                                   : "shoal train ddpg capture --out my.model"};
    const char *method_name = options_parse(arena, &usage, argc, argv);
    training_options.seed = (uint64_t)seed;
    training_options.total_update_count = (uint64_t)update_count;
    training_options.worker_count = (int)worker_count;

    signal(SIGPIPE, SIG_IGN);
    error_info_t error;
    int status = resolve_options(arena, &training_options, method_name, recipe_name, &error)
                     ? training_run(arena, training_options)
                     : error_report(&error);
    arena_destroy(&arena);
    return status;
}
