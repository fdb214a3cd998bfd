#include "trainer/backprop/mlp_trainer.h"

#include "trainer/backprop/dense.h"
#include "trainer/backprop/matmul.h"

mlp_trainer_t mlp_trainer_new(arena_t *arena, const uint32_t *sizes, size_t size_count,
                              size_t row_count) {
    mlp_trainer_t trainer = {.network =
                                 mlp_new(arena, sizes, size_count, row_count, backprop_matmul),
                             .weight_count = mlp_count_weights(sizes, size_count)};
    for (size_t i = 0; i < size_count; i++)
        trainer.deltas[i] = ARENA_NEW(arena, float, row_count *sizes[i]);
    return trainer;
}

void mlp_randomise_weights(const mlp_t *network, float *weights, rng_t *rng) {
    for (size_t i = 0; i < network->layer_count; i++) {
        weights = weights_fill_uniform(
            weights, (size_t)network->layer_sizes[i] * network->layer_sizes[i + 1],
            i + 1 < network->layer_count ? sqrt(6.0 / network->layer_sizes[i]) : 3e-3, rng);
        weights = weights_fill_uniform(weights, network->layer_sizes[i + 1], 0, rng);
    }
}

FOR_EACH_WIDTH static void apply_relu_mask(float *restrict deltas, const float *restrict values,
                                           size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        deltas[i] = values[i] > 0 ? deltas[i] : 0;
}

void mlp_trainer_backward(const mlp_trainer_t *trainer, const float *weights, float *gradient) {
    const mlp_t *network = &trainer->network;
    size_t offset = trainer->weight_count;
    for (size_t i = network->layer_count; i-- > 0;) {
        size_t input_count = network->layer_sizes[i], output_count = network->layer_sizes[i + 1];
        offset -= dense_count_weights(input_count, output_count);
        if (gradient)
            dense_compute_gradient(network->row_count, input_count, output_count,
                                   (matrix_t){network->activations[i], input_count},
                                   trainer->deltas[i + 1], gradient + offset);
        if (i > 0 || !gradient)
            dense_backpropagate(network->row_count, input_count, output_count, weights + offset,
                                trainer->deltas[i + 1], 0, trainer->deltas[i]);
        if (i > 0)
            apply_relu_mask(trainer->deltas[i], network->activations[i],
                            network->row_count * input_count);
    }
}
