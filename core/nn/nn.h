// Forward passes of dense and LSTM layers. Training and on-board inference share this code, each
// with its own matrix multiplication. Matrices are row-major, with one row per item of a batch.
#pragma once

#include "core/arena.h"

#include <stdint.h>

// Compiles a function for each SIMD width, selected at load time. Its loops must be element-wise,
// so that every width gives bit-identical results.
#if defined(__x86_64__) && !defined(__clang__)
#define FOR_EACH_WIDTH __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define FOR_EACH_WIDTH
#endif

enum { NN_MAX_LAYERS = 6, NN_MAX_WIDTH = 1024 };

typedef struct {
    float *data;
    size_t stride; // elements from one row to the next
} matrix_t;

// Computes c += a b. `a` is `row_count` by `inner_count`; `b` is `inner_count` by `column_count`,
// and contiguous.
typedef void matmul_fn_t(size_t row_count, size_t column_count, size_t inner_count, matrix_t a,
                         const float *b, matrix_t c);

// Sums in a fixed order, so the result is bit-identical on every CPU.
matmul_fn_t nn_matmul_deterministic;

// Approximates tanh within 1e-5 by Lambert's continued fraction, with correctly rounded operations
// only.
static inline float nn_tanh(float x) {
    x = x < -6.25F ? -6.25F : x > 6.25F ? 6.25F : x;
    float s = x * x;
    return x * (34459425 + s * (4729725 + s * (135135 + s * (990 + s)))) /
           (34459425 + s * (16216200 + s * (945945 + s * (13860 + s * 45))));
}

static inline float nn_sigmoid(float x) {
    return 0.5F + 0.5F * nn_tanh(0.5F * x);
}

// A dense layer's weights are one row per input, followed by a row of biases.
static inline size_t dense_count_weights(size_t input_count, size_t output_count) {
    return (input_count + 1) * output_count;
}

// Computes `out` = `in` * weights + biases for `row_count` rows.
void dense_forward(matmul_fn_t *matmul, const float *weights, size_t row_count, size_t input_count,
                   size_t output_count, matrix_t in, matrix_t out);

// A multilayer perceptron: dense layers with ReLU between them, and a linear output.
typedef struct {
    size_t layer_count;
    uint32_t layer_sizes[NN_MAX_LAYERS + 1]; // from the inputs to the outputs
    size_t row_count;
    float *activations[NN_MAX_LAYERS + 1]; // the caller writes the inputs to index 0
    matmul_fn_t *matmul;
} mlp_t;

// Allocates a network for batches of `row_count` rows. `layer_sizes` has `size_count` entries, from
// the inputs to the outputs.
mlp_t mlp_new(arena_t *arena, const uint32_t *layer_sizes, size_t size_count, size_t row_count,
              matmul_fn_t *matmul);
size_t mlp_count_weights(const uint32_t *layer_sizes, size_t size_count);

// Evaluates the inputs in `activations[0]`. Returns the outputs, valid until the next call.
const float *mlp_forward(const mlp_t *mlp, const float *weights);

// One LSTM layer followed by a dense output layer. The weights are a dense layer from the inputs
// and the previous hidden state to the gates (input, forget, candidate, output), then the output
// layer.
typedef struct {
    uint32_t input_count, unit_count, output_count;
} lstm_shape_t;

static inline size_t lstm_get_concatenated_size(lstm_shape_t shape) {
    return (size_t)shape.input_count + shape.unit_count;
}

static inline size_t lstm_count_gate_weights(lstm_shape_t shape) {
    return dense_count_weights(lstm_get_concatenated_size(shape), 4 * (size_t)shape.unit_count);
}

static inline size_t lstm_count_weights(lstm_shape_t shape) {
    return lstm_count_gate_weights(shape) +
           dense_count_weights(shape.unit_count, shape.output_count);
}

// The state before a step. Each row of `concatenated` holds the inputs, then the previous hidden
// state; each row of `cells` holds the cell state.
typedef struct {
    float *concatenated, *cells;
} lstm_state_t;

// Advances `previous_state` by one step. Writes all of `next_state` except its inputs, and stores
// the gate activations in `gates`.
void lstm_step(matmul_fn_t *matmul, lstm_shape_t shape, const float *weights, size_t row_count,
               lstm_state_t previous_state, lstm_state_t next_state, float *gates);

// Applies the output layer to the hidden states that lstm_step stored in `concatenated`.
void lstm_compute_outputs(matmul_fn_t *matmul, lstm_shape_t shape, const float *weights,
                          size_t row_count, float *concatenated, float *outputs);
