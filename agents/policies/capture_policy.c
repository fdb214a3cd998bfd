#include "agents/policies/capture_policy.h"

#include <string.h>

#define MAX_TURN_DEG 45.0
#define FULL_RUDDER_DEG 15.0
#define INPUT_LIMIT 3.0
#define SPEED_OVERSHOOT 1.2   // so that top speed needs no saturated output
#define NOISE_CORRELATION 0.7 // the vehicle's inertia would average out uncorrelated noise

static const char *const method_names[] = {"helm", "rudder"};

static const char *const input_names[CAPTURE_INPUT_COUNT + 1] = {"target_ahead",
                                                                 "target_aside",
                                                                 "station_ahead",
                                                                 "station_aside",
                                                                 "target_velocity_ahead",
                                                                 "target_velocity_aside",
                                                                 "target_mean_velocity_ahead",
                                                                 "target_mean_velocity_aside",
                                                                 "range",
                                                                 "range_past_ring",
                                                                 "bearing_error",
                                                                 "speed",
                                                                 "turn_rate",
                                                                 "fix_age"};

static const char *const output_names[][CAPTURE_OUTPUT_COUNT + 1] = {{"turn", "speed"},
                                                                     {"starboard", "port"}};

model_t *capture_policy_model_new(arena_t *arena, capture_method_t method, size_t network_count) {
    return model_new(arena, CAPTURE_POLICY_PURPOSE, method_names[method], input_names,
                     output_names[method], network_count);
}

capture_method_t capture_policy_get_method(const model_t *model) {
    return strcmp(model->method, method_names[CAPTURE_METHOD_RUDDER]) == 0
               ? CAPTURE_METHOD_RUDDER
               : CAPTURE_METHOD_SETPOINT;
}

static bool is_valid_actor(const Shoal__Network *network) {
    size_t size_count = network->n_sizes;
    if (size_count < 2 || size_count > NN_MAX_LAYERS + 1 ||
        network->sizes[0] != CAPTURE_INPUT_COUNT ||
        network->sizes[size_count - 1] != CAPTURE_OUTPUT_COUNT)
        return false;
    for (size_t i = 0; i < size_count; i++)
        if (!network->sizes[i] || network->sizes[i] > NN_MAX_WIDTH)
            return false;
    return network->n_weights == mlp_count_weights(network->sizes, size_count);
}

bool capture_policy_check_model(const model_t *model, error_info_t *error) {
    capture_method_t method = capture_policy_get_method(model);
    if (strcmp(model->method, method_names[method]) != 0)
        return error_set_bad_input(error, "expected the method `helm` or `rudder`, found `%.60s`",
                                   model->method);
    if (!model_names_match("input", model->inputs, model->n_inputs, input_names, error) ||
        !model_names_match("output", model->outputs, model->n_outputs, output_names[method], error))
        return false;
    for (size_t i = 0; i < model->n_networks; i++)
        if (!is_valid_actor(model->networks[i]))
            return error_set_bad_input(
                error,
                "expected network %zu to have %d inputs, %d outputs, at most %d layers of 1 to %d "
                "units, and a matching weight count",
                i + 1, CAPTURE_INPUT_COUNT, CAPTURE_OUTPUT_COUNT, NN_MAX_LAYERS, NN_MAX_WIDTH);
    if (!model->n_networks)
        return error_set_bad_input(error, "expected at least one network, found 0");
    return true;
}

capture_policy_t capture_policy_new(arena_t *arena, const mission_t *mission, const model_t *model,
                                    uint32_t rank) {
    if (!model)
        return (capture_policy_t){.mission = mission, .last_decision_s = -INFINITY};
    const Shoal__Network *network = model->networks[rank % model->n_networks];
    return (capture_policy_t){
        .mission = mission,
        .method = capture_policy_get_method(model),
        .network = mlp_new(arena, network->sizes, network->n_sizes, 1, nn_matmul_deterministic),
        .weights = network->weights,
        .rng = rng_create_stream(mission->briefing->seed, "exploration", ""),
        .last_decision_s = -INFINITY};
}

policy_shape_t capture_policy_get_shape(const model_t *model) {
    static const char *const rudder_action_names[] = {"rudder"};
    capture_method_t method = model ? capture_policy_get_method(model) : CAPTURE_METHOD_SETPOINT;
    return (policy_shape_t){
        input_names, method == CAPTURE_METHOD_SETPOINT ? output_names[method] : rudder_action_names,
        CAPTURE_INPUT_COUNT, capture_policy_count_actions(method), INPUT_LIMIT};
}

// Writes `vector / scale` in the body frame as two inputs, with its length limited to INPUT_LIMIT.
// Returns the position of the next input.
static float *write_clamped_vector(float *inputs, vec_t vector, vec_t forward, double scale) {
    vec_t local =
        vec_clamp_length(vec_scale(vec_rotate_inverse(vector, forward), 1 / scale), INPUT_LIMIT);
    inputs[0] = (float)local.north;
    inputs[1] = (float)local.east;
    return inputs + 2;
}

// Returns a value within (-1, 1) that is approximately `value / scale` near zero.
static float softsign(double value, double scale) {
    return (float)(value / (fabs(value) + scale));
}

