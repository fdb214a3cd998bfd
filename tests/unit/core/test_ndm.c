// Tests networks defined by a Network Definition Matrix.
#include "core/nn/ndm.h"
#include "core/rng.h"
#include "tests/support/expect.h"

static float *get_cell(float *matrix, ndm_shape_t shape, size_t row, size_t column) {
    return &matrix[row * ndm_get_column_count(shape) + column];
}

static double run_network(ndm_network_t *network, double input) {
    double output;
    ndm_forward(network, &input, &output);
    return output;
}

Test(ndm, each_activation_gives_its_expected_output) {
    ndm_shape_t shape = {3, 1, 1, false};
    const double hidden[NDM_ACTIVATION_COUNT] = {tanh(1.25), 1, exp(-1.25 * 1.25), sin(1.25)};
    for (int kind = 0; kind < NDM_ACTIVATION_COUNT; kind++) {
        float matrix[] = {0, 2, -1, 0,     0,                   //
                          0, 0, 3,  0.25F, -0.5F - (float)kind, //
                          0, 0, 0,  -2,    1};
        ndm_network_t network;
        ndm_compile(&network, shape, matrix);
        expect_near(run_network(&network, 0.5), tanh(-2 - 0.5 + 3 * hidden[kind]), 1e-12);
    }
}

Test(ndm, only_a_recurrent_network_keeps_state) {
    for (int is_recurrent = 0; is_recurrent < 2; is_recurrent++) {
        float matrix[] = {0, 1, 0, 0, 0, 0, 0.5F, 1, 0, NDM_CLIPPED, 9, 9, 9, 0, 0};
        ndm_network_t network;
        ndm_compile(&network, (ndm_shape_t){3, 1, 1, is_recurrent}, matrix);
        expect_near(run_network(&network, 0.5), tanh(0.5), 1e-12);
        expect_near(run_network(&network, 0), is_recurrent ? tanh(0.25) : 0, 1e-12);
    }
}

Test(ndm, pruning_unused_neurons_preserves_the_output) {
    ndm_shape_t shape = {NDM_MAX_NEURONS, 1, 1, false};
    size_t output = shape.neuron_count - 1;
    float matrix[NDM_MAX_CELLS] = {0};
    rng_t rng = rng_create_stream(1, "test", "");
    for (size_t i = 0; i < ndm_get_cell_count(shape); i++)
        matrix[i] = rng_bernoulli(&rng, 0.2) ? (float)rng_uniform_symmetric(&rng, 0.9) : 0;
    *get_cell(matrix, shape, 0, output) = 0.5F;

    double activations[NDM_MAX_NEURONS] = {0.7};
    for (size_t to = 1; to < shape.neuron_count; to++) {
        double sum = *get_cell(matrix, shape, to, shape.neuron_count);
        for (size_t from = 0; from < to; from++)
            sum += *get_cell(matrix, shape, from, to) * activations[from];
        activations[to] = tanh(sum);
    }
    ndm_network_t network;
    ndm_compile(&network, shape, matrix);
    cr_expect_lt(network.unit_count, shape.neuron_count - 1);
    expect_near(run_network(&network, 0.7), activations[output], 1e-12);
}
