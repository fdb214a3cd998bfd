#include "trainer/backprop/lstm_trainer.h"

#include "trainer/backprop/dense.h"
#include "trainer/backprop/matmul.h"

#include <string.h>

lstm_trainer_t lstm_trainer_new(arena_t *arena, lstm_shape_t shape, size_t step_count,
                                size_t row_count, size_t first_output_step) {
    size_t total_row_count = step_count * row_count,
           output_row_count = (step_count - first_output_step) * row_count;
    return (lstm_trainer_t){
        .shape = shape,
        .step_count = step_count,
        .row_count = row_count,
        .first_output_step = first_output_step,
        .concatenated = ARENA_NEW(
            arena, float, (total_row_count + row_count) * lstm_get_concatenated_size(shape)),
        .cells = ARENA_NEW(arena, float, (total_row_count + row_count) * shape.unit_count),
        .gates = ARENA_NEW(arena, float, total_row_count * 4 * shape.unit_count),
        .outputs = ARENA_NEW(arena, float, output_row_count *shape.output_count),
        .output_deltas = ARENA_NEW(arena, float, output_row_count *shape.output_count),
        .hidden_deltas = ARENA_NEW(arena, float, total_row_count *shape.unit_count),
        .cell_deltas = ARENA_NEW(arena, float, row_count *shape.unit_count)};
}

// Each forget gate starts with its own positive bias, so that the cells cover a range of time
// scales.
void lstm_randomise_weights(lstm_shape_t shape, float *weights, rng_t *rng) {
    size_t unit_count = shape.unit_count;
    float *biases =
        weights_fill_uniform(weights, lstm_get_concatenated_size(shape) * 4 * unit_count,
                             1 / sqrt((double)unit_count), rng);
    float *output_weights = weights_fill_uniform(biases, 4 * unit_count, 0, rng);
    weights_fill_uniform(output_weights, dense_count_weights(unit_count, shape.output_count), 0.03,
                         rng);
    for (size_t j = 0; j < unit_count; j++) {
        biases[unit_count + j] = (float)rng_uniform_range(rng, 0, 3.5);
        biases[j] = -biases[unit_count + j] / 2;
    }
}

static lstm_state_t get_state_before_step(const lstm_trainer_t *trainer, size_t step) {
    return (lstm_state_t){lstm_trainer_get_inputs(trainer, step, 0),
                          trainer->cells + step * trainer->row_count * trainer->shape.unit_count};
}

void lstm_trainer_forward(const lstm_trainer_t *trainer, const float *weights) {
    lstm_shape_t shape = trainer->shape;
    for (size_t step = 0; step < trainer->step_count; step++)
        lstm_step(backprop_matmul, shape, weights, trainer->row_count,
                  get_state_before_step(trainer, step), get_state_before_step(trainer, step + 1),
                  trainer->gates + step * trainer->row_count * 4 * shape.unit_count);
    lstm_compute_outputs(backprop_matmul, shape, weights,
                         (trainer->step_count - trainer->first_output_step) * trainer->row_count,
                         lstm_trainer_get_inputs(trainer, trainer->first_output_step + 1, 0),
                         trainer->outputs);
}

// Replaces one step's `gates` with their deltas, and propagates `cell_deltas` to the previous step.
FOR_EACH_WIDTH static void backpropagate_gates(size_t unit_count, size_t row_count, float *gates,
                                               const float *previous_cells,
                                               const float *hidden_deltas, float *cell_deltas) {
    const float *cells = previous_cells + row_count * unit_count;
    for (size_t row = 0; row < row_count; row++, gates += 4 * unit_count)
#pragma omp simd
        for (size_t j = 0; j < unit_count; j++) {
            size_t index = row * unit_count + j;
            float input = gates[j], forget = gates[unit_count + j],
                  candidate = gates[2 * unit_count + j], output = gates[3 * unit_count + j];
            float cell_tanh = nn_tanh(cells[index]),
                  cell_delta = cell_deltas[index] +
                               hidden_deltas[index] * output * (1 - cell_tanh * cell_tanh);
            gates[j] = cell_delta * candidate * input * (1 - input);
            gates[unit_count + j] = cell_delta * previous_cells[index] * forget * (1 - forget);
            gates[2 * unit_count + j] = cell_delta * input * (1 - candidate * candidate);
            gates[3 * unit_count + j] = hidden_deltas[index] * cell_tanh * output * (1 - output);
            cell_deltas[index] = cell_delta * forget;
        }
}

void lstm_trainer_backward(const lstm_trainer_t *trainer, const float *weights, float *gradient) {
    lstm_shape_t shape = trainer->shape;
    size_t row_count = trainer->row_count, unit_count = shape.unit_count,
           concatenated_size = lstm_get_concatenated_size(shape),
           output_layer_offset = lstm_count_gate_weights(shape);
    size_t output_row_count = (trainer->step_count - trainer->first_output_step) * row_count;
    matrix_t hidden = {lstm_trainer_get_inputs(trainer, trainer->first_output_step + 1, 0) +
                           shape.input_count,
                       concatenated_size};
    dense_compute_gradient(output_row_count, unit_count, shape.output_count, hidden,
                           trainer->output_deltas, gradient + output_layer_offset);
    dense_backpropagate(output_row_count, unit_count, shape.output_count,
                        weights + output_layer_offset, trainer->output_deltas, 0,
                        trainer->hidden_deltas +
                            trainer->first_output_step * row_count * unit_count);

    memset(trainer->cell_deltas, 0, row_count * unit_count * sizeof(float));
    for (size_t step = trainer->step_count; step-- > 0;) {
        float *gates = trainer->gates + step * row_count * 4 * unit_count,
              *hidden_deltas = trainer->hidden_deltas + step * row_count * unit_count;
        backpropagate_gates(unit_count, row_count, gates,
                            get_state_before_step(trainer, step).cells, hidden_deltas,
                            trainer->cell_deltas);
        if (step > 0)
            dense_backpropagate(
                row_count, unit_count, 4 * unit_count, weights + 4 * unit_count * shape.input_count,
                gates, step > trainer->first_output_step, hidden_deltas - row_count * unit_count);
    }
    dense_compute_gradient(trainer->step_count * row_count, concatenated_size, 4 * unit_count,
                           (matrix_t){trainer->concatenated, concatenated_size}, trainer->gates,
                           gradient);
}
