// Runs a whole swarm in one thread, without sockets or files. It calls the same functions as a
// multi-process run, and therefore produces the same digest.
//
//     runner_t runner = {scenario};
//     runner_reset(&runner, seed, &error);
//     const observation_t *observation;
//     while ((observation = runner_advance_to_seat(&runner, seat)))
//         runner_submit_command(&runner, my_controller(observation), &error);
//     run_result_t result = runner_finish(&runner);
//     runner_close(&runner);
#pragma once

#include "runner/episode.h"

typedef struct {
    const scenario_t *scenario;
    episode_t *episode;
    uint32_t caller_seat; // the seat that the caller controls, or NO_SEAT
    bool is_command_pending, is_done;
} runner_t;

// Checks that the scenario's plugins and commands are allowed to run, and that the plugins load.
// runner_reset calls this.
bool runner_check_user_controllers(const scenario_t *scenario, error_info_t *error);

// Discards the current episode, if any, and starts one with `seed`.
bool runner_reset(runner_t *runner, uint64_t seed, error_info_t *error);

// Runs the built-in participants until `seat` is due, and returns its observation. Returns NULL
// once the run has ended. With NO_SEAT, runs to the end.
const observation_t *runner_advance_to_seat(runner_t *runner, uint32_t seat);

// Applies the response to the observation that runner_advance_to_seat returned. If `command` is
// rejected, the response remains pending.
bool runner_submit_command(runner_t *runner, const command_t *command, error_info_t *error);

// Ends the episode; call it once. If a user controller failed, the outcome is `aborted` and
// `episode->error` is set. The result's stages and reason are valid until the next reset.
run_result_t runner_finish(runner_t *runner);
void runner_close(runner_t *runner);
