#include "world/recording/replay_log.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static int64_t get_tick(const replay_log_t *replay_log) {
    return world_get_state(replay_log->world)->tick;
}

static void resume_recording(replay_log_t *replay_log) {
    if (!replay_log->is_recording_suspended)
        return;
    replay_log->is_recording_suspended = false;
    if (replay_log->recorder)
        recorder_attach_world(replay_log->recorder, replay_log->world);
    if (replay_log->sample_sink.on_sample)
        world_set_sample_sink(replay_log->world, replay_log->sample_sink);
}

void replay_log_close(replay_log_t *replay_log) {
    playback_close(&replay_log->playback);
    arena_destroy(&replay_log->world_arena);
}

void replay_log_set_world(replay_log_t *replay_log, world_t *world) {
    replay_log->world = world;
    replay_log->loop = step_loop_new(world);
}

bool replay_log_rewind(replay_log_t *replay_log, error_info_t *error) {
    if (replay_log->recorder && !recorder_flush(replay_log->recorder, error))
        return false;
    if (!replay_log->is_recording_suspended)
        replay_log->recorded_tick = replay_log->world ? get_tick(replay_log) : -1;
    replay_log_close(replay_log);
    replay_log->world_arena = arena_new();
    world_t *world =
        world_new(replay_log->world_arena, replay_log->config, replay_log->seed, error);
    assert(world); // the scenario was validated with this seed
    replay_log_set_world(replay_log, world);
    replay_log->is_recording_suspended = true;
    if (!replay_log->recorder)
        return true;
    return playback_open(&replay_log->playback, replay_log->path, error);
}

static const char *get_temporary_path(const replay_log_t *replay_log) {
    return arena_printf(replay_log->world_arena, "%s.resumed", replay_log->path);
}

bool replay_log_start_recording(replay_log_t *replay_log, arena_t *arena,
                                const recorder_settings_t *settings, const char *path,
                                Shoal__Run run_header, bool resume, error_info_t *error) {
    replay_log->path = path;
    replay_log->recorder_arena = arena;
    replay_log->is_resuming = resume;
    if (resume && !playback_open(&replay_log->playback, path, error))
        return false;
    run_header.depth_m = replay_log->config->ocean.depth_m;
    recorder_describe_vehicles(arena, replay_log->briefings, &run_header);
    replay_log->recorder =
        recorder_new(arena, settings, replay_log->world,
                     resume ? get_temporary_path(replay_log) : path, run_header, error);
    resume_recording(replay_log);
    return replay_log->recorder && recorder_flush(replay_log->recorder, error);
}

bool replay_log_is_replaying(replay_log_t *replay_log) {
    return (replay_log->is_recording_suspended &&
            get_tick(replay_log) < replay_log->recorded_tick) ||
           playback_peek_tick(&replay_log->playback) != INT64_MAX;
}

bool replay_log_apply_intervention(replay_log_t *replay_log, Shoal__Intervention *intervention,
                                   error_info_t *error) {
    bool is_join = intervention->kind == INTERVENTION(JOIN_BUILT_IN) ||
                   intervention->kind == INTERVENTION(JOIN_OUTSIDER);
    if (replay_log_is_replaying(replay_log)) {
        if (!is_join)
            return error_set_failure(error, "the world is catching up with its recording");
        if (replay_log->recorder)
            *LIST_PUSH(replay_log->recorder_arena, replay_log->pending_joins) = *intervention;
        return true;
    }
    resume_recording(replay_log);
    intervention->tick = get_tick(replay_log);
    if (!world_apply_intervention(replay_log->world, intervention, error))
        return false;
    if (replay_log->recorder)
        recorder_write_intervention(replay_log->recorder, intervention);
    return true;
}

static bool report_divergence(const replay_log_t *replay_log, error_info_t *error) {
    return error_set_failure(error, "%s does not fit this world at tick %lld", replay_log->path,
                             (long long)get_tick(replay_log));
}

