#include "agents/policies/evolved_policy.h"

#include <string.h>

#define METHOD_NAME "ndm"
#define RANGE_SCALE_M 20.0 // the paper's Dmax
#define INPUT_LIMIT (MAX_DISTANCE_M / RANGE_SCALE_M)

enum { INPUTS_PAPER, INPUTS_EXTENDED };
enum { HEADING_RELATIVE, HEADING_ABSOLUTE };
enum { PAPER_INPUT_COUNT = 4, EXTENDED_INPUT_COUNT = 10, OUTPUT_COUNT = 2 };
enum { SIZE_NEURONS, SIZE_RECURRENT, SIZE_COUNT }; // a network's `sizes` in a model file

#define PAPER_INPUT_NAMES "range_error", "bearing_error", "last_range_error", "last_bearing_error"

static const char *const input_names[][EXTENDED_INPUT_COUNT + 1] = {
    {PAPER_INPUT_NAMES},
    {PAPER_INPUT_NAMES, "leader_heading", "leader_course", "leader_speed", "leader_rudder",
     "own_speed", "own_rudder"}};
static const char *const output_names[][OUTPUT_COUNT + 1] = {{"speed", "turn"},
                                                             {"speed", "heading"}};

static const char *const input_set_names[] = {"paper", "extended", NULL};
static const char *const heading_mode_names[] = {"relative", "absolute", NULL};

const setting_t evolved_config_keys[] = {
    KEY_CHOICE(
        "inputs", evolved_config_t, inputs, "paper", input_set_names,
        "Inputs of the network: `paper` is the current and previous range and bearing errors; "
        "`extended` adds both vehicles' speeds and rudders and the leader's heading and course."),
    KEY_INTEGER("hidden", evolved_config_t, hidden, "4", 0,
                NDM_MAX_NEURONS - PAPER_INPUT_COUNT - OUTPUT_COUNT,
                "Maximum number of hidden neurons. A network has at most 50 neurons in total."),
    KEY_BOOL("recurrent", evolved_config_t, recurrent, "false",
             "Whether hidden neurons may have recurrent connections."),
    KEY_CHOICE("heading", evolved_config_t, heading, "relative", heading_mode_names,
               "Reference of the heading output: the bow (`relative`) or north (`absolute`)."),
    {0}};

ndm_shape_t evolved_config_get_shape(const evolved_config_t *config) {
    uint32_t input_count =
        config->inputs == INPUTS_PAPER ? PAPER_INPUT_COUNT : EXTENDED_INPUT_COUNT;
    return (ndm_shape_t){input_count + (uint32_t)config->hidden + OUTPUT_COUNT, input_count,
                         OUTPUT_COUNT, config->recurrent};
}

bool evolved_config_check(const settings_scope_t *scope, const evolved_config_t *config) {
    ndm_shape_t shape = evolved_config_get_shape(config);
    if (shape.neuron_count > NDM_MAX_NEURONS)
        return REJECT(scope, config->hidden, "expected at most %u beside %u inputs, found %lld",
                      NDM_MAX_NEURONS - shape.input_count - OUTPUT_COUNT, shape.input_count,
                      (long long)config->hidden);
    return true;
}

model_t *evolved_policy_model_new(arena_t *arena, const evolved_config_t *config,
                                  const float *matrix) {
    ndm_shape_t shape = evolved_config_get_shape(config);
    uint32_t sizes[SIZE_COUNT] = {
        [SIZE_NEURONS] = shape.neuron_count, [SIZE_RECURRENT] = shape.is_recurrent};
    model_t *model = model_new(arena, EVOLVED_POLICY_PURPOSE, METHOD_NAME,
                               input_names[config->inputs], output_names[config->heading], 1);
    model_set_network(model, 0, arena_copy(arena, sizes, sizeof sizes), SIZE_COUNT, matrix,
                      ndm_get_cell_count(shape));
    return model;
}

static ndm_shape_t get_model_shape(const model_t *model) {
    const uint32_t *sizes = model->networks[0]->sizes;
    return (ndm_shape_t){sizes[SIZE_NEURONS], (uint32_t)model->n_inputs, OUTPUT_COUNT,
                         sizes[SIZE_RECURRENT]};
}

static bool has_absolute_heading(const model_t *model) {
    return model->n_outputs == OUTPUT_COUNT &&
           strcmp(model->outputs[1], output_names[HEADING_ABSOLUTE][1]) == 0;
}

