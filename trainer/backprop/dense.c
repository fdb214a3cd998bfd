#include "trainer/backprop/dense.h"

#include "trainer/backprop/matmul.h"

#include <string.h>

FOR_EACH_WIDTH static void sum_rows(float *restrict sums, const float *restrict values,
                                    size_t row_count, size_t column_count) {
    memset(sums, 0, column_count * sizeof *sums);
    for (size_t row = 0; row < row_count; row++)
#pragma omp simd
        for (size_t j = 0; j < column_count; j++)
            sums[j] += values[row * column_count + j];
}

void dense_compute_gradient(size_t row_count, size_t input_count, size_t output_count,
                            matrix_t inputs, float *deltas, float *gradient) {
    backprop_gemm('T', 'N', input_count, output_count, row_count, inputs,
                  (matrix_t){deltas, output_count}, 0, (matrix_t){gradient, output_count});
    sum_rows(gradient + input_count * output_count, deltas, row_count, output_count);
}

void dense_backpropagate(size_t row_count, size_t input_count, size_t output_count,
                         const float *weights, float *deltas, float beta, float *input_deltas) {
    backprop_gemm('N', 'T', row_count, input_count, output_count, (matrix_t){deltas, output_count},
                  (matrix_t){(float *)weights, output_count}, beta,
                  (matrix_t){input_deltas, input_count});
}

float *weights_fill_uniform(float *weights, size_t count, double bound, rng_t *rng) {
    for (size_t i = 0; i < count; i++)
        weights[i] = (float)rng_uniform_range(rng, -bound, bound);
    return weights + count;
}
