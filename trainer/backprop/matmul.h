// Matrix products for training, computed by oneDNN.
#pragma once

#include "core/nn/nn.h"

// Call this once, before any product. It limits oneDNN to one thread, so that results are
// reproducible on one CPU type.
void backprop_init(void);

// Computes c = op(a) op(b) + beta c, where op(a) is `row_count` by `inner_count` and op(b) is
// `inner_count` by `column_count`. A transpose flag of 'T' transposes its operand, and 'N' does
// not.
void backprop_gemm(char transpose_a, char transpose_b, size_t row_count, size_t column_count,
                   size_t inner_count, matrix_t a, matrix_t b, float beta, matrix_t c);

// The product that forward passes use during training.
matmul_fn_t backprop_matmul;
