// `shoal run`: validates a scenario, then starts its world and a process for each participant.
#include "cli/commands/commands.h"
#include "cli/commands/run_outputs.h"
#include "cli/supervisor.h"
#include "core/config/shell.h"
#include "core/os/atomic_file.h"
#include "core/os/files.h"
#include "runner/resume.h"

enum { MAX_PROCESSES = 10000 };

// Appends "--FLAG=VALUE" to the arguments of `spec`. An empty `value` appends "--FLAG", and NULL
// appends nothing.
static void add_option(arena_t *arena, child_spec_t *spec, const char *flag, const char *value) {
    if (value)
        *LIST_PUSH(arena, spec->arguments) =
            arena_printf(arena, "--%s%s%s", flag, *value ? "=" : "", value);
}

static child_spec_t build_world_spec(arena_t *arena, const run_options_t *run_options,
                                     const char *scenario_copy_path,
                                     const char *private_directory) {
    child_spec_t spec = {.name = "the world", .role = "world"};
    const scenario_source_t *source = &run_options->source;
    if (!run_options->resume_directory) {
        *LIST_PUSH(arena, spec.arguments) = shell_path_to_operand(arena, source->path);
        add_option(arena, &spec, "text", scenario_copy_path);
        add_option(arena, &spec, "seed", source->seed);
        for (size_t i = 0; i < source->overrides.count; i++)
            add_option(arena, &spec, "set", source->overrides.items[i]);
    }
    add_option(arena, &spec, "resume", run_options->resume_directory);
    add_option(arena, &spec, "paused", run_options->start_paused ? "" : NULL);
    add_option(arena, &spec, "out", run_options->output_directory);
    add_option(arena, &spec, "force", run_options->force ? "" : NULL);
    add_option(arena, &spec, "allow-code", run_options->allow_code ? "" : NULL);
    add_option(arena, &spec, "in-process", run_options->in_process ? "" : NULL);
    add_option(arena, &spec, "private",
               run_options->in_process ? NULL
                                       : arena_printf(arena, "ipc://%s/world", private_directory));
    const char *listen_endpoint = run_options->listen_endpoint;
    if (!listen_endpoint && (run_options->external_ids || run_options->wait_for_trainer))
        listen_endpoint = arena_printf(arena, "ipc://%s/open", private_directory);
    add_option(arena, &spec, "listen", listen_endpoint);
    add_option(arena, &spec, "trainer", run_options->wait_for_trainer ? "" : NULL);
    add_option(arena, &spec, "key", run_options->key_path);
    add_option(arena, &spec, "external", run_options->external_ids);
    add_option(arena, &spec, "speed",
               run_options->speed > 0 ? arena_printf(arena, "%.17g", run_options->speed) : NULL);
    add_option(arena, &spec, "wait-s", arena_printf(arena, "%.17g", run_options->join_timeout_s));
    add_option(arena, &spec, "grace-s",
               arena_printf(arena, "%.17g", run_options->response_timeout_s));
    return spec;
}

static child_spec_t build_participant_spec(arena_t *arena, const run_options_t *run_options,
                                           const char *name, const char *role,
                                           const char *private_directory) {
    child_spec_t spec = {.name = name, .role = role};
    add_option(arena, &spec, "connect", arena_printf(arena, "ipc://%s/world", private_directory));
    add_option(arena, &spec, "timeout-s",
               arena_printf(arena, "%.17g", run_options->join_timeout_s));
    return spec;
}

static bool launch_processes(arena_t *arena, const run_options_t *run_options,
                             const scenario_t *scenario, const char *private_directory,
                             error_info_t *error) {
    const briefing_t *briefing = scenario->briefings;
    const participant_origin_t *origins =
        run_options_get_origins(arena, run_options, briefing, ORIGIN_LAUNCHED, error);
    const char *scenario_copy_path = arena_printf(arena, "%s/scenario.yaml", private_directory);
    atomic_file_t file;
    if (!origins || !atomic_file_open(&file, arena, scenario_copy_path, error))
        return false;
    fwrite(run_options->source.text, 1, run_options->source.size, file.stream);
    if (!atomic_file_commit(&file, error))
        return false;
    LIST_OF(child_spec_t) specs = {0};
    *LIST_PUSH(arena, specs) =
        build_world_spec(arena, run_options, scenario_copy_path, private_directory);
    size_t builtin_agent_count = 0;
    for (size_t seat = 0; seat <= briefing->n_ids; seat++) {
        if (origins[seat] != ORIGIN_LAUNCHED ||
            (run_options->is_in_failsafe && run_options->is_in_failsafe[seat]))
            continue;
        const char *id = seat < briefing->n_ids ? briefing->ids[seat] : NULL;
        if (id && !guest_has_controller(briefing[seat].guest)) {
            builtin_agent_count++;
            continue;
        }
        child_spec_t *spec = LIST_PUSH(arena, specs);
        *spec = build_participant_spec(arena, run_options, id ? id : "coordinator",
                                       id ? "agent" : "coordinator", private_directory);
        spec->has_user_controller = id != NULL;
        add_option(arena, spec, "id", id);
        add_option(arena, spec, "allow-code", id ? "" : NULL);
    }
    if (specs.count + builtin_agent_count > MAX_PROCESSES)
        return error_set_bad_input(
            error, "%zu processes are more than the %d that one run may start; add --in-process",
            specs.count + builtin_agent_count, MAX_PROCESSES);

    // Agents without a user controller take the same arguments, so one process forks them all.
    if (builtin_agent_count) {
        child_spec_t *spec = LIST_PUSH(arena, specs);
        *spec = build_participant_spec(arena, run_options, "an agent", "agent", private_directory);
        spec->is_process_pool = builtin_agent_count > 1;
        add_option(arena, spec, "count", arena_printf(arena, "%zu", builtin_agent_count));
    }
    return supervisor_run(arena, specs.items, specs.count, private_directory, error);
}

bool run_main(arena_t *arena, int argc, char **argv, error_info_t *error) {
    run_options_t run_options = RUN_DEFAULTS;
    run_output_options_t output_options = {0};
    const option_t options[] = {RUN_OPTIONS(run_options), RUN_OUTPUT_OPTIONS(output_options), {0}};
    const usage_t usage = {.command = "run",
                           .operand_name = "SCENARIO",
                           .is_operand_optional = true,
                           .options = options,
                           .description =
                               "Runs a scenario, given as a path or by the name of a built-in one, "
                               "with a process for the world,\nthe coordinator and each vehicle.",
                           .example = "shoal run mission --seed 7 --set channel.loss=0.3"};
    run_options.source.name = options_parse(arena, &usage, argc, argv);
    run_options.source.is_quiet = true;

    // Generating a seed's layout can take seconds, so the world performs that part of the
    // validation.
    resume_state_t resume;
    const scenario_t *scenario = resume_load_scenario(arena, &run_options, &resume, error);
    run_options.is_in_failsafe = resume.is_in_failsafe;
    const char *private_directory = scenario ? files_make_temp_directory(arena, error) : NULL;
    bool ok =
        private_directory && run_outputs_launch(output_options, launch_processes, arena,
                                                run_options, scenario, private_directory, error);
    if (private_directory)
        files_remove_temp_directory(private_directory);
    scenario_destroy(&scenario);
    return ok;
}
