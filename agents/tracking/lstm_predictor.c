#include "agents/tracking/lstm_predictor.h"

#include "agents/tracking/innovation_lstm.h"
#include "agents/tracking/window_lstm.h"

#include <string.h>

const double forecast_horizons_s[] = {0, 5, 20, 60, 120};

static const predictor_method_t *const methods[] = {&innovation_lstm_method, &window_lstm_method};

vec_t forecast_interpolate(const forecast_t *forecast, double horizon_s) {
    size_t upper_index = 1;
    while (upper_index + 1 < HORIZON_COUNT && forecast_horizons_s[upper_index] < horizon_s)
        upper_index++;
    double fraction = (horizon_s - forecast_horizons_s[upper_index - 1]) /
                      (forecast_horizons_s[upper_index] - forecast_horizons_s[upper_index - 1]);
    return vec_add_scaled(
        forecast->positions[upper_index - 1],
        vec_sub(forecast->positions[upper_index], forecast->positions[upper_index - 1]), fraction);
}

static const predictor_method_t *find_method(const model_t *model) {
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (strcmp(methods[i]->name, model->method) == 0)
            return methods[i];
    return NULL;
}

lstm_predictor_t lstm_predictor_from_model(const model_t *model) {
    const Shoal__Network *network = model->networks[0];
    return (lstm_predictor_t){find_method(model),
                              {network->sizes[0], network->sizes[1], network->sizes[2]},
                              network->weights};
}

bool lstm_predictor_check_model(const model_t *model, error_info_t *error) {
    const predictor_method_t *method = find_method(model);
    if (!method)
        return error_set_bad_input(error, "this version has no method `%.60s`", model->method);
    if (!model_names_match("input", model->inputs, model->n_inputs, method->input_names, error) ||
        !model_names_match("output", model->outputs, model->n_outputs, method->output_names, error))
        return false;
    if (model->n_networks == 1 && model->networks[0]->n_sizes == 3) {
        lstm_shape_t shape = lstm_predictor_from_model(model).shape;
        if (shape.input_count == model->n_inputs && shape.output_count == model->n_outputs &&
            shape.unit_count > 0 && shape.unit_count <= PREDICTOR_MAX_UNITS &&
            model->networks[0]->n_weights == lstm_count_weights(shape))
            return true;
    }
    return error_set_bad_input(
        error, "its network is not one LSTM of those inputs and outputs, with at most %d units",
        PREDICTOR_MAX_UNITS);
}