bool evolved_policy_check_model(const model_t *model, error_info_t *error) {
    if (strcmp(model->method, METHOD_NAME) != 0 || model->n_networks != 1 ||
        model->networks[0]->n_sizes != SIZE_COUNT)
        return error_set_bad_input(error,
                                   "expected the method `" METHOD_NAME
                                   "` and one network definition matrix with %d sizes, found the "
                                   "method `%.60s` and %zu networks",
                                   SIZE_COUNT, model->method, model->n_networks);
    if (!model_names_match("input", model->inputs, model->n_inputs,
                           input_names[model->n_inputs > PAPER_INPUT_COUNT], error) ||
        !model_names_match("output", model->outputs, model->n_outputs,
                           output_names[has_absolute_heading(model)], error))
        return false;
    ndm_shape_t shape = get_model_shape(model);
    if (shape.neuron_count > NDM_MAX_NEURONS ||
        shape.neuron_count < shape.input_count + OUTPUT_COUNT ||
        model->networks[0]->n_weights != ndm_get_cell_count(shape))
        return error_set_bad_input(
            error, "expected a square matrix of %u to %d neurons, found %u neurons and %zu weights",
            shape.input_count + OUTPUT_COUNT, NDM_MAX_NEURONS, shape.neuron_count,
            model->networks[0]->n_weights);
    return true;
}

void evolved_policy_init(evolved_policy_t *policy, const model_t *model) {
    ndm_compile(&policy->network, get_model_shape(model), model->networks[0]->weights);
    policy->is_heading_absolute = has_absolute_heading(model);
    policy->started = false;
}

static void compute_inputs(evolved_policy_t *policy, const follower_errors_t *errors, double *out) {
    double range_error = errors->range_error_m / RANGE_SCALE_M;
    double bearing_error = errors->bearing_error_rad / PI;

    // The extended inputs are zero on a straight leg, and scaled to about the size of the errors in
    // a turn.
    double inputs[EXTENDED_INPUT_COUNT] = {
        range_error,
        bearing_error,
        policy->started ? policy->previous_range_error : range_error,
        policy->started ? policy->previous_bearing_error : bearing_error,
        errors->heading_rad / (2 * PI),
        errors->course_rad / (2 * PI),
        (errors->speed_mps - errors->speed_setpoint_mps) / 8,
        errors->rudder / 8,
        (errors->own_speed_mps - errors->speed_setpoint_mps) / 8,
        errors->own_rudder / 8};
    memcpy(out, inputs, sizeof inputs);
    policy->started = true;
    policy->previous_range_error = range_error;
    policy->previous_bearing_error = bearing_error;
}

// (1 + tanh) / 2 is the paper's sigmoid.
static follower_setpoint_t outputs_to_setpoint(const double *outputs, bool is_heading_absolute,
                                               double heading_rad, double max_speed_mps) {
    return (follower_setpoint_t){is_heading_absolute ? wrap_rad(PI * outputs[1] - heading_rad)
                                                     : PI * outputs[1],
                                 max_speed_mps * (1 + outputs[0]) / 2};
}

follower_setpoint_t evolved_policy_steer(evolved_policy_t *policy, const follower_errors_t *errors,
                                         double heading_rad, double max_speed_mps) {
    double inputs[EXTENDED_INPUT_COUNT], outputs[OUTPUT_COUNT];
    compute_inputs(policy, errors, inputs);
    ndm_forward(&policy->network, inputs, outputs);
    return outputs_to_setpoint(outputs, policy->is_heading_absolute, heading_rad, max_speed_mps);
}

policy_shape_t evolved_policy_get_shape(const evolved_config_t *config) {
    return (policy_shape_t){input_names[config->inputs], output_names[config->heading],
                            evolved_config_get_shape(config).input_count, OUTPUT_COUNT,
                            INPUT_LIMIT};
}

void evolved_policy_observe(evolved_policy_t *policy, const follower_errors_t *errors,
                            policy_io_t *policy_io) {
    double inputs[EXTENDED_INPUT_COUNT];
    compute_inputs(policy, errors, inputs);
    for (size_t i = 0; i < EXTENDED_INPUT_COUNT; i++)
        policy_io->inputs[i] = (float)inputs[i];
    policy_io->is_due = true;
}

follower_setpoint_t evolved_policy_decode_actions(const evolved_config_t *config,
                                                  const policy_io_t *policy_io, double heading_rad,
                                                  double max_speed_mps) {
    return outputs_to_setpoint((const double[]){policy_io->actions[0], policy_io->actions[1]},
                               config->heading == HEADING_ABSOLUTE, heading_rad, max_speed_mps);
}
