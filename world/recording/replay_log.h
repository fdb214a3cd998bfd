// A world and its input history. The log records the commands and interventions that come from
// outside the world, and can rewind to tick 0 and replay them. That is how a reconnected
// participant catches up, and how a run resumes.
#pragma once

#include "world/recording/playback.h"
#include "world/recording/recorder.h"
#include "world/step_loop.h"

typedef LIST_OF(Shoal__Intervention) intervention_list_t;

typedef struct {
    const world_config_t *config;
    uint64_t seed;
    const briefing_t *briefings;
    sample_sink_t sample_sink; // for live ticks; may be empty

    arena_t *world_arena;
    world_t *world;
    step_loop_t loop;
    recorder_t *recorder; // may be NULL
    const char *path;     // of the recording
    playback_t playback;
    int64_t recorded_tick;       // the recorder has written the ticks up to this one
    bool is_recording_suspended; // those ticks are being replayed
    bool is_resuming;            // an earlier recording is being copied into the recorder
    arena_t *recorder_arena;
    intervention_list_t pending_joins; // arrived during a replay, and are recorded after it
    const bool *use_live_command;      // by seat: overrides the recorded command; may be NULL
    void *context;
    // Called after each recorded intervention is applied. Returning false stops the replay.
    bool (*on_replayed)(void *context, const Shoal__Intervention *intervention,
                        error_info_t *error);
} replay_log_t;

// Creates a new world, before tick 0. If there is a recorder, its contents are then replayed.
bool replay_log_rewind(replay_log_t *replay_log, error_info_t *error);
void replay_log_close(replay_log_t *replay_log);

// Makes the log drive `world`, which must not have advanced. replay_log_rewind calls this.
void replay_log_set_world(replay_log_t *replay_log, world_t *world);

// Starts recording to `path`. With `resume`, the existing recording at `path` is replayed first,
// and is replaced only once the new one contains all of it.
bool replay_log_start_recording(replay_log_t *replay_log, arena_t *arena,
                                const recorder_settings_t *settings, const char *path,
                                Shoal__Run run_header, bool resume, error_info_t *error);

// Returns whether the current tick is a replay, to which pacing and pauses do not apply.
bool replay_log_is_replaying(replay_log_t *replay_log);

// Stamps `intervention` with the current tick, applies it and records it. During a replay, a join
// is deferred and any other kind is an error.
bool replay_log_apply_intervention(replay_log_t *replay_log, Shoal__Intervention *intervention,
                                   error_info_t *error);

// Runs the step loop as step_loop_run does, with recording and replay added to `driver`, which must
// have no `after_advance`. A recorded command takes precedence over the driver's, which may then be
// NULL. Returns false if the replay or the recording fails; a suspension is not a failure.
bool replay_log_run(replay_log_t *replay_log, const step_driver_t *driver, int64_t last_tick,
                    error_info_t *error);

// Records and applies a live command that responds to no observation. Call it only as the last
// action of a driver's `before_advance`.
void replay_log_apply_async_command(replay_log_t *replay_log, const command_t *command);

// Replays the rest of the recording without participants, so that a run that ends includes every
// recorded tick.
bool replay_log_fast_forward(replay_log_t *replay_log, error_info_t *error);
