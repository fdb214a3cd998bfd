#include "runner/rl_episode.h"

#include "agents/controller_adapter.h"

static void on_sample(void *context, const Shoal__Sample *sample) {
    rl_learner_t *learner = ((rl_episode_t *)context)->learners_by_seat[sample->vehicle];
    if (!learner->is_lost)
        learner->reward += sample->reward;
}

bool rl_episode_reset(rl_episode_t *rl_episode, const scenario_t *scenario, uint64_t seed,
                      const uint32_t *learner_seats, size_t learner_count, error_info_t *error) {
    rl_episode_close(rl_episode);
    episode_t *episode = episode_new(scenario, seed, error);
    if (!episode)
        return false;
    arena_t *arena = episode->arena;
    *rl_episode =
        (rl_episode_t){.episode = episode,
                       .learners = ARENA_NEW(arena, rl_learner_t, learner_count),
                       .learner_count = learner_count,
                       .seed = seed,
                       .learners_by_seat = ARENA_NEW(arena, rl_learner_t *, episode->seat_count),
                       .observations = ARENA_NEW(arena, observation_t, episode->seat_count),
                       .commands = ARENA_NEW(arena, const command_t *, episode->seat_count),
                       .rewards = rewards_new(world_get_evaluator_context(episode->world),
                                              (sample_sink_t){rl_episode, on_sample})};
    episode->agent_options.is_learner = true;
    for (size_t i = 0; i < learner_count; i++) {
        rl_episode->learners[i] =
            (rl_learner_t){.agent = episode_get_agent(episode, learner_seats[i]),
                           .body = &world_get_state(episode->world)->bodies[learner_seats[i]],
                           .seat = learner_seats[i]};
        rl_episode->learners_by_seat[learner_seats[i]] = &rl_episode->learners[i];
        assert(rl_episode->learners[i].agent); // its settings were validated at load
    }
    episode->agent_options.is_learner = false;
    return true;
}

void rl_episode_close(rl_episode_t *rl_episode) {
    episode_destroy(&rl_episode->episode);
    *rl_episode = (rl_episode_t){0};
}

// Passes `observation` to the learner's agent, and returns whether an action is due. The reward
// depends only on the vehicle's position and goal, so it is computed before the action.
static bool process_observation(rl_episode_t *rl_episode, rl_learner_t *learner,
                                const observation_t *observation) {
    rl_episode->observations[learner->seat] = *observation;
    agent_sense(learner->agent, &rl_episode->observations[learner->seat]);
    const policy_io_t *policy_io = &agent_get_context(learner->agent)->policy_io;
    learner->is_action_due = policy_io->is_due;
    if (policy_io->is_due)
        rewards_emit_sample(rl_episode->rewards, learner->seat,
                            &(Shoal__Experience){.bearing_deg = policy_io->bearing_deg,
                                                 .ring_m = policy_io->ring_m});
    return policy_io->is_due;
}

static bool on_observation(void *context, uint32_t seat, const observation_t *observation) {
    rl_episode_t *rl_episode = context;
    rl_learner_t *learner = rl_episode->learners_by_seat[seat];
    if (learner) {
        rl_episode->is_action_due |= process_observation(rl_episode, learner, observation);
        return true;
    }
    rl_episode->commands[seat] = episode_compute_command(rl_episode->episode, seat, observation);
    return rl_episode->commands[seat];
}

// Computes the learner's inputs for the current state, in which it takes no more actions.
static void observe_final_state(rl_episode_t *rl_episode, const rl_learner_t *learner) {
    observation_t *observation = &rl_episode->observations[learner->seat];
    *observation = *step_loop_observe_final_state(&rl_episode->episode->loop, learner->seat);
    agent_get_context(learner->agent)->policy_io.is_final = true;
    agent_sense(learner->agent, observation);
}

// Ends the episode of each learner whose vehicle was lost in this tick. Returns whether there was
// one.
static bool process_lost_learners(rl_episode_t *rl_episode) {
    size_t previous_lost_count = rl_episode->lost_count;
    for (size_t i = 0; i < rl_episode->learner_count; i++) {
        rl_learner_t *learner = &rl_episode->learners[i];
        if (!learner->body->is_lost || learner->is_lost)
            continue;
        observe_final_state(rl_episode, learner);
        rewards_emit_terminal_sample(rl_episode->rewards, learner->seat);
        learner->is_lost = true;
        rl_episode->lost_count++;
    }
    return rl_episode->lost_count > previous_lost_count;
}

