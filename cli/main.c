// The `shoal` executable: dispatches to the subcommand that its first argument names.
#include "cli/commands/commands.h"
#include "core/os/descriptors.h"
#include "core/os/files.h"
#include "core/version.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool exec_program(const char *path, char **argv, error_info_t *error) {
    execv(path, argv);
    return error_set_failure(error, "cannot start %s: %s", path, strerror(errno));
}

// Executes libexec/shoal-ROLE, where ROLE is `argv[0]`. Each role is a separate executable so that
// it loads only the libraries that it needs.
static bool exec_role(arena_t *arena, int argc, char **argv, error_info_t *error) {
    (void)argc;
    const char *path =
        files_get_installed_path(arena, arena_printf(arena, "libexec/shoal-%s", argv[0]));
    argv[0] = (char *)path;
    return exec_program(path, argv, error);
}

// Executes the trainer with `argv[0]` left as "train", which makes it start local workers.
static bool exec_trainer(arena_t *arena, int argc, char **argv, error_info_t *error) {
    (void)argc;
    return exec_program(files_get_installed_path(arena, "libexec/shoal-trainer"), argv, error);
}

static const struct {
    const char *name, *description;
    command_main_t *main;
} commands[] = {
    {"run", "run a scenario, with a process for each vehicle", run_main},
    {"check", "validate a scenario, and print it with its defaults", check_main},
    {"export", "write a run's tracks, packets and events as CSV", export_main},
    {"report", "write the report of a run, a batch or a training", report_main},
    {"replay", "simulate a recorded run again, and compare the digests", replay_main},
    {"view", "open a finished or running run in the console", exec_role},
    {"ctl", "pause, step or stop a running world, or inject a fault", ctl_main},
    {"batch", "run many seeds and settings on all cores", batch_main},
    {"merge", "merge the shards of a batch, or list those that are missing", merge_main},
    {"compare", "compare two batches, paired by seed", compare_main},
    {"formation", "optimise a search formation by PSO or GA", formation_main},
    {"train", "train a model from scratch, with workers on this machine", exec_trainer},
    {"reproduce", "rerun both papers' experiments and compare the results", reproduce_main},
    {"world", "run only the world, for containers and other machines", exec_role},
    {"coordinator", "run only the coordinator", exec_role},
    {"agent", "run only one vehicle's agent", exec_role},
    {"trainer", "run only the trainer", exec_role},
    {"worker", "run episodes for a trainer", exec_role},
    {"keys", "generate the CURVE keys for roles that run separately", keys_main},
};

static void print_help(FILE *out) {
    fputs(
        "usage: shoal COMMAND [options]\n\nSimulates swarms of autonomous underwater vehicles.\n\n",
        out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-12s %s\n", commands[i].name, commands[i].description);
    fputs("\n`shoal COMMAND --help` lists a command's options.\n\nexample: shoal run mission\n",
          out);
}

static bool dispatch_command(arena_t *arena, int argc, char **argv, error_info_t *error) {
    if (strcmp(argv[0], "--version") == 0)
        return puts("shoal " SHOAL_VERSION) >= 0;
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0 ||
        strcmp(argv[0], "help") == 0) {
        print_help(stdout);
        return true;
    }
    if (!descriptors_require(DESCRIPTORS_PER_LOOP, "each command", error))
        return false;
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].main(arena, argc, argv, error);
    return error_set_bad_input(error, "there is no command `%s`; see `shoal --help`", argv[0]);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return EXIT_BAD_INPUT;
    }
    arena_t *arena = arena_new();
    error_info_t error = {.exit_status = EXIT_FAILURE};
    bool ok = dispatch_command(arena, argc - 1, argv + 1, &error);
    arena_destroy(&arena);
    if (ok && (fflush(stdout) != 0 || ferror(stdout)))
        ok = error_set_failure(&error, "cannot write the output: %s", strerror(errno));

    if (ok)
        return EXIT_SUCCESS;

    // An error without a message comes from a child process, which has already printed its own.
    return *error.message ? error_report(&error) : error.exit_status;
}
