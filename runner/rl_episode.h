// A reinforcement-learning episode: it pauses whenever a learning vehicle needs an action.
#pragma once

#include "runner/episode.h"

typedef struct {
    agent_t *agent;
    const body_t *body;
    uint32_t seat;
    bool is_action_due;
    bool is_lost; // its inputs and reward are those of the tick in which its vehicle was lost
    float reward; // accumulated since the caller last cleared it
} rl_learner_t;

// A user message that a learner queued before the step `step_index`.
typedef struct {
    size_t step_index, learner_index;
    Shoal__Post post;
} rl_post_t;

typedef struct {
    episode_t *episode;
    rl_learner_t *learners;
    rl_learner_t **learners_by_seat; // NULL for a seat that is not a learner
    observation_t *observations;
    const command_t **commands; // of this tick, by seat
    rewards_t *rewards;
    size_t learner_count, lost_count;
    bool is_action_due; // for any learner, in this tick
    bool is_done;
    size_t reported_lost_count; // for the caller

    // The caller's inputs so far, from which rl_episode_replay reproduces the episode.
    uint64_t seed;
    size_t step_count;
    LIST_OF(float) actions; // by step, learner and action
    LIST_OF(rl_post_t) posts;

    run_result_t result; // valid once `is_done` is set
} rl_episode_t;

// Starts an episode with `seed`, before its first tick. `rl_episode` must be zeroed or previously
// reset, and must not be moved afterwards.
bool rl_episode_reset(rl_episode_t *rl_episode, const scenario_t *scenario, uint64_t seed,
                      const uint32_t *learner_seats, size_t learner_count, error_info_t *error);
void rl_episode_close(rl_episode_t *rl_episode);

// Applies the actions that were due, then runs until another action is due, the last learner is
// lost or the episode ends. Without a learner, it runs to the end. At the end, each learner's
// inputs are those of the final state. Returns false if a user controller fails.
bool rl_episode_advance(rl_episode_t *rl_episode, error_info_t *error);

// Sets the due actions from `actions`, which has `action_count` for each learner, clears the
// rewards and received messages, and advances unless the episode has ended.
bool rl_episode_step(rl_episode_t *rl_episode, const float *actions, size_t action_count,
                     error_info_t *error);

// Queues the valid user message `post` on a learner.
void rl_episode_send(rl_episode_t *rl_episode, size_t learner_index, const Shoal__Post *post);

// Brings `rl_episode` to the state of `source`. It must just have been reset with the same
// scenario, seed and learners.
bool rl_episode_replay(rl_episode_t *rl_episode, const rl_episode_t *source, size_t action_count,
                       error_info_t *error);
