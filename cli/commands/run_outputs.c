#include "cli/commands/run_outputs.h"

#include "cli/console/run_report.h"
#include "core/config/shell.h"
#include "core/os/process.h"
#include "proto/transport/message_socket.h"

#include <jansson.h>
#include <unistd.h>

typedef struct {
    uv_loop_t loop;
    uv_process_t process;
    uv_signal_t signals[2];
} console_process_t;

static void on_console_exit(uv_process_t *process, int64_t status, int signal) {
    (void)status;
    (void)signal;
    uv_stop(process->loop);
}

static void on_signal(uv_signal_t *signal, int signal_number) {
    (void)signal_number;
    uv_process_kill(signal->data, SIGTERM);
}

static bool start_console(console_process_t *console, arena_t *arena, const char *directory,
                          error_info_t *error) {
    const char *operand = shell_path_to_operand(arena, directory);
    uv_loop_init(&console->loop);
    if (process_spawn_role(arena, &console->loop, &console->process, "view", &operand, 1,
                           on_console_exit, error))
        return true;
    message_socket_shutdown_loop(&console->loop);
    return false;
}

static void stop_console(console_process_t *console, bool keep_open) {
    process_catch_stop_signals(&console->loop, console->signals, on_signal, &console->process, 0);
    if (keep_open)
        puts("the console stays open until Ctrl-C");
    else
        uv_process_kill(&console->process, SIGTERM);
    uv_run(&console->loop, UV_RUN_DEFAULT);
    message_socket_shutdown_loop(&console->loop);
}

static bool write_run_report(arena_t *arena, const char *directory, error_info_t *error) {
    const char *path = arena_printf(arena, "%s/report.html", directory);
    if (!run_report_generate(arena, directory, path, error))
        return false;
    return printf("report: %s\n", path) > 0;
}

// Implements --strict: sets the exit status if the summary in `directory` is not of a success.
// Returns true if it is, or if there is no summary.
static bool check_outcome(arena_t *arena, const char *directory, error_info_t *error) {
    json_t *summary = json_load_file(arena_printf(arena, "%s/summary.json", directory), 0, NULL);
    const char *outcome = json_string_value(json_object_get(summary, "outcome"));
    bool ok = !outcome || strcmp(outcome, outcome_names[OUTCOME_SUCCESS]) == 0;
    if (!ok) {
        fflush(stdout);
        if (!*error->message)
            error_set_failure(error, "--strict: the outcome is `%s`", outcome);
        error->exit_status = EXIT_UNSUCCESSFUL_RUN;
    }
    json_decref(summary);
    return ok;
}

bool run_outputs_launch(run_output_options_t output_options, run_launcher_t *launch, arena_t *arena,
                        run_options_t run_options, const scenario_t *scenario,
                        const char *private_directory, error_info_t *error) {
    bool needs_recording = output_options.console_enabled || output_options.report_enabled;
    if (!needs_recording && !output_options.is_strict)
        return launch(arena, &run_options, scenario, private_directory, error);
    if (needs_recording && !scenario->recorder->record.enabled)
        return error_set_bad_input(error, "--%s shows the recording, and record.enabled is false",
                                   output_options.console_enabled ? "console" : "report");
    bool is_auto_numbered = !run_options.resume_directory && !run_options.output_directory;
    if (is_auto_numbered) {
        run_options.output_directory = run_directory_create_numbered(arena, scenario->name, error);
        if (!run_options.output_directory)
            return false;
    }
    const char *directory =
        run_options.resume_directory ? run_options.resume_directory : run_options.output_directory;
    console_process_t console;
    if (output_options.console_enabled && !start_console(&console, arena, directory, error))
        return false;
    bool ok = launch(arena, &run_options, scenario, private_directory, error);
    if (ok && output_options.report_enabled)
        ok = write_run_report(arena, directory, error);
    if (output_options.console_enabled)
        stop_console(&console, ok && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO));

    // After bad input, a summary in the directory is that of an earlier run.
    if (output_options.is_strict && (ok || error->exit_status != EXIT_BAD_INPUT))
        ok &= check_outcome(arena, directory, error);
    if (!ok && is_auto_numbered)
        rmdir(directory); // The directory is empty if the world rejected the scenario.
    return ok;
}
