#include "trainer/aeeo/matrix_builder.h"

enum { OUTPUT_BID, OUTPUT_GATE, OUTPUT_VALUE, OPERATION_OUTPUT_COUNT };

enum { OPERATION_INPUT_COUNT = 2 }; // an operation's inputs: the row and the column

// Slightly negative, so that a new operation sets more cells than it zeroes.
#define GATE_THRESHOLD (-0.2)

// The weight that a gene value of 1 maps to, in each block of a matrix.
typedef struct {
    double input_to_hidden, input_to_output, hidden_to_hidden, hidden_to_output, hidden_bias,
        output_bias;
} weight_scales_t;

// A follower's inputs are small, so their weights need a large range.
static const weight_scales_t network_scales = {20, 20, 1, 1, 0.1, 0.1};

// Large input weights separate neighbouring cells, and small output weights avoid saturation.
static const weight_scales_t operation_scales = {20, 0.25, 0.2, 0.25, 3, 0.25};

void matrix_builder_reset(matrix_builder_t *builder, ndm_shape_t shape) {
    builder->shape = shape;
    for (size_t i = 0; i < ndm_get_cell_count(shape); i++) {
        builder->cells[i] = 0;
        builder->bids[i] = -INFINITY;
    }
}

static float scale_cell_value(const weight_scales_t *scales, ndm_shape_t shape, size_t cell_index,
                              double value) {
    size_t row = cell_index / ndm_get_column_count(shape),
           column = cell_index % ndm_get_column_count(shape);
    size_t first_output_index = shape.neuron_count - shape.output_count;
    if (column > shape.neuron_count)
        return (float)(value * NDM_ACTIVATION_COUNT);
    if (column == shape.neuron_count)
        return (float)(value *
                       (row < first_output_index ? scales->hidden_bias : scales->output_bias));
    if (row < shape.input_count)
        return (float)(value * (column < first_output_index ? scales->input_to_hidden
                                                            : scales->input_to_output));
    return (float)(value * (column < first_output_index ? scales->hidden_to_hidden
                                                        : scales->hidden_to_output));
}

void matrix_builder_apply_operation(matrix_builder_t *builder, const gene_t *operation) {
    ndm_shape_t operation_shape = {OPERATION_NEURON_COUNT, OPERATION_INPUT_COUNT,
                                   OPERATION_OUTPUT_COUNT, false};
    float matrix[OPERATION_GENE_COUNT];
    for (size_t i = 0; i < OPERATION_GENE_COUNT; i++)
        matrix[i] =
            scale_cell_value(&operation_scales, operation_shape, i, gene_get_value(operation[i]));
    ndm_network_t network;
    ndm_compile(&network, operation_shape, matrix);

    ndm_shape_t shape = builder->shape;
    for (size_t i = 0; i < ndm_get_cell_count(shape); i++) {
        size_t row = i / ndm_get_column_count(shape), column = i % ndm_get_column_count(shape);
        if (!ndm_is_cell_used(shape, row, column))
            continue;
        double coordinates[OPERATION_INPUT_COUNT] = {2 * (double)row / (shape.neuron_count - 1) - 1,
                                                     2 * (double)column / (shape.neuron_count + 1) -
                                                         1};
        double outputs[OPERATION_OUTPUT_COUNT];
        ndm_forward(&network, coordinates, outputs);
        if (outputs[OUTPUT_BID] <= builder->bids[i])
            continue;
        builder->bids[i] = outputs[OUTPUT_BID];
        builder->cells[i] = outputs[OUTPUT_GATE] > GATE_THRESHOLD
                                ? scale_cell_value(&network_scales, shape, i, outputs[OUTPUT_VALUE])
                                : 0;
    }
}

size_t matrix_builder_count_direct_genes(ndm_shape_t shape) {
    size_t count = 0;
    for (size_t i = 0; i < ndm_get_cell_count(shape); i++)
        count += ndm_is_cell_used(shape, i / ndm_get_column_count(shape),
                                  i % ndm_get_column_count(shape));
    return count;
}

void matrix_builder_copy_genes(matrix_builder_t *builder, const gene_t *genes) {
    ndm_shape_t shape = builder->shape;
    for (size_t i = 0; i < ndm_get_cell_count(shape); i++) {
        size_t row = i / ndm_get_column_count(shape), column = i % ndm_get_column_count(shape);
        if (ndm_is_cell_used(shape, row, column))
            builder->cells[i] =
                scale_cell_value(&network_scales, shape, i, gene_get_value(*genes++));
    }
}