// Suspends the loop until the caller has set the actions that are due, and once when the last
// learner is lost.
static bool poll_barrier(void *context) {
    rl_episode_t *rl_episode = context;
    if (process_lost_learners(rl_episode) && rl_episode->lost_count == rl_episode->learner_count)
        return false;
    return !rl_episode->is_action_due;
}

static bool get_command(void *context, uint32_t seat, const command_t **command) {
    rl_episode_t *rl_episode = context;
    rl_learner_t *learner = rl_episode->learners_by_seat[seat];
    *command = learner ? agent_act(learner->agent) : rl_episode->commands[seat];
    if (learner)
        learner->is_action_due = false;
    return true;
}

bool rl_episode_advance(rl_episode_t *rl_episode, error_info_t *error) {
    episode_t *episode = rl_episode->episode;
    const step_driver_t driver = {.context = rl_episode,
                                  .on_observation = on_observation,
                                  .poll_barrier = poll_barrier,
                                  .get_command = get_command};
    rl_episode->is_action_due = false;
    step_loop_run(&episode->loop, &driver, NO_TICK_LIMIT);
    if (episode->error.exit_status) {
        *error = episode->error;
        return false;
    }
    if (!episode->loop.is_finished)
        return true;
    rl_episode->is_done = true;
    rl_episode->result = world_finish(episode->world, NULL);
    process_lost_learners(rl_episode);
    for (size_t i = 0; i < rl_episode->learner_count; i++)
        if (!rl_episode->learners[i].is_lost)
            observe_final_state(rl_episode, &rl_episode->learners[i]);
    rewards_emit_terminal_samples(rl_episode->rewards);
    episode_shutdown_agents(episode, rl_episode->result.score.outcome);
    return true;
}

bool rl_episode_step(rl_episode_t *rl_episode, const float *actions, size_t action_count,
                     error_info_t *error) {
    for (size_t i = 0; i < rl_episode->learner_count; i++) {
        rl_learner_t *learner = &rl_episode->learners[i];
        agent_context_t *agent = agent_get_context(learner->agent);
        if (learner->is_action_due)
            policy_io_set_actions(&agent->policy_io, actions + i * action_count, action_count);
        processed_clear(&agent->processed);
        learner->reward = 0;
    }
    for (size_t i = 0; i < rl_episode->learner_count * action_count; i++)
        *LIST_PUSH(rl_episode->episode->arena, rl_episode->actions) = actions[i];
    rl_episode->step_count++;
    return rl_episode->is_done || rl_episode_advance(rl_episode, error);
}

void rl_episode_send(rl_episode_t *rl_episode, size_t learner_index, const Shoal__Post *post) {
    arena_t *arena = rl_episode->episode->arena;
    rl_post_t *logged = LIST_PUSH(arena, rl_episode->posts);
    *logged = (rl_post_t){rl_episode->step_count, learner_index, *post};
    logged->post.payload.data = arena_copy(arena, post->payload.data, post->payload.len);
    adapter_send_post(agent_get_context(rl_episode->learners[learner_index].agent), post);
}

// Sends the messages that `source` sent before the step that `rl_episode` takes next.
static void replay_posts(rl_episode_t *rl_episode, const rl_episode_t *source) {
    while (rl_episode->posts.count < source->posts.count) {
        const rl_post_t *logged = &source->posts.items[rl_episode->posts.count];
        if (logged->step_index != rl_episode->step_count)
            return;
        rl_episode_send(rl_episode, logged->learner_index, &logged->post);
    }
}

bool rl_episode_replay(rl_episode_t *rl_episode, const rl_episode_t *source, size_t action_count,
                       error_info_t *error) {
    if (!rl_episode_advance(rl_episode, error))
        return false;
    replay_posts(rl_episode, source);
    while (rl_episode->step_count < source->step_count) {
        const float *actions = source->actions.items + rl_episode->actions.count;
        if (!rl_episode_step(rl_episode, actions, action_count, error))
            return false;
        replay_posts(rl_episode, source);
    }
    rl_episode->reported_lost_count = source->reported_lost_count;
    return rl_episode->is_done || !source->is_done || rl_episode_advance(rl_episode, error);
}
