// Decodes genomes into a network definition matrix. In AEEO each genome is an operation: a small
// network that maps a cell's row and column to a bid, a gate and a value. The operation with the
// highest bid sets the cell: to its value if the gate is open, and otherwise to 0.
#pragma once

#include "core/nn/ndm.h"
#include "trainer/aeeo/population.h"

enum {
    OPERATION_NEURON_COUNT = 13,
    OPERATION_GENE_COUNT = OPERATION_NEURON_COUNT * (OPERATION_NEURON_COUNT + 2)
};

// A matrix under construction, with the highest bid so far for each cell.
typedef struct {
    ndm_shape_t shape;
    float cells[NDM_MAX_CELLS];
    double bids[NDM_MAX_CELLS];
} matrix_builder_t;

void matrix_builder_reset(matrix_builder_t *builder, ndm_shape_t shape);

// Applies `operation` to every used cell. On equal bids, the earlier operation keeps the cell.
void matrix_builder_apply_operation(matrix_builder_t *builder, const gene_t *operation);

// Direct encoding, the baseline without operations, has one gene for each used cell.
size_t matrix_builder_count_direct_genes(ndm_shape_t shape);
void matrix_builder_copy_genes(matrix_builder_t *builder, const gene_t *genes);
