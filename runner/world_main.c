// The world's executable: loads a scenario, serves one run and saves the results.
#include "core/os/files.h"
#include "core/os/process.h"
#include "proto/transport/world_lock.h"
#include "runner/episode.h"
#include "runner/resume.h"
#include "runner/scenario/controller_files.h"
#include "runner/scenario/input_paths.h"
#include "runner/server/seat_allocation.h"
#include "runner/summary.h"
#include "world/server/server.h"

#include <stdlib.h>

typedef struct {
    arena_t *arena;
    run_options_t run_options;
    resume_state_t resume;
    const scenario_t *scenario;
    episode_t *episode;
    seat_allocation_t seat_allocation;
    const char *output_directory, *scenario_yaml;
    file_lock_t output_lock;
} world_process_t;

static const command_t *compute_local_command(void *context, const world_t *world, uint32_t seat,
                                              const observation_t *observation,
                                              error_info_t *error) {
    episode_t *episode = ((world_process_t *)context)->episode;
    const command_t *command = episode_compute_command_in_world(episode, world, seat, observation);
    if (!command)
        *error = episode->error;
    return command;
}

// Returns the files whose hashes a resume verifies. A resumed run keeps those that it recorded.
static input_list_t list_recorded_inputs(const world_process_t *process) {
    const scenario_t *scenario = process->scenario;
    const input_list_t *candidates = process->run_options.resume_directory
                                         ? &process->run_options.source.inputs
                                         : &scenario->artifact_hashes;
    input_list_t inputs = {0};
    for (size_t i = 0; i < scenario->inputs.count; i++)
        *LIST_PUSH(process->arena, inputs) = scenario->inputs.items[i];
    for (size_t i = 0; i < candidates->count; i++)
        if (controller_files_is_controller_input(candidates->items[i]))
            *LIST_PUSH(process->arena, inputs) = candidates->items[i];
    return inputs;
}

static bool start_recording(const world_process_t *process, replay_log_t *replay_log,
                            error_info_t *error) {
    const scenario_t *scenario = process->scenario;
    Shoal__Run run_header = SHOAL__RUN__INIT;
    const run_options_t *options = &process->run_options;
    run_header.scenario_yaml =
        (char *)(options->resume_directory ? options->source.text
                                           : scenario_to_yaml(process->arena, scenario));
    run_header.editable_scenario_yaml = (char *)process->scenario_yaml;
    run_header.models = scenario->models.loaded.items;
    run_header.n_models = scenario->models.loaded.count;
    input_list_t inputs = list_recorded_inputs(process);
    run_header.inputs = inputs.items;
    run_header.n_inputs = inputs.count;
    run_header.stage_names = (char **)scenario->world->stages.names;
    run_header.n_stage_names = scenario->world->stages.last_index + 1;
    return replay_log_start_recording(
        replay_log, process->arena, scenario->recorder,
        arena_printf(process->arena, "%s/run.mcap", process->output_directory), run_header,
        process->run_options.resume_directory, error);
}

// Returns the output directory: a new one, or that of the resumed run without its old results.
static const char *prepare_output_directory(world_process_t *process, error_info_t *error) {
    arena_t *arena = process->arena;
    const run_options_t *options = &process->run_options;
    const char *directory = options->resume_directory;
    if (directory)
        return run_directory_clear(arena, directory, false, error) ? directory : NULL;
    directory = options->output_directory
                    ? options->output_directory
                    : run_directory_create_numbered(arena, process->scenario->name, error);
    string_list_t input_paths = {0};
    *LIST_PUSH(arena, input_paths) = options->source.path;
    input_paths_add_scenario(arena, &input_paths, process->scenario);
    bool ok = directory &&
              output_directory_lock_owner(&process->output_lock, arena, directory, false, error) &&
              run_directory_begin_run(arena, directory, options->force, process->scenario_yaml,
                                      &input_paths, error);
    return ok ? directory : NULL;
}

static const char *on_run_start(void *context, replay_log_t *replay_log, error_info_t *error) {
    world_process_t *process = context;
    const scenario_t *scenario = process->scenario;
    const run_options_t *run_options = &process->run_options;
    process->scenario_yaml = run_options->resume_directory
                                 ? run_options->source.recorded_editable_yaml
                                 : scenario_to_editable_yaml(process->arena, scenario);
    process->output_directory = prepare_output_directory(process, error);
    if (!process->output_directory)
        return NULL;
    if (scenario->recorder->record.enabled && !start_recording(process, replay_log, error))
        return NULL;
    size_t vehicle_count = scenario->world->vehicles.count;
    printf("%s: seed %lld, %zu vehicle%s, in %s\n",
           run_options->resume_directory ? "resuming" : scenario->name,
           (long long)scenario->header->seed, vehicle_count, vehicle_count == 1 ? "" : "s",
           process->output_directory);
    if (run_options->listen_endpoint)
        printf("listening on %s\n", run_options->listen_endpoint);
    fflush(stdout);
    return process->output_directory;
}

static bool on_run_end(void *context, replay_log_t *replay_log, const run_result_t *result,
                       double wall_time_s, error_info_t *error) {
    world_process_t *process = context;
    const char *json = summary_to_json(process->arena, process->scenario, process->scenario_yaml,
                                       result, wall_time_s);
    bool saved = files_write_text(
        process->arena, arena_printf(process->arena, "%s/summary.json", process->output_directory),
        json, error);
    saved &= recorder_finish(&replay_log->recorder, result, json, error);
    episode_shutdown_agents(process->episode, result->score.outcome);
    summary_print(stdout, result, wall_time_s);
    printf("results: %s\n", process->output_directory);
    fflush(stdout);
    return saved;
}

