#include "core/nn/nn.h"

// Processes four rows of `b` at a time, which saves three stores in four and keeps the summation
// order.
FOR_EACH_WIDTH static void accumulate_scaled_rows(float *restrict sums, const float *factors,
                                                  const float *restrict b, size_t column_count,
                                                  size_t inner_count) {
    size_t k = 0;
    for (; k + 4 <= inner_count; k += 4, b += 4 * column_count) {
        float f0 = factors[k], f1 = factors[k + 1], f2 = factors[k + 2], f3 = factors[k + 3];
#pragma omp simd
        for (size_t j = 0; j < column_count; j++)
            sums[j] = sums[j] + f0 * b[j] + f1 * b[column_count + j] +
                      f2 * b[2 * column_count + j] + f3 * b[3 * column_count + j];
    }
    for (; k < inner_count; k++, b += column_count)
#pragma omp simd
        for (size_t j = 0; j < column_count; j++)
            sums[j] += factors[k] * b[j];
}

void nn_matmul_deterministic(size_t row_count, size_t column_count, size_t inner_count, matrix_t a,
                             const float *b, matrix_t c) {
    for (size_t row = 0; row < row_count; row++)
        accumulate_scaled_rows(c.data + row * c.stride, a.data + row * a.stride, b, column_count,
                               inner_count);
}

FOR_EACH_WIDTH static void fill_rows(matrix_t out, const float *restrict row, size_t row_count,
                                     size_t column_count) {
    for (size_t i = 0; i < row_count; i++)
#pragma omp simd
        for (size_t j = 0; j < column_count; j++)
            out.data[i * out.stride + j] = row[j];
}

void dense_forward(matmul_fn_t *matmul, const float *weights, size_t row_count, size_t input_count,
                   size_t output_count, matrix_t in, matrix_t out) {
    fill_rows(out, weights + input_count * output_count, row_count, output_count);
    matmul(row_count, output_count, input_count, in, weights, out);
}

mlp_t mlp_new(arena_t *arena, const uint32_t *layer_sizes, size_t size_count, size_t row_count,
              matmul_fn_t *matmul) {
    assert(size_count >= 2 && size_count <= NN_MAX_LAYERS + 1);
    mlp_t mlp = {.layer_count = size_count - 1, .row_count = row_count, .matmul = matmul};
    for (size_t i = 0; i < size_count; i++) {
        mlp.layer_sizes[i] = layer_sizes[i];
        mlp.activations[i] = ARENA_NEW(arena, float, row_count *layer_sizes[i]);
    }
    return mlp;
}

size_t mlp_count_weights(const uint32_t *layer_sizes, size_t size_count) {
    size_t count = 0;
    for (size_t i = 0; i + 1 < size_count; i++)
        count += dense_count_weights(layer_sizes[i], layer_sizes[i + 1]);
    return count;
}

FOR_EACH_WIDTH static void apply_relu(float *values, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] > 0 ? values[i] : 0;
}

const float *mlp_forward(const mlp_t *mlp, const float *weights) {
    for (size_t i = 0; i < mlp->layer_count; i++) {
        size_t input_count = mlp->layer_sizes[i], output_count = mlp->layer_sizes[i + 1];
        dense_forward(mlp->matmul, weights, mlp->row_count, input_count, output_count,
                      (matrix_t){mlp->activations[i], input_count},
                      (matrix_t){mlp->activations[i + 1], output_count});
        if (i + 1 < mlp->layer_count)
            apply_relu(mlp->activations[i + 1], mlp->row_count * output_count);
        weights += dense_count_weights(input_count, output_count);
    }
    return mlp->activations[mlp->layer_count];
}

FOR_EACH_WIDTH static void apply_lstm_gates(lstm_shape_t shape, size_t row_count, float *gates,
                                            const float *previous_cells, lstm_state_t next_state) {
    size_t unit_count = shape.unit_count;
    for (size_t row = 0; row < row_count; row++, gates += 4 * unit_count) {
        float *outputs =
            next_state.concatenated + row * lstm_get_concatenated_size(shape) + shape.input_count;
#pragma omp simd
        for (size_t j = 0; j < unit_count; j++) {
            float input = gates[j] = nn_sigmoid(gates[j]);
            float forget = gates[unit_count + j] = nn_sigmoid(gates[unit_count + j]);
            float candidate = gates[2 * unit_count + j] = nn_tanh(gates[2 * unit_count + j]);
            float output = gates[3 * unit_count + j] = nn_sigmoid(gates[3 * unit_count + j]);
            float cell = next_state.cells[row * unit_count + j] =
                forget * previous_cells[row * unit_count + j] + input * candidate;
            outputs[j] = output * nn_tanh(cell);
        }
    }
}

void lstm_step(matmul_fn_t *matmul, lstm_shape_t shape, const float *weights, size_t row_count,
               lstm_state_t previous_state, lstm_state_t next_state, float *gates) {
    size_t concatenated_size = lstm_get_concatenated_size(shape),
           gate_count = 4 * (size_t)shape.unit_count;
    dense_forward(matmul, weights, row_count, concatenated_size, gate_count,
                  (matrix_t){previous_state.concatenated, concatenated_size},
                  (matrix_t){gates, gate_count});
    apply_lstm_gates(shape, row_count, gates, previous_state.cells, next_state);
}

void lstm_compute_outputs(matmul_fn_t *matmul, lstm_shape_t shape, const float *weights,
                          size_t row_count, float *concatenated, float *outputs) {
    dense_forward(matmul, weights + lstm_count_gate_weights(shape), row_count, shape.unit_count,
                  shape.output_count,
                  (matrix_t){concatenated + shape.input_count, lstm_get_concatenated_size(shape)},
                  (matrix_t){outputs, shape.output_count});
}
