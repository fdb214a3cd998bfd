// `shoal replay`: simulates a run again from its recording, and compares the digests. Built-in
// participants compute their commands again; external participants and user controllers are
// replayed from their recorded commands.
#include "cli/commands/commands.h"
#include "runner/episode.h"
#include "runner/recorded_run.h"
#include "world/recording/replay_log.h"

#include <string.h>

static const Shoal__Summary *read_summary(arena_t *arena, const char *directory, const char *path,
                                          error_info_t *error) {
    recorded_run_status_t status;
    if (!recorded_run_read_status(arena, path, &status, error))
        return NULL;
    if (!status.summary)
        error_set_bad_input(
            error, "%s is unfinished, so it has no digest; `shoal run --resume %s` finishes it",
            path, directory);
    return status.summary;
}

// Switches a seat to its recorded commands once an external participant has joined it.
static bool on_intervention_replayed(void *use_live_command,
                                     const Shoal__Intervention *intervention, error_info_t *error) {
    (void)error;
    if (intervention->kind == INTERVENTION(JOIN_OUTSIDER))
        ((bool *)use_live_command)[intervention->subject] = false;
    return true;
}

typedef struct {
    const replay_log_t *replay_log;
    episode_t *episode;
    int64_t final_tick;
} replay_driver_t;

// Stops before the commands of the final tick, which an aborted run may not have recorded.
static bool get_command(void *context, uint32_t seat, const command_t **command) {
    const replay_driver_t *driver = context;
    const observation_t *observation = driver->replay_log->loop.observation;
    if ((int64_t)observation->tick >= driver->final_tick)
        return false;
    if (driver->replay_log->use_live_command[seat])
        *command = episode_compute_command(driver->episode, seat, observation);
    return true;
}

static bool replay_and_verify(replay_log_t *replay_log, episode_t *episode,
                              const Shoal__Summary *summary, error_info_t *error) {
    replay_driver_t context = {replay_log, episode, summary->tick};
    const step_driver_t driver = {.context = &context, .get_command = get_command};
    error_info_t replay_error;
    if (!replay_log_run(replay_log, &driver, summary->tick, &replay_error))
        return error_set_failure(error, "the replay differs: %s", replay_error.message);
    run_result_t result = world_finish(episode->world, "");
    if (strcmp(result.digest, summary->digest) != 0)
        return error_set_failure(error,
                                 "the replay differs: its digest is %s, and the recording's is %s",
                                 result.digest, summary->digest);
    printf("the same digest after %.10g s: %s\n", result.sim_time_s, result.digest);
    return true;
}

bool replay_main(arena_t *arena, int argc, char **argv, error_info_t *error) {
    const option_t options[] = {{0}};
    const usage_t usage = {.command = "replay",
                           .operand_name = "RUN",
                           .options = options,
                           .description =
                               "Simulates a run again from its recording, and exits with 0 "
                               "only if the digest is the same.",
                           .example = "shoal replay runs/mission-1"};
    const char *directory = options_parse(arena, &usage, argc, argv);
    scenario_source_t source;
    if (!recorded_run_load_scenario_source(arena, directory, &source, error))
        return false;
    const Shoal__Summary *summary = read_summary(arena, directory, source.path, error);
    const scenario_t *scenario = NULL;
    episode_t *episode = summary ? episode_open(arena, &source, &scenario, error) : NULL;
    replay_log_t replay_log = {.path = source.path, .on_replayed = on_intervention_replayed};
    bool digest_matches = episode && playback_open(&replay_log.playback, source.path, error);
    if (digest_matches) {
        bool *use_live_command = ARENA_NEW(arena, bool, episode->seat_count);
        for (size_t seat = 0; seat < episode->seat_count; seat++)
            use_live_command[seat] = !guest_has_controller(episode->briefings[seat].guest);
        replay_log_set_world(&replay_log, episode->world);
        replay_log.briefings = episode->briefings;
        replay_log.use_live_command = replay_log.context = use_live_command;
        digest_matches = replay_and_verify(&replay_log, episode, summary, error);
    }
    replay_log_close(&replay_log);
    episode_destroy(&episode);
    scenario_destroy(&scenario);
    return digest_matches;
}
