// The DDPG update, with the additions of TD3 as options.
#pragma once

#include "agents/policies/capture_policy.h"
#include "trainer/backprop/matmul.h"
#include "trainer/backprop/mlp_trainer.h"
#include "trainer/backprop/optimiser.h"

typedef struct {
    capture_method_t head;
    uint32_t input_count, hidden_size; // two hidden layers
    size_t batch_size, critic_count;   // with two critics, the lower value is the target
    uint64_t actor_update_interval;    // critic updates per update of the actor and targets
    float target_action_noise;         // half-width of the uniform noise on target actions
    float saturation_penalty;          // weight of the actor's squared outputs in its loss
    float tau;                         // soft-update rate of the target networks
    double actor_learning_rate, critic_learning_rate;
} learner_options_t;

// A batch, as arrays of rows. `discounts` multiply the value of the next state.
typedef struct {
    float *states, *actions, *rewards, *discounts, *next_states;
} transition_batch_t;

typedef struct {
    learner_options_t options;
    mlp_trainer_t actor_trainer, critic_trainer;
    transition_batch_t batch;
    float *gradient, *td_targets;

    // The checkpointed weights.
    adam_t *actor, *critics[2];
    float *target_actor, *target_critics[2];
} learner_t;

// Allocates zeroed memory that checkpoints save and restore.
typedef struct {
    void *context;
    void *(*allocate)(void *context, size_t count, size_t size);
} checkpoint_allocator_t;

learner_t learner_new(arena_t *arena, checkpoint_allocator_t allocator, learner_options_t options,
                      rng_t *rng);

// Each performs one update from `learner->batch`. learner_update_critics returns the critics' mean
// squared temporal-difference error.
double learner_update_critics(learner_t *learner, double learning_rate_scale, rng_t *rng);
void learner_update_actor(learner_t *learner, double learning_rate_scale);
void learner_update_targets(learner_t *learner);
