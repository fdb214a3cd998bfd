#include "runner/runner.h"

bool runner_check_user_controllers(const scenario_t *scenario, error_info_t *error) {
    for (size_t seat = 0; seat < scenario->world->vehicles.count; seat++)
        if (!user_controller_check(&scenario->briefings[seat], scenario->allow_code, error))
            return false;
    return true;
}

bool runner_reset(runner_t *runner, uint64_t seed, error_info_t *error) {
    runner_close(runner);
    *runner = (runner_t){.scenario = runner->scenario};
    if (runner_check_user_controllers(runner->scenario, error))
        runner->episode = episode_new(runner->scenario, seed, error);
    return runner->episode;
}

// Suspends the loop at the caller's seat, and when a user controller fails.
static bool get_command(void *context, uint32_t seat, const command_t **command) {
    runner_t *runner = context;
    runner->is_command_pending = seat == runner->caller_seat;
    if (runner->is_command_pending)
        return false;
    *command = episode_compute_command(runner->episode, seat, runner->episode->loop.observation);
    return *command;
}

const observation_t *runner_advance_to_seat(runner_t *runner, uint32_t seat) {
    assert(!runner->is_command_pending);
    if (runner->is_done)
        return NULL;
    step_loop_t *loop = &runner->episode->loop;
    runner->caller_seat = seat;
    step_loop_run(loop, &(step_driver_t){.context = runner, .get_command = get_command},
                  NO_TICK_LIMIT);
    runner->is_done = !runner->is_command_pending;
    return runner->is_done ? NULL : loop->observation;
}

bool runner_submit_command(runner_t *runner, const command_t *command, error_info_t *error) {
    if (!runner->is_command_pending || command->seat != runner->caller_seat)
        return error_set_bad_input(error, "seat %u has no pending observation", command->seat);
    if (!world_validate_command(runner->episode->world, command,
                                &runner->episode->briefings[command->seat], error))
        return false;
    runner->is_command_pending = false;
    step_loop_submit_command(&runner->episode->loop, command);
    return true;
}

run_result_t runner_finish(runner_t *runner) {
    runner->is_done = true;
    episode_t *episode = runner->episode;
    run_result_t result =
        world_finish(episode->world,
                     episode->error.exit_status ? episode->error.message : "stopped by the caller");
    episode_shutdown_agents(episode, result.score.outcome);
    return result;
}

void runner_close(runner_t *runner) {
    episode_destroy(&runner->episode);
}
