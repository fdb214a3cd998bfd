// The --console, --report and --strict options of `shoal run`: a console during the run, and a
// report and an exit status after it.
#pragma once

#include "runner/run_options.h"

typedef struct {
    bool console_enabled, report_enabled, is_strict;
} run_output_options_t;

// clang-format off
#define RUN_OUTPUT_OPTIONS(options) \
    {"console", NULL, "serve the console, and print its address", .flag = &(options).console_enabled}, \
    {"report", NULL, "write report.html at the end", .flag = &(options).report_enabled}, \
    {"strict", NULL, "exit with 3 unless the run is a success", .flag = &(options).is_strict}
// clang-format on

// Starts the processes of a run, and waits for them to exit.
typedef bool run_launcher_t(arena_t *arena, const run_options_t *run_options,
                            const scenario_t *scenario, const char *private_directory,
                            error_info_t *error);

// Calls `launch`, with the console and the report that `output_options` enables. On a terminal the
// console then stays open until Ctrl-C, because an unpaced run ends before a browser can open.
bool run_outputs_launch(run_output_options_t output_options, run_launcher_t *launch, arena_t *arena,
                        run_options_t run_options, const scenario_t *scenario,
                        const char *private_directory, error_info_t *error);
