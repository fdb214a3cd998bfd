// An episode is one scenario run with one seed: its world, each seat's briefing and the built-in
// participants. All of its state is in one arena, so no state carries over to the next episode.
#pragma once

#include "agents/agent.h"
#include "runner/scenario/scenario.h"
#include "world/step_loop.h"

typedef struct {
    arena_t *arena;
    const scenario_t *scenario;
    world_t *world;
    step_loop_t loop;
    size_t seat_count;
    briefing_t *briefings;
    void **participant_states;     // by seat; an agent is created on first use
    agent_options_t agent_options; // applied to agents created from now on
    error_info_t error;            // set when a user controller fails
} episode_t;

// Returns NULL and sets `error` if the obstacles of `seed` cannot be placed or leave no route.
// `scenario` must outlive the episode, which only reads it.
episode_t *episode_new(const scenario_t *scenario, uint64_t seed, error_info_t *error);
void episode_destroy(episode_t **episode);

// Makes this episode's agents use `model` instead of the scenario's model of the same purpose. Call
// it before any agent is created. `model` must outlive the episode.
void episode_override_model(episode_t *episode, const model_t *model);

// Returns the agent of vehicle `seat`, creating it on the first call. Returns NULL and sets
// `episode->error` if its user controller cannot start.
agent_t *episode_get_agent(episode_t *episode, uint32_t seat);

// Returns the response of the built-in participant at `seat` to `observation`. Returns NULL and
// sets `episode->error` if its user controller fails or produces an invalid command.
// `episode_compute_command_in_world` validates against `world` instead of the episode's own.
const command_t *episode_compute_command(episode_t *episode, uint32_t seat,
                                         const observation_t *observation);
const command_t *episode_compute_command_in_world(episode_t *episode, const world_t *world,
                                                  uint32_t seat, const observation_t *observation);

// Sends `outcome` to the user controllers and shuts them down. episode_destroy also does this.
void episode_shutdown_agents(episode_t *episode, outcome_t outcome);

// Loads `*scenario` from `source` and creates the episode for the scenario's own seed, which
// completes its validation. The caller destroys `*scenario` even if the result is NULL.
episode_t *episode_open(arena_t *arena, scenario_source_t *source, const scenario_t **scenario,
                        error_info_t *error);
