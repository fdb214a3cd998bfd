// Backpropagation through time for the LSTM of core/nn/nn.h.
#pragma once

#include "core/nn/nn.h"
#include "core/rng.h"

// An LSTM unrolled over sequences that start from the zero state. Arrays are indexed [step][row].
typedef struct {
    lstm_shape_t shape;
    size_t step_count, row_count;
    float *concatenated, *cells; // step_count + 1 steps, including the initial state
    float *gates, *outputs, *output_deltas;
    float *hidden_deltas, *cell_deltas;
    size_t first_output_step; // the steps before this have no outputs
} lstm_trainer_t;

lstm_trainer_t lstm_trainer_new(arena_t *arena, lstm_shape_t shape, size_t step_count,
                                size_t row_count, size_t first_output_step);
void lstm_randomise_weights(lstm_shape_t shape, float *weights, rng_t *rng);

static inline float *lstm_trainer_get_inputs(const lstm_trainer_t *trainer, size_t step,
                                             size_t row) {
    return trainer->concatenated +
           (step * trainer->row_count + row) * lstm_get_concatenated_size(trainer->shape);
}

// Returns the index of the outputs of `step` and `row` in `outputs` and `output_deltas`.
static inline size_t lstm_trainer_get_output_index(const lstm_trainer_t *trainer, size_t step,
                                                   size_t row) {
    return ((step - trainer->first_output_step) * trainer->row_count + row) *
           trainer->shape.output_count;
}

// Computes `outputs` from the inputs.
void lstm_trainer_forward(const lstm_trainer_t *trainer, const float *weights);

// Computes the weight `gradient` from `output_deltas`, after a forward pass.
void lstm_trainer_backward(const lstm_trainer_t *trainer, const float *weights, float *gradient);
