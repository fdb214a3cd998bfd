#include "trainer/ddpg/learner.h"

#include <string.h>

static adam_t *create_network(checkpoint_allocator_t allocator, const mlp_trainer_t *trainer,
                              float **target_weights, rng_t *rng) {
    adam_t *adam =
        adam_init(allocator.allocate(allocator.context, 1, adam_get_size(trainer->weight_count)),
                  trainer->weight_count);
    mlp_randomise_weights(&trainer->network, adam->weights, rng);
    *target_weights = allocator.allocate(allocator.context, trainer->weight_count, sizeof(float));
    memcpy(*target_weights, adam->weights, trainer->weight_count * sizeof(float));
    return adam;
}

learner_t learner_new(arena_t *arena, checkpoint_allocator_t allocator, learner_options_t options,
                      rng_t *rng) {
    size_t row_count = options.batch_size,
           action_count = capture_policy_count_actions(options.head);
    const uint32_t actor_sizes[] = {options.input_count, options.hidden_size, options.hidden_size,
                                    CAPTURE_OUTPUT_COUNT};
    const uint32_t critic_sizes[] = {options.input_count + (uint32_t)action_count,
                                     options.hidden_size, options.hidden_size, 1};
    learner_t learner = {
        .options = options,
        .actor_trainer = mlp_trainer_new(arena, actor_sizes, COUNT_OF(actor_sizes), row_count),
        .critic_trainer = mlp_trainer_new(arena, critic_sizes, COUNT_OF(critic_sizes), row_count),
        .batch = {ARENA_NEW(arena, float, row_count *options.input_count),
                  ARENA_NEW(arena, float, row_count *action_count),
                  ARENA_NEW(arena, float, row_count), ARENA_NEW(arena, float, row_count),
                  ARENA_NEW(arena, float, row_count *options.input_count)},
        .td_targets = ARENA_NEW(arena, float, row_count)};
    learner.gradient = ARENA_NEW(
        arena, float, learner.actor_trainer.weight_count + learner.critic_trainer.weight_count);
    learner.actor = create_network(allocator, &learner.actor_trainer, &learner.target_actor, rng);
    for (size_t i = 0; i < options.critic_count; i++)
        learner.critics[i] =
            create_network(allocator, &learner.critic_trainer, &learner.target_critics[i], rng);
    return learner;
}

// Returns the offset of the actions of `row` in the critic's inputs and input deltas.
static size_t get_action_offset(const learner_t *learner, size_t row) {
    return row * learner->critic_trainer.network.layer_sizes[0] + learner->options.input_count;
}

static void set_critic_states(learner_t *learner, const float *states) {
    size_t input_count = learner->options.input_count;
    for (size_t row = 0; row < learner->options.batch_size; row++)
        memcpy(learner->critic_trainer.network.activations[0] + get_action_offset(learner, row) -
                   input_count,
               states + row * input_count, input_count * sizeof(float));
}

// Sets the critic's inputs to `states` and the actions that an actor with `weights` takes in them.
// Returns the actor's outputs before squashing.
static const float *run_actor(learner_t *learner, const float *weights, float *states) {
    learner->actor_trainer.network.activations[0] = states;
    const float *outputs = mlp_forward(&learner->actor_trainer.network, weights);
    set_critic_states(learner, states);
    for (size_t row = 0; row < learner->options.batch_size; row++)
        capture_policy_squash_outputs(learner->options.head, outputs + row * CAPTURE_OUTPUT_COUNT,
                                      learner->critic_trainer.network.activations[0] +
                                          get_action_offset(learner, row));
    return outputs;
}

static void compute_td_targets(learner_t *learner, rng_t *rng) {
    const learner_options_t *options = &learner->options;
    const transition_batch_t *batch = &learner->batch;
    run_actor(learner, learner->target_actor, batch->next_states);
    for (size_t row = 0; options->target_action_noise > 0 && row < options->batch_size; row++)
        for (size_t i = 0; i < capture_policy_count_actions(options->head); i++) {
            float *action = learner->critic_trainer.network.activations[0] +
                            get_action_offset(learner, row) + i;
            *action = (float)clamp(
                *action + options->target_action_noise * rng_uniform_range(rng, -1, 1), -1, 1);
        }
    for (size_t critic_index = 0; critic_index < options->critic_count; critic_index++) {
        const float *values =
            mlp_forward(&learner->critic_trainer.network, learner->target_critics[critic_index]);
        for (size_t row = 0; row < options->batch_size; row++) {
            float target = batch->rewards[row] + batch->discounts[row] * values[row];
            bool is_previous_lower = critic_index > 0 && learner->td_targets[row] < target;
            if (!is_previous_lower)
                learner->td_targets[row] = target;
        }
    }
}