// Replaces the old recording with the new one, once the new one contains all of it.
static bool finish_resuming(replay_log_t *replay_log, error_info_t *error) {
    if (!replay_log->is_resuming || playback_peek_tick(&replay_log->playback) != INT64_MAX)
        return true;
    replay_log->is_resuming = false;
    if (!recorder_flush(replay_log->recorder, error))
        return false;
    if (rename(get_temporary_path(replay_log), replay_log->path) != 0)
        return error_set_failure(error, "cannot replace %s: %s", replay_log->path, strerror(errno));
    return true;
}

static bool replay_interventions(replay_log_t *replay_log, error_info_t *error) {
    for (;;) {
        const Shoal__Intervention *recorded =
            playback_pop_intervention(&replay_log->playback, get_tick(replay_log));
        if (!recorded)
            return true;
        if (!world_apply_intervention(replay_log->world, recorded, error) ||
            !replay_log->on_replayed(replay_log->context, recorded, error))
            return false;
        if (replay_log->recorder && !replay_log->is_recording_suspended)
            recorder_write_intervention(replay_log->recorder, recorded);
    }
}

static void record_command(replay_log_t *replay_log, const command_t *command) {
    if (replay_log->recorder && !replay_log->is_recording_suspended)
        recorder_write_command(replay_log->recorder, command);
}

// Validates a `recorded` command, and copies it to the new recording of a resumed run.
static bool accept_recorded_command(replay_log_t *replay_log, const command_t *recorded,
                                    error_info_t *error) {
    if (recorded->seat > replay_log->briefings->n_ids)
        return report_divergence(replay_log, error);
    if (!world_validate_command(replay_log->world, recorded, &replay_log->briefings[recorded->seat],
                                error))
        return false;
    record_command(replay_log, recorded);
    return true;
}

// Records a live `command`, preceded by the joins that were deferred during a replay.
static void accept_live_command(replay_log_t *replay_log, const command_t *command) {
    resume_recording(replay_log);
    error_info_t ignored_error; // a join cannot fail
    for (size_t i = 0; i < replay_log->pending_joins.count; i++)
        replay_log_apply_intervention(replay_log, &replay_log->pending_joins.items[i],
                                      &ignored_error);
    replay_log->pending_joins.count = 0;
    record_command(replay_log, command);
}

void replay_log_apply_async_command(replay_log_t *replay_log, const command_t *command) {
    accept_live_command(replay_log, command);
    step_loop_apply_async_command(&replay_log->loop, command);
}

// Replaces the live `*command` of `seat` with the one to apply: the recorded command if there is
// one, or NULL if the seat is in failsafe. Records the result.
static bool select_command(replay_log_t *replay_log, uint32_t seat, const command_t **command,
                           error_info_t *error) {
    if (replay_log->playback.reader && !replay_interventions(replay_log, error))
        return false;
    if (world_is_in_failsafe(replay_log->world, seat)) {
        *command = NULL;
        return true;
    }
    const command_t *recorded =
        playback_pop_command(&replay_log->playback, get_tick(replay_log), seat);
    if (recorded && !(replay_log->use_live_command && replay_log->use_live_command[seat])) {
        *command = recorded;
        return accept_recorded_command(replay_log, recorded, error);
    }
    if (!recorded && (!*command || replay_log_is_replaying(replay_log)))
        return report_divergence(replay_log, error);
    accept_live_command(replay_log, *command);
    return true;
}

// Replays the interventions and asynchronous commands that followed the due seats' commands.
static bool replay_rest_of_tick(replay_log_t *replay_log, error_info_t *error) {
    while (replay_interventions(replay_log, error)) {
        const command_t *async_command =
            playback_pop_command(&replay_log->playback, get_tick(replay_log), ANY_SEAT);
        if (!async_command)
            return true;
        if (!accept_recorded_command(replay_log, async_command, error))
            break;
        step_loop_apply_async_command(&replay_log->loop, async_command);
    }
    return false;
}

