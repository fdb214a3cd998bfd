// Runs a world on a libuv loop, with the barrier, pacing, progress output and signal handling.
#pragma once

#include "world/recording/replay_log.h"
#include "world/server/session_table.h"

typedef struct {
    const world_config_t *config;
    uint64_t seed;
    session_options_t sessions;
    const char *private_endpoint, *public_endpoint, *key_path; // each may be NULL
    double speed; // simulated seconds per wall second; 0 for no pacing
    bool start_paused;
    pid_t parent_pid;

    void *context;
    // Returns the command of an in-process participant. NULL ends the run with `error`.
    const command_t *(*decide)(void *context, const world_t *world, uint32_t seat,
                               const observation_t *observation, error_info_t *error);
    // Called once the endpoints are open, so that an invalid endpoint leaves no files. It starts
    // any recording, and returns the run's output directory, or NULL on error.
    const char *(*on_run_start)(void *context, replay_log_t *replay_log, error_info_t *error);
    bool (*on_run_end)(void *context, replay_log_t *replay_log, const run_result_t *result,
                       double wall_time_s, error_info_t *error);
} server_options_t;

// Blocks until the run ends. Returns false if it could not start, was aborted, or could not be
// saved.
bool server_run(arena_t *arena, server_options_t options, error_info_t *error);