// Fills `inputs`, in the vehicle's body frame and in units of its turn radius and maximum speed.
static void compute_inputs(const capture_policy_t *policy, const navigator_t *navigator,
                           target_estimate_t target, double bearing_rad, float *inputs) {
    const mission_t *mission = policy->mission;
    double turn_radius_m = mission->briefing->hull->turn_radius_m,
           ring_m = mission->settings->capture.ring_m;
    vec_t line_of_sight = vec_sub(target.position, navigator->pose.position),
          to_station = vec_add_scaled(line_of_sight, vec_from_heading(bearing_rad), ring_m);
    double range_m = vec_length(line_of_sight),
           elapsed_s = navigator->time_s - policy->last_decision_s;
    inputs = write_clamped_vector(inputs, line_of_sight, navigator->forward, range_m + 1e-9);
    inputs = write_clamped_vector(inputs, to_station, navigator->forward,
                                  vec_length(to_station) + turn_radius_m);
    inputs = write_clamped_vector(inputs, vec_sub(target.velocity, navigator->current),
                                  navigator->forward, mission->max_speed_mps);
    inputs = write_clamped_vector(inputs, vec_sub(target.mean_velocity, navigator->current),
                                  navigator->forward, mission->max_speed_mps);
    *inputs++ = 2 * softsign(range_m, 8 * turn_radius_m) - 1;
    *inputs++ = softsign(range_m - ring_m, turn_radius_m);
    *inputs++ = (float)(wrap_rad(bearing_rad - vec_bearing(line_of_sight) - PI) / (PI / 2));
    *inputs++ = (float)clamp(3 * navigator->speed_mps / mission->max_speed_mps - 2, -INPUT_LIMIT,
                             INPUT_LIMIT);
    *inputs++ = (float)clamp(wrap_rad(navigator->pose.heading_rad - policy->heading_rad) /
                                 elapsed_s * turn_radius_m / mission->max_speed_mps,
                             -INPUT_LIMIT, INPUT_LIMIT);
    *inputs = softsign(target.age_s, turn_radius_m / mission->max_speed_mps);
}

static void add_exploration_noise(capture_policy_t *policy, double sd) {
    vec_t normal_samples = rng_normal_pair(&policy->rng);
    for (size_t i = 0; i < CAPTURE_OUTPUT_COUNT; i++) {
        policy->noise[i] = (float)(NOISE_CORRELATION * policy->noise[i] +
                                   sqrt(1 - square(NOISE_CORRELATION)) * sd *
                                       (i ? normal_samples.east : normal_samples.north));
        policy->actions[i] += policy->noise[i];
    }
}

void capture_policy_observe(const capture_policy_t *policy, const navigator_t *navigator,
                            target_estimate_t target, double bearing_rad, policy_io_t *policy_io) {
    policy_io->is_due = navigator->time_s >= policy->next_decision_s - 1e-6;
    if (!policy_io_needs_inputs(policy_io))
        return;
    compute_inputs(policy, navigator, target, bearing_rad, policy_io->inputs);
    policy_io->bearing_deg = rad_to_compass_deg(bearing_rad);
    policy_io->ring_m = policy->mission->settings->capture.ring_m;
}

static void run_network(capture_policy_t *policy, const float *inputs, double exploration_sd) {
    memcpy(policy->network.activations[0], inputs, CAPTURE_INPUT_COUNT * sizeof *inputs);
    capture_policy_squash_outputs(policy->method, mlp_forward(&policy->network, policy->weights),
                                  policy->actions);
    if (exploration_sd > 0)
        add_exploration_noise(policy, exploration_sd);
    for (size_t i = 0; i < CAPTURE_OUTPUT_COUNT; i++)
        policy->actions[i] = (float)clamp(policy->actions[i], -1, 1);
}

void capture_policy_select_actions(capture_policy_t *policy, const navigator_t *navigator,
                                   policy_io_t *policy_io, command_builder_t *builder) {
    const struct capture_settings *capture = &policy->mission->settings->capture;
    if (!policy_io->is_due)
        return;
    if (policy_io->is_external)
        memcpy(policy->actions, policy_io->actions, sizeof policy->actions);
    else
        run_network(policy, policy_io->inputs, capture->exploration);
    policy->last_decision_s = navigator->time_s;
    policy->next_decision_s = get_next_multiple(navigator->time_s, capture->decide_every_s);
    policy->heading_rad = navigator->pose.heading_rad;

    Shoal__Experience *experience = &policy->experience;
    builder->command.experience = experience;
    *experience = (Shoal__Experience)SHOAL__EXPERIENCE__INIT;
    experience->inputs = policy_io->inputs;
    experience->n_inputs = CAPTURE_INPUT_COUNT;
    experience->actions = policy->actions;
    experience->n_actions = capture_policy_count_actions(policy->method);
    experience->bearing_deg = policy_io->bearing_deg;
    experience->ring_m = policy_io->ring_m;
}

vec_t capture_policy_get_velocity(const capture_policy_t *policy, const navigator_t *navigator) {
    const mission_t *mission = policy->mission;
    double speed_mps = mission->min_speed_mps + (mission->max_speed_mps - mission->min_speed_mps) *
                                                    SPEED_OVERSHOOT * (1 + policy->actions[1]) / 2;
    return vec_add_scaled(
        navigator->current,
        vec_from_heading(policy->heading_rad + radians(MAX_TURN_DEG) * policy->actions[0]),
        speed_mps);
}

void capture_policy_command_rudder(const capture_policy_t *policy, command_builder_t *builder) {
    bool has_fins = policy->mission->briefing->hull->actuators == ACTUATORS(FINS);
    builder->command.steer_case =
        has_fins ? SHOAL__COMMAND__STEER_RUDDER_DEG : SHOAL__COMMAND__STEER_RUDDER_PCT;
    builder->command.rudder_deg =
        (has_fins ? FULL_RUDDER_DEG : 100) * policy->actions[0]; // shares storage with rudder_pct
    command_set_speed(builder, policy->mission->max_speed_mps);
}
