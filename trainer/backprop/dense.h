// Gradients and initialisation of a dense layer, shared by the MLP and LSTM trainers.
#pragma once

#include "core/nn/nn.h"
#include "core/rng.h"

// Computes the `gradient` of the layer's weights, followed by that of its biases, from its `inputs`
// and output `deltas`.
void dense_compute_gradient(size_t row_count, size_t input_count, size_t output_count,
                            matrix_t inputs, float *deltas, float *gradient);

// Sets `input_deltas` to the output `deltas` propagated through `input_count` rows of `weights`,
// plus `beta` times its previous value.
void dense_backpropagate(size_t row_count, size_t input_count, size_t output_count,
                         const float *weights, float *deltas, float beta, float *input_deltas);

// Draws `count` weights uniformly from [-bound, bound], and returns the address after the last.
float *weights_fill_uniform(float *weights, size_t count, double bound, rng_t *rng);
