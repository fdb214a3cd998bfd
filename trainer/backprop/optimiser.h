// Weight updates: the Adam optimiser, gradient clipping and Polyak averaging.
#pragma once

#include <stddef.h>

// Weights and their Adam state in one pointer-free block. The header is followed by three arrays of
// `weight_count` floats: the weights, the first moments and the second moments.
typedef struct {
    size_t weight_count;
    double first_bias_correction, second_bias_correction; // 1 - beta^steps, for each beta
    _Alignas(64) float weights[];
} adam_t;

// Returns the size in bytes of the block for `weight_count` weights.
size_t adam_get_size(size_t weight_count);

// Creates the block in zeroed `memory` of that size.
adam_t *adam_init(void *memory, size_t weight_count);
void adam_step(adam_t *adam, const float *gradient, double learning_rate);

// Scales `gradient` down to the Euclidean norm `max_norm` if it exceeds that.
void gradient_clip_norm(float *gradient, size_t count, double max_norm);

// Applies Polyak averaging: moves `target` the fraction `tau` of the way to `source`.
void weights_soft_update(float *target, const float *source, size_t count, float tau);
