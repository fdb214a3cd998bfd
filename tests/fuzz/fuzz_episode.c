#include "tests/fuzz/fuzz_episode.h"

#include "core/config/options.h"

#include <stdlib.h>

scenario_source_t fuzz_get_preset_source(arena_t *arena, unsigned preset_index) {
    static const char *const presets[FUZZ_PRESET_COUNT][2] = {
        {"follow", ""},
        {"follow-improved", ""},
        {"capture", "step_s=0.2,capture.predictor_model=lstm-paper.model"},
        {"surround", "step_s=0.2"},
        {"mission", "step_s=0.2,obstacles.random={count: 2},capture.predictor=kalman"},
        {"surround", "step_s=0.2,mission.first_stage=search,search.planner=entropy"},
        {"survey", "vehicles.0.count=3,traffic.0.every_s=5,traffic.0.bytes=100"}};
    const char *const *preset = presets[preset_index % FUZZ_PRESET_COUNT];
    return (scenario_source_t){.name = preset[0],
                               .overrides = *preset[1] ? options_split_list(arena, preset[1])
                                                       : (string_list_t){0}};
}

bool fuzz_episode_open(fuzz_episode_t *run, arena_t *arena, scenario_source_t source,
                       error_info_t *error) {
    run->episode = episode_open(arena, &source, &run->scenario, error);
    return run->episode;
}

static bool get_command(void *context, uint32_t seat, const command_t **result) {
    fuzz_episode_t *run = context;
    episode_t *episode = run->episode;
    observation_t observation = *episode->loop.observation;
    if (run->on_observation)
        run->on_observation(run->context, seat, &observation);
    const command_t *command = episode_compute_command(episode, seat, &observation);
    error_info_t *error = &episode->error;
    if (!command && guest_has_controller(episode->briefings[seat].guest))
        return true;
    if (!command ||
        !world_validate_command(episode->world, command, &episode->briefings[seat], error)) {
        error_report(error);
        abort();
    }
    if (run->on_command)
        run->on_command(run->context, command);
    *result = command;
    return true;
}

void fuzz_episode_run(fuzz_episode_t *run, int tick_count) {
    step_loop_t *loop = &run->episode->loop;
    const step_driver_t driver = {.context = run, .get_command = get_command};
    step_loop_run(loop, &driver, world_get_state(loop->world)->tick + tick_count);
    run->is_finished = loop->is_finished;
}

void fuzz_episode_close(fuzz_episode_t *run) {
    if (run->episode)
        world_finish(run->episode->world, "");
    episode_destroy(&run->episode);
    scenario_destroy(&run->scenario);
}
