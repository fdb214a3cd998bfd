// Backpropagation for the multilayer perceptron of core/nn/nn.h.
#pragma once

#include "core/nn/nn.h"
#include "core/rng.h"

typedef struct {
    mlp_t network;
    size_t weight_count;
    float *deltas[NN_MAX_LAYERS + 1]; // by layer: the loss gradient of each activation
} mlp_trainer_t;

// Creates a trainer for batches of `row_count` rows. `sizes` lists the layer widths, inputs first.
mlp_trainer_t mlp_trainer_new(arena_t *arena, const uint32_t *sizes, size_t size_count,
                              size_t row_count);

// Applies He uniform initialisation, with zero biases and an output layer near zero.
void mlp_randomise_weights(const mlp_t *network, float *weights, rng_t *rng);

static inline float *mlp_trainer_get_output_deltas(const mlp_trainer_t *trainer) {
    return trainer->deltas[trainer->network.layer_count];
}

// Backpropagates the output deltas, which the caller fills after a forward pass. Computes the
// weight `gradient`, or the input deltas if `gradient` is NULL.
void mlp_trainer_backward(const mlp_trainer_t *trainer, const float *weights, float *gradient);