double learner_update_critics(learner_t *learner, double learning_rate_scale, rng_t *rng) {
    size_t row_count = learner->options.batch_size,
           action_count = capture_policy_count_actions(learner->options.head);
    compute_td_targets(learner, rng);
    set_critic_states(learner, learner->batch.states);
    for (size_t row = 0; row < row_count; row++)
        for (size_t i = 0; i < action_count; i++)
            learner->critic_trainer.network.activations[0][get_action_offset(learner, row) + i] =
                learner->batch.actions[row * action_count + i];

    float loss = 0;
    float *deltas = mlp_trainer_get_output_deltas(&learner->critic_trainer);
    for (size_t critic_index = 0; critic_index < learner->options.critic_count; critic_index++) {
        adam_t *adam = learner->critics[critic_index];
        const float *values = mlp_forward(&learner->critic_trainer.network, adam->weights);
        for (size_t row = 0; row < row_count; row++) {
            float td_error = values[row] - learner->td_targets[row];
            deltas[row] = 2 * td_error / (float)row_count;
            loss += td_error * td_error;
        }
        mlp_trainer_backward(&learner->critic_trainer, adam->weights, learner->gradient);
        adam_step(adam, learner->gradient,
                  learning_rate_scale * learner->options.critic_learning_rate);
    }
    return loss / (double)(row_count * learner->options.critic_count);
}

// The derivative of capture_policy_squash_outputs.
static void backpropagate_squash(capture_method_t head, const float *outputs,
                                 const float *action_deltas, float *deltas) {
    for (size_t i = 0; i < CAPTURE_OUTPUT_COUNT; i++) {
        if (head == CAPTURE_METHOD_SETPOINT) {
            float squashed = nn_tanh(outputs[i]);
            deltas[i] = action_deltas[i] * (1 - squashed * squashed);
        } else {
            float squashed = nn_sigmoid(outputs[i]);
            deltas[i] = (i ? -*action_deltas : *action_deltas) * squashed * (1 - squashed);
        }
    }
}

// Performs gradient ascent on the first critic's value of the actor's actions. The saturation
// penalty keeps the outputs where the squashing function has a gradient.
void learner_update_actor(learner_t *learner, double learning_rate_scale) {
    const learner_options_t *options = &learner->options;
    const float *outputs = run_actor(learner, learner->actor->weights, learner->batch.states);
    mlp_forward(&learner->critic_trainer.network, learner->critics[0]->weights);
    for (size_t row = 0; row < options->batch_size; row++)
        mlp_trainer_get_output_deltas(&learner->critic_trainer)[row] =
            -1 / (float)options->batch_size;
    mlp_trainer_backward(&learner->critic_trainer, learner->critics[0]->weights, NULL);

    float *deltas = mlp_trainer_get_output_deltas(&learner->actor_trainer);
    for (size_t row = 0; row < options->batch_size; row++)
        backpropagate_squash(options->head, outputs + row * CAPTURE_OUTPUT_COUNT,
                             learner->critic_trainer.deltas[0] + get_action_offset(learner, row),
                             deltas + row * CAPTURE_OUTPUT_COUNT);
    for (size_t i = 0; i < options->batch_size * CAPTURE_OUTPUT_COUNT; i++)
        deltas[i] += 2 * options->saturation_penalty * outputs[i] / (float)options->batch_size;
    mlp_trainer_backward(&learner->actor_trainer, learner->actor->weights, learner->gradient);
    adam_step(learner->actor, learner->gradient,
              learning_rate_scale * options->actor_learning_rate);
}

void learner_update_targets(learner_t *learner) {
    float tau = learner->options.tau;
    weights_soft_update(learner->target_actor, learner->actor->weights,
                        learner->actor->weight_count, tau);
    for (size_t i = 0; i < learner->options.critic_count; i++)
        weights_soft_update(learner->target_critics[i], learner->critics[i]->weights,
                            learner->critics[i]->weight_count, tau);
}