// Replays what remains of the current tick, and resumes recording if the next tick is new.
static bool prepare_advance(replay_log_t *replay_log, error_info_t *error) {
    if (replay_log->playback.reader && !replay_rest_of_tick(replay_log, error))
        return false;
    if (playback_peek_tick(&replay_log->playback) <= get_tick(replay_log))
        return report_divergence(replay_log, error);
    if (!finish_resuming(replay_log, error))
        return false;
    if (get_tick(replay_log) >= replay_log->recorded_tick)
        resume_recording(replay_log);
    return true;
}

// The context of the step driver that wraps the caller's.
typedef struct {
    replay_log_t *replay_log;
    const step_driver_t *inner;
    error_info_t *error;
    bool has_failed;
} logging_driver_t;

static bool before_advance(void *context) {
    logging_driver_t *driver = context;
    if (driver->inner->before_advance && !driver->inner->before_advance(driver->inner->context))
        return false;
    driver->has_failed = !prepare_advance(driver->replay_log, driver->error);
    return !driver->has_failed;
}

static void after_advance(void *context) {
    const replay_log_t *replay_log = ((logging_driver_t *)context)->replay_log;
    if (replay_log->recorder && !replay_log->is_recording_suspended)
        recorder_write_tick(replay_log->recorder);
}

static bool on_observation(void *context, uint32_t seat, const observation_t *observation) {
    const step_driver_t *inner = ((logging_driver_t *)context)->inner;
    return inner->on_observation(inner->context, seat, observation);
}

static bool poll_barrier(void *context) {
    const step_driver_t *inner = ((logging_driver_t *)context)->inner;
    return inner->poll_barrier(inner->context);
}

static bool get_command(void *context, uint32_t seat, const command_t **command) {
    logging_driver_t *driver = context;
    if (!driver->inner->get_command(driver->inner->context, seat, command))
        return false;
    driver->has_failed = !select_command(driver->replay_log, seat, command, driver->error);
    return !driver->has_failed;
}

bool replay_log_run(replay_log_t *replay_log, const step_driver_t *driver, int64_t last_tick,
                    error_info_t *error) {
    assert(!driver->after_advance);
    logging_driver_t context = {.replay_log = replay_log, .inner = driver, .error = error};
    const step_driver_t logging_driver = {
        .context = &context,
        .before_advance = before_advance,
        .after_advance = after_advance,
        .on_observation = driver->on_observation ? on_observation : NULL,
        .poll_barrier = driver->poll_barrier ? poll_barrier : NULL,
        .get_command = get_command};
    step_loop_run(&replay_log->loop, &logging_driver, last_tick);

    // A later fast-forward then takes the rest of this tick from the recording alone.
    if (context.has_failed)
        step_loop_discard_pending_seats(&replay_log->loop);
    return !context.has_failed;
}

typedef struct {
    replay_log_t *replay_log;
    error_info_t *error;
    bool has_failed;
} fast_forward_t;

// Applies the recorded interventions that come next, and returns whether more remains to replay.
static bool continue_fast_forward(void *context) {
    fast_forward_t *fast_forward = context;
    fast_forward->has_failed = !replay_interventions(fast_forward->replay_log, fast_forward->error);
    return !fast_forward->has_failed && replay_log_is_replaying(fast_forward->replay_log);
}

static bool get_no_live_command(void *context, uint32_t seat, const command_t **command) {
    (void)seat;
    (void)command;
    return continue_fast_forward(context);
}

bool replay_log_fast_forward(replay_log_t *replay_log, error_info_t *error) {
    fast_forward_t fast_forward = {.replay_log = replay_log, .error = error};
    const step_driver_t driver = {.context = &fast_forward,
                                  .before_advance = continue_fast_forward,
                                  .get_command = get_no_live_command};
    bool ok = true;
    if (continue_fast_forward(&fast_forward))
        ok = replay_log_run(replay_log, &driver, NO_TICK_LIMIT, error);
    resume_recording(replay_log);
    return ok && !fast_forward.has_failed && finish_resuming(replay_log, error);
}
