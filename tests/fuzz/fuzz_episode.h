// Runs an episode for a fuzz target, with hooks on its observations and commands.
#pragma once

#include "runner/episode.h"

// The presets are built-in scenarios that cover every behaviour that receives packets, and every
// kind of model.
enum { FUZZ_PRESET_COUNT = 7 };
scenario_source_t fuzz_get_preset_source(arena_t *arena, unsigned preset_index);

typedef struct {
    const scenario_t *scenario;
    episode_t *episode;
    bool is_finished;

    // Optional hooks. `on_observation` may modify the observation before the participant gets it.
    void (*on_observation)(void *context, uint32_t seat, observation_t *observation);
    void (*on_command)(void *context, const command_t *command);
    void *context;
} fuzz_episode_t;

bool fuzz_episode_open(fuzz_episode_t *run, arena_t *arena, scenario_source_t source,
                       error_info_t *error);

// Runs up to `tick_count` ticks. Aborts if the world rejects a built-in participant's command,
// which must be valid whatever the participant observed.
void fuzz_episode_run(fuzz_episode_t *run, int tick_count);
void fuzz_episode_close(fuzz_episode_t *run);