static bool open_episode(world_process_t *process, error_info_t *error) {
    process->scenario =
        resume_load_scenario(process->arena, &process->run_options, &process->resume, error);
    if (!process->scenario)
        return false;
    process->episode =
        episode_new(process->scenario, (uint64_t)process->scenario->header->seed, error);
    if (!process->episode)
        return false;
    process->episode->agent_options.timeout_s = process->run_options.response_timeout_s;
    return true;
}

// Reads the scenario text from the launcher's copy, since a pipe can be read only once and the
// original file may have changed.
static bool read_scenario_copy(world_process_t *process, const char *scenario_copy_path,
                               error_info_t *error) {
    scenario_source_t *source = &process->run_options.source;
    source->path = source->name;
    source->text = files_read_all(process->arena, scenario_copy_path, YAML_TREE_MAX_BYTES,
                                  &source->size, error);
    return source->text;
}

static bool reload_scenario(void *context, error_info_t *error) {
    world_process_t *process = context;
    episode_destroy(&process->episode);
    scenario_destroy(&process->scenario);
    return open_episode(process, error);
}

static bool serve_run(world_process_t *process, const char *private_endpoint, pid_t parent_pid,
                      error_info_t *error) {
    const run_options_t *run_options = &process->run_options;
    if (!run_options->listen_endpoint &&
        (run_options->external_ids || run_options->wait_for_trainer ||
         (!private_endpoint && !run_options->in_process)))
        return error_set_bad_input(error, "--listen ENDPOINT is missing");

    // The lock precedes the first read of a recording, so that no other world can finish it after.
    const char *resume_directory = run_options->resume_directory;
    if (resume_directory && files_is_directory(resume_directory) &&
        !output_directory_lock_owner(&process->output_lock, process->arena, resume_directory, false,
                                     error))
        return false;
    if (!open_episode(process, error))
        return false;
    if (process->resume.final_outcome) {
        printf("the run has already finished, with the outcome %s\nresults: %s\n",
               process->resume.final_outcome, resume_directory);
        return true;
    }
    if (!seat_allocation_match_agents(&process->seat_allocation, error))
        return false;
    const scenario_t *scenario = process->scenario;
    const briefing_t *briefings = process->episode->briefings;
    server_options_t options = {.config = scenario->world,
                                .seed = (uint64_t)scenario->header->seed,
                                .sessions = {.briefings = briefings,
                                             .is_in_failsafe = process->resume.is_in_failsafe,
                                             .requires_trainer = run_options->wait_for_trainer,
                                             .can_replay = scenario->recorder->record.enabled,
                                             .join_timeout_s = run_options->join_timeout_s,
                                             .response_timeout_s = run_options->response_timeout_s},
                                .private_endpoint = private_endpoint,
                                .public_endpoint = run_options->listen_endpoint,
                                .key_path = run_options->key_path,
                                .speed = run_options->speed,
                                .start_paused = run_options->start_paused,
                                .parent_pid = parent_pid,
                                .context = process,
                                .decide = compute_local_command,
                                .on_run_start = on_run_start,
                                .on_run_end = on_run_end};
    return seat_allocation_assign_origins(&process->seat_allocation, private_endpoint,
                                          &options.sessions, error) &&
           server_run(process->arena, options, error);
}

int main(int argc, char **argv) {
    world_process_t process = {.arena = arena_new(), .run_options = RUN_DEFAULTS};
    process.seat_allocation = (seat_allocation_t){.arena = process.arena,
                                                  .run_options = &process.run_options,
                                                  .episode = &process.episode,
                                                  .context = &process,
                                                  .reload_scenario = reload_scenario};
    const char *private_endpoint = NULL, *scenario_copy_path = NULL;
    double parent_pid = 0;
    const option_t options[] = {
        RUN_OPTIONS(process.run_options),
        {"elastic", "MIN",
         "wait for MIN agents and 5 s without a new one, then resize the first group to match",
         .number = &process.seat_allocation.min_agent_count, .min = 1, .max = MAX_VEHICLES,
         .is_integer = true},
        {"default-agents", "N",
         "with --elastic, do not resize if N agents join; the world runs any further vehicles",
         .number = &process.seat_allocation.default_agent_count, .max = MAX_VEHICLES,
         .is_integer = true},
        {"private", "ENDPOINT", "where launched participants connect, without keys",
         .string = &private_endpoint},
        {"text", "FILE", "read the scenario's text from this copy", .string = &scenario_copy_path},
        PARENT_OPTION(parent_pid),
        {0}};
    const usage_t usage = {
        .command = "world",
        .operand_name = "SCENARIO",
        .is_operand_optional = true,
        .options = options,
        .description = "Runs the world alone. It starts once the coordinator and an agent for each "
                       "vehicle have joined.",
        .example = "shoal world mission --listen tcp://0.0.0.0:5550 --key keys/world/world.key"};

    // An invalid option exits the process, which must also release the lock.
    error_info_t error;
    bool ok = world_lock_acquire(&error);
    process.run_options.source.name = options_parse(process.arena, &usage, argc, argv);

    // The results must be saved even if the reader of standard output exits early, as `head` does.
    signal(SIGPIPE, SIG_IGN);
    if (ok && scenario_copy_path)
        ok = read_scenario_copy(&process, scenario_copy_path, &error);
    if (ok)
        ok = serve_run(&process, private_endpoint, (pid_t)parent_pid, &error);
    int status = ok ? EXIT_SUCCESS : error_report(&error);
    file_lock_release(&process.output_lock);
    episode_destroy(&process.episode);
    scenario_destroy(&process.scenario);
    arena_destroy(&process.arena);
    return status;
}
