// Measures the trainer's updates on one core, with batches drawn from stored random data.
//
// usage: learning ddpg HIDDEN    prints updates per second
//        learning limit HIDDEN   prints the upper bound set by large matrix multiplications
//        learning lstm           prints samples per second
#include "core/os/process.h"
#include "trainer/backprop/lstm_trainer.h"
#include "trainer/ddpg/learner.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    STORED_SAMPLE_COUNT = 100000,
    INPUT_COUNT = 16,
    SEQUENCE_LENGTH = 10,
    LSTM_BATCH_SIZE = 128
};

#define MEASUREMENT_DURATION_S 1.0

static void *allocate_from_arena(void *arena, size_t count, size_t size) {
    return arena_alloc(arena, count, size);
}

static const float *generate_random_data(arena_t *arena, size_t count, rng_t *rng) {
    float *data = ARENA_NEW(arena, float, count);
    for (size_t i = 0; i < count; i++)
        data[i] = (float)rng_uniform_range(rng, -1, 1);
    return data;
}

// Measures plain DDPG: one critic, with the actor and both target networks changed at every update.
static double measure_ddpg_rate(arena_t *arena, uint32_t hidden_size, rng_t *rng) {
    enum { TRANSITION_SIZE = 2 * INPUT_COUNT + CAPTURE_OUTPUT_COUNT + 1 };
    learner_options_t options = {.head = CAPTURE_METHOD_SETPOINT,
                                 .input_count = INPUT_COUNT,
                                 .hidden_size = hidden_size,
                                 .batch_size = 256,
                                 .critic_count = 1,
                                 .tau = 0.005F,
                                 .actor_learning_rate = 1e-3,
                                 .critic_learning_rate = 1e-3};
    learner_t learner =
        learner_new(arena, (checkpoint_allocator_t){arena, allocate_from_arena}, options, rng);
    const float *data =
        generate_random_data(arena, (size_t)STORED_SAMPLE_COUNT * TRANSITION_SIZE, rng);
    double start_s = 0;
    for (int update_count = -50;; update_count++) {
        if (update_count == 0)
            start_s = process_get_monotonic_time_s();
        if (update_count > 0 && process_get_monotonic_time_s() - start_s > MEASUREMENT_DURATION_S)
            return update_count / (process_get_monotonic_time_s() - start_s);
        for (size_t row = 0; row < options.batch_size; row++) {
            const float *transition =
                data + (size_t)rng_uniform_range(rng, 0, STORED_SAMPLE_COUNT) * TRANSITION_SIZE;
            memcpy(learner.batch.states + row * INPUT_COUNT, transition,
                   INPUT_COUNT * sizeof(float));
            memcpy(learner.batch.next_states + row * INPUT_COUNT, transition + INPUT_COUNT,
                   INPUT_COUNT * sizeof(float));
            memcpy(learner.batch.actions + row * CAPTURE_OUTPUT_COUNT,
                   transition + TRANSITION_SIZE - 1 - CAPTURE_OUTPUT_COUNT,
                   CAPTURE_OUTPUT_COUNT * sizeof(float));
            learner.batch.rewards[row] = transition[TRANSITION_SIZE - 1];
            learner.batch.discounts[row] = 0.99F;
        }
        learner_update_critics(&learner, 1, rng);
        learner_update_actor(&learner, 1);
        learner_update_targets(&learner);
    }
}

