// Compares the layers' gradients with finite differences, and complete updates with PyTorch.
#include "tests/support/reference_table.h"
#include "tests/support/simulation_fixture.h"
#include "trainer/backprop/lstm_trainer.h"
#include "trainer/ddpg/learner.h"

#include <string.h>

enum { UPDATE_COUNT = 3, BATCH_SIZE = 16, STEP_COUNT = 7, FIRST_OUTPUT_STEP = 4 };

static const lstm_shape_t test_shape = {3, 6, 2};

TestSuite(learning, .init = backprop_init);

// Generates the same values as tests/reference/torch/make.py.
static float *generate_sine_values(int phase, size_t count) {
    float *values = ARENA_NEW(get_test_arena(), float, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(0.5 * sin(phase + 1.7 * (double)i));
    return values;
}

static void fill_sine_values(float *values, int phase, size_t count) {
    memcpy(values, generate_sine_values(phase, count), count * sizeof *values);
}

// Returns half the squared distance from `outputs` to the targets, and stores its gradient in
// `deltas`.
static double compute_squared_loss(const float *outputs, int phase, float *deltas, size_t count) {
    const float *targets = generate_sine_values(phase, count);
    double loss = 0;
    for (size_t i = 0; i < count; i++) {
        deltas[i] = outputs[i] - targets[i];
        loss += square(deltas[i]) / 2;
    }
    return loss;
}

static double compute_lstm_loss(void *context, const float *weights, int update_index) {
    const lstm_trainer_t *trainer = context;
    const float *inputs = generate_sine_values(10 + update_index, (size_t)STEP_COUNT * BATCH_SIZE *
                                                                      test_shape.input_count);
    for (size_t i = 0; i < (size_t)STEP_COUNT * BATCH_SIZE; i++)
        memcpy(lstm_trainer_get_inputs(trainer, i / BATCH_SIZE, i % BATCH_SIZE),
               inputs + i * test_shape.input_count, test_shape.input_count * sizeof *inputs);
    lstm_trainer_forward(trainer, weights);
    return compute_squared_loss(trainer->outputs, 20 + update_index, trainer->output_deltas,
                                lstm_trainer_get_output_index(trainer, STEP_COUNT, 0));
}

static double compute_mlp_loss(void *context, const float *weights, int update_index) {
    const mlp_trainer_t *trainer = context;
    const mlp_t *network = &trainer->network;
    return compute_squared_loss(mlp_forward(network, weights), 20 + update_index,
                                mlp_trainer_get_output_deltas(trainer),
                                network->row_count * network->layer_sizes[network->layer_count]);
}

// Returns the maximum error of `gradient` with respect to `values`, as a fraction of its largest
// element.
static double compute_gradient_error(double (*compute_loss)(void *, const float *, int),
                                     void *context, const float *weights, float *values,
                                     const float *gradient, size_t count) {
    const float epsilon = 2e-3F;
    double max_error = 0, max_gradient = 0;
    for (size_t i = 0; i < count; i++) {
        float value = values[i];
        values[i] = value + epsilon;
        double upper_loss = compute_loss(context, weights, 0);
        values[i] = value - epsilon;
        max_error = max_abs_error(max_error,
                                  gradient[i] - (upper_loss - compute_loss(context, weights, 0)) /
                                                    (2 * epsilon));
        values[i] = value;
        max_gradient = max_abs_error(max_gradient, gradient[i]);
    }
    return max_error / max_gradient;
}

Test(learning, lstm_gradient_matches_finite_differences) {
    size_t count = lstm_count_weights(test_shape);
    lstm_trainer_t trainer =
        lstm_trainer_new(get_test_arena(), test_shape, STEP_COUNT, BATCH_SIZE, FIRST_OUTPUT_STEP);
    float *weights = generate_sine_values(1, count), *gradient = generate_sine_values(0, count);
    compute_lstm_loss(&trainer, weights, 0);
    lstm_trainer_backward(&trainer, weights, gradient);
    expect_between(
        compute_gradient_error(compute_lstm_loss, &trainer, weights, weights, gradient, count), 0,
        1e-4);
}

Test(learning, mlp_gradients_match_finite_differences) {
    static const uint32_t sizes[] = {5, 8, 8, 2};
    mlp_trainer_t trainer = mlp_trainer_new(get_test_arena(), sizes, COUNT_OF(sizes), 2);
    float *weights = generate_sine_values(1, trainer.weight_count),
          *gradient = generate_sine_values(0, trainer.weight_count);
    fill_sine_values(trainer.network.activations[0], 10, 10);
    compute_mlp_loss(&trainer, weights, 0);
    mlp_trainer_backward(&trainer, weights, gradient);
    mlp_trainer_backward(&trainer, weights, NULL);
    expect_between(compute_gradient_error(compute_mlp_loss, &trainer, weights, weights, gradient,
                                          trainer.weight_count),
                   0, 1e-3);
    expect_between(compute_gradient_error(compute_mlp_loss, &trainer, weights,
                                          trainer.network.activations[0], trainer.deltas[0], 10),
                   0, 1e-3);
}

// Three steps of Adam move a weight by up to 0.03.
static void expect_weights(const char *table_name, adam_t *const *networks, size_t network_count) {
    reference_table_t table = reference_table_read(table_name);
    size_t row = 0;
    double max_error = 0;
    for (size_t i = 0; i < network_count; i++)
        for (size_t j = 0; j < networks[i]->weight_count; j++)
            max_error = max_abs_error(max_error, networks[i]->weights[j] -
                                                     reference_get_number(&table, row++, "weight"));
    cr_expect_eq(row, table.row_count);
    cr_log_info("%s: worst weight error %.2g", table_name, max_error);
    expect_between(max_error, 0, 1e-5);
}

Test(learning, lstm_updates_match_pytorch) {
    size_t count = lstm_count_weights(test_shape);
    lstm_trainer_t trainer =
        lstm_trainer_new(get_test_arena(), test_shape, STEP_COUNT, BATCH_SIZE, FIRST_OUTPUT_STEP);
    adam_t *adam = adam_init(arena_alloc(get_test_arena(), 1, adam_get_size(count)), count);
    float *gradient = generate_sine_values(0, count);
    fill_sine_values(adam->weights, 1, count);
    for (int update_index = 0; update_index < UPDATE_COUNT; update_index++) {
        compute_lstm_loss(&trainer, adam->weights, update_index);
        lstm_trainer_backward(&trainer, adam->weights, gradient);
        adam_step(adam, gradient, 0.01);
    }
    expect_weights("torch/lstm", &adam, 1);
}

static void *allocate_from_arena(void *arena, size_t count, size_t size) {
    return arena_alloc(arena, count, size);
}

static void expect_ddpg_updates(const char *table_name, capture_method_t head,
                                size_t critic_count) {
    learner_options_t options = {.head = head,
                                 .input_count = 5,
                                 .hidden_size = 8,
                                 .batch_size = BATCH_SIZE,
                                 .critic_count = critic_count,
                                 .tau = 0.3F,
                                 .actor_learning_rate = 0.01,
                                 .critic_learning_rate = 0.01};
    rng_t rng = {0};
    learner_t learner =
        learner_new(get_test_arena(),
                    (checkpoint_allocator_t){get_test_arena(), allocate_from_arena}, options, &rng);
    adam_t *networks[] = {learner.actor, learner.critics[0], learner.critics[1]};
    float *targets[] = {learner.target_actor, learner.target_critics[0], learner.target_critics[1]};
    for (size_t i = 0; i <= critic_count; i++) {
        fill_sine_values(networks[i]->weights, 1 + (int)i, networks[i]->weight_count);
        fill_sine_values(targets[i], 1 + (int)i, networks[i]->weight_count);
    }
    for (int update_index = 0; update_index < UPDATE_COUNT; update_index++) {
        fill_sine_values(learner.batch.states, 10 + update_index,
                         (size_t)BATCH_SIZE * options.input_count);
        fill_sine_values(learner.batch.next_states, 20 + update_index,
                         (size_t)BATCH_SIZE * options.input_count);
        fill_sine_values(learner.batch.actions, 30 + update_index,
                         BATCH_SIZE * capture_policy_count_actions(head));
        fill_sine_values(learner.batch.rewards, 40 + update_index, BATCH_SIZE);
        for (size_t row = 0; row < BATCH_SIZE; row++)
            learner.batch.discounts[row] = row % 4 ? 0.99F : 0;
        learner_update_critics(&learner, 1, &rng);
        learner_update_actor(&learner, 1);
        learner_update_targets(&learner);
    }
    expect_weights(table_name, networks, critic_count + 1);
}

Test(learning, ddpg_updates_match_pytorch) {
    expect_ddpg_updates("torch/ddpg", CAPTURE_METHOD_RUDDER, 1);
}

Test(learning, twin_critic_updates_match_pytorch) {
    expect_ddpg_updates("torch/twin", CAPTURE_METHOD_SETPOINT, 2);
}

Test(learning, deterministic_matmul_sums_in_order_and_agrees_with_backprop_matmul) {
    enum { INNER_COUNT = 23, COLUMN_COUNT = 37 };
    float *a = generate_sine_values(1, INNER_COUNT),
          *b = generate_sine_values(2, (size_t)INNER_COUNT * COLUMN_COUNT),
          *deterministic = generate_sine_values(3, COLUMN_COUNT),
          *fast = generate_sine_values(3, COLUMN_COUNT),
          *expected = generate_sine_values(3, COLUMN_COUNT);
    nn_matmul_deterministic(1, COLUMN_COUNT, INNER_COUNT, (matrix_t){a, INNER_COUNT}, b,
                            (matrix_t){deterministic, COLUMN_COUNT});
    backprop_matmul(1, COLUMN_COUNT, INNER_COUNT, (matrix_t){a, INNER_COUNT}, b,
                    (matrix_t){fast, COLUMN_COUNT});
    for (size_t j = 0; j < COLUMN_COUNT; j++) {
        for (size_t k = 0; k < INNER_COUNT; k++)
            expected[j] += a[k] * b[k * COLUMN_COUNT + j];
        cr_expect_eq(deterministic[j], expected[j]);
        expect_near(fast[j], expected[j], 1e-5);
    }
}
