// A neural network defined by a Network Definition Matrix (NDM), as in assembler encoding.
//
// The matrix has one row per neuron: inputs, then hidden neurons, then outputs. Cell (i, j) is the
// weight from neuron i to neuron j, and zero means no link. Two more columns hold each neuron's
// bias and activation type. An input has no incoming links, and an output no outgoing links.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { NDM_MAX_NEURONS = 50, NDM_MAX_CELLS = NDM_MAX_NEURONS * (NDM_MAX_NEURONS + 2) };

// Activation functions. A hidden neuron uses the one whose index is the integer part of the
// magnitude of its activation cell, modulo NDM_ACTIVATION_COUNT.
enum { NDM_TANH, NDM_CLIPPED, NDM_GAUSSIAN, NDM_SINE, NDM_ACTIVATION_COUNT };

typedef struct {
    uint32_t neuron_count, input_count, output_count;
    // If set, cells on and below the diagonal are links that read the previous step's activations.
    bool is_recurrent;
} ndm_shape_t;

// A compiled network: only the links that can reach an output, in summation order.
typedef struct {
    ndm_shape_t shape;
    size_t unit_count;
    struct ndm_unit {
        uint8_t neuron_index, activation_type, link_count;
        float bias;
    } units[NDM_MAX_NEURONS];
    uint8_t source_indices[NDM_MAX_CELLS];
    float weights[NDM_MAX_CELLS];
    double activations[NDM_MAX_NEURONS];
} ndm_network_t;

static inline size_t ndm_get_column_count(ndm_shape_t shape) {
    return shape.neuron_count + 2;
}
static inline size_t ndm_get_cell_count(ndm_shape_t shape) {
    return shape.neuron_count * ndm_get_column_count(shape);
}

// Returns whether a network of `shape` reads the matrix cell at `row` and `column`.
bool ndm_is_cell_used(ndm_shape_t shape, size_t row, size_t column);

// Builds `network` from `matrix`, with all activations zero.
void ndm_compile(ndm_network_t *network, ndm_shape_t shape, const float *matrix);

// Runs one step. Each output is the hyperbolic tangent of its neuron's weighted sum.
void ndm_forward(ndm_network_t *network, const double *inputs, double *outputs);