static double estimate_ddpg_rate_limit(arena_t *arena, double hidden_size, rng_t *rng) {
    enum { MATRIX_SIZE = 384, ELEMENT_COUNT = MATRIX_SIZE * MATRIX_SIZE };
    matrix_t a = {(float *)generate_random_data(arena, ELEMENT_COUNT, rng), MATRIX_SIZE},
             c = {ARENA_NEW(arena, float, ELEMENT_COUNT), MATRIX_SIZE};
    double min_time_s = INFINITY;
    for (int round = 0; round < 1000; round++) {
        double start_s = process_get_monotonic_time_s();
        backprop_matmul(MATRIX_SIZE, MATRIX_SIZE, MATRIX_SIZE, a, a.data, c);
        min_time_s = min_double(min_time_s, process_get_monotonic_time_s() - start_s);
    }

    // An update makes four passes over the actor and six over the critic. Two backward passes skip
    // the first layer.
    double actor_input_weight_count = INPUT_COUNT * hidden_size,
           critic_input_weight_count = (INPUT_COUNT + CAPTURE_OUTPUT_COUNT) * hidden_size;
    double actor_weight_count =
               actor_input_weight_count + (hidden_size + CAPTURE_OUTPUT_COUNT) * hidden_size,
           critic_weight_count = critic_input_weight_count + (hidden_size + 1) * hidden_size;
    return (double)ELEMENT_COUNT * MATRIX_SIZE / min_time_s /
           (256 * (4 * actor_weight_count + 6 * critic_weight_count - actor_input_weight_count -
                   critic_input_weight_count));
}

static double measure_lstm_rate(arena_t *arena, rng_t *rng) {
    const lstm_shape_t shape = {2, 32, 2};
    size_t weight_count = lstm_count_weights(shape);
    lstm_trainer_t trainer =
        lstm_trainer_new(arena, shape, SEQUENCE_LENGTH, LSTM_BATCH_SIZE, SEQUENCE_LENGTH - 1);
    adam_t *adam = adam_init(arena_alloc(arena, 1, adam_get_size(weight_count)), weight_count);
    float *gradient = ARENA_NEW(arena, float, weight_count);
    const float *data =
        generate_random_data(arena, (size_t)2 * (STORED_SAMPLE_COUNT + SEQUENCE_LENGTH + 1), rng);
    lstm_randomise_weights(shape, adam->weights, rng);
    double start_s = 0;
    for (int update_count = -50;; update_count++) {
        if (update_count == 0)
            start_s = process_get_monotonic_time_s();
        if (update_count > 0 && process_get_monotonic_time_s() - start_s > MEASUREMENT_DURATION_S)
            return update_count * LSTM_BATCH_SIZE / (process_get_monotonic_time_s() - start_s);
        for (size_t row = 0; row < LSTM_BATCH_SIZE; row++) {
            const float *window = data + 2 * (size_t)rng_uniform_range(rng, 0, STORED_SAMPLE_COUNT);
            for (size_t step = 0; step <= SEQUENCE_LENGTH; step++)
                memcpy(step < SEQUENCE_LENGTH ? lstm_trainer_get_inputs(&trainer, step, row)
                                              : trainer.output_deltas + 2 * row,
                       window + 2 * step, 2 * sizeof(float));
        }
        lstm_trainer_forward(&trainer, adam->weights);
        for (size_t i = 0; i < (size_t)2 * LSTM_BATCH_SIZE; i++)
            trainer.output_deltas[i] =
                (trainer.outputs[i] - trainer.output_deltas[i]) / LSTM_BATCH_SIZE;
        lstm_trainer_backward(&trainer, adam->weights, gradient);
        adam_step(adam, gradient, 1e-3);
    }
}

int main(int argc, char **argv) {
    arena_t *arena = arena_new();
    rng_t rng = rng_create_stream(1, "bench", "");
    backprop_init();
    uint32_t hidden_size = argc == 3 ? (uint32_t)strtoul(argv[2], NULL, 10) : 0;
    double rate;
    if (!hidden_size)
        rate = measure_lstm_rate(arena, &rng);
    else if (strcmp(argv[1], "limit") == 0)
        rate = estimate_ddpg_rate_limit(arena, hidden_size, &rng);
    else
        rate = measure_ddpg_rate(arena, hidden_size, &rng);
    printf("%.0f\n", rate);
    arena_destroy(&arena);
    return EXIT_SUCCESS;
}
