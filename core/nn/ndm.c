#include "core/nn/ndm.h"

#include "core/math/maths.h"

#include <assert.h>
#include <string.h>

static bool is_output_neuron(ndm_shape_t shape, size_t neuron_index) {
    return neuron_index >= shape.neuron_count - shape.output_count;
}

bool ndm_is_cell_used(ndm_shape_t shape, size_t row, size_t column) {
    if (column >= shape.neuron_count)
        return row >= shape.input_count &&
               (column == shape.neuron_count || !is_output_neuron(shape, row));
    return column >= shape.input_count && !is_output_neuron(shape, row) &&
           (shape.is_recurrent || column > row);
}

static bool has_link(ndm_shape_t shape, const float *matrix, size_t from, size_t to) {
    return matrix[from * ndm_get_column_count(shape) + to] != 0 &&
           ndm_is_cell_used(shape, from, to);
}

static void mark_required_neurons(ndm_shape_t shape, const float *matrix, size_t neuron_index,
                                  bool *is_required) {
    is_required[neuron_index] = true;
    for (size_t from = 0; from < shape.neuron_count; from++)
        if (!is_required[from] && has_link(shape, matrix, from, neuron_index))
            mark_required_neurons(shape, matrix, from, is_required);
}

void ndm_compile(ndm_network_t *network, ndm_shape_t shape, const float *matrix) {
    assert(shape.neuron_count <= NDM_MAX_NEURONS &&
           shape.input_count + shape.output_count <= shape.neuron_count);
    bool is_required[NDM_MAX_NEURONS] = {0};
    for (size_t i = shape.neuron_count - shape.output_count; i < shape.neuron_count; i++)
        mark_required_neurons(shape, matrix, i, is_required);
    network->shape = shape;
    network->unit_count = 0;
    memset(network->activations, 0, sizeof network->activations);

    size_t link_count = 0;
    for (size_t to = shape.input_count; to < shape.neuron_count; to++) {
        if (!is_required[to])
            continue;
        const float *neuron_parameters =
            &matrix[to * ndm_get_column_count(shape) + shape.neuron_count];
        struct ndm_unit *unit = &network->units[network->unit_count++];
        uint8_t activation_type =
            is_output_neuron(shape, to)
                ? NDM_TANH
                : (uint32_t)fabsf(neuron_parameters[1]) % NDM_ACTIVATION_COUNT;
        *unit = (struct ndm_unit){.neuron_index = (uint8_t)to,
                                  .activation_type = activation_type,
                                  .bias = neuron_parameters[0]};
        for (size_t from = 0; from < shape.neuron_count; from++)
            if (has_link(shape, matrix, from, to)) {
                network->source_indices[link_count] = (uint8_t)from;
                network->weights[link_count++] = matrix[from * ndm_get_column_count(shape) + to];
                unit->link_count++;
            }
    }
}

static double apply_activation(int activation_type, double sum) {
    double sine, cosine;
    switch (activation_type) {
    case NDM_TANH:
        return 1 - 2 / (1 + maths_exp(2 * sum));
    case NDM_CLIPPED:
        return clamp(sum, -1, 1);
    case NDM_GAUSSIAN:
        return maths_exp(-square(sum));
    default:
        maths_sincos(sum, &sine, &cosine);
        return sine;
    }
}

void ndm_forward(ndm_network_t *network, const double *inputs, double *outputs) {
    ndm_shape_t shape = network->shape;
    double *activations = network->activations;
    memcpy(activations, inputs, shape.input_count * sizeof *inputs);
    size_t link_index = 0;
    for (const struct ndm_unit *unit = network->units; unit < network->units + network->unit_count;
         unit++) {
        double sum = unit->bias;
        for (size_t end = link_index + unit->link_count; link_index < end; link_index++)
            sum += network->weights[link_index] * activations[network->source_indices[link_index]];
        activations[unit->neuron_index] = apply_activation(unit->activation_type, sum);
    }
    memcpy(outputs, activations + shape.neuron_count - shape.output_count,
           shape.output_count * sizeof *outputs);
}
