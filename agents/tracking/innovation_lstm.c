#include "agents/tracking/innovation_lstm.h"

#define FAST_PROCESS_NOISE 0.15
#define SLOW_PROCESS_NOISE 0.004
#define SPEED_SD_MPS 4.0
#define SHORT_MEAN_STEPS 14.0
#define LONG_MEAN_STEPS 70.0

// The approximate size of the error at each horizon.
static const double output_scales_m[HORIZON_COUNT] = {10, 12, 25, 60, 120};

static const char *const input_names[INNOVATION_INPUT_COUNT + 1] = {"innovation_ahead",
                                                                    "innovation_aside",
                                                                    "steady_offset_ahead",
                                                                    "steady_offset_aside",
                                                                    "steady_velocity_ahead",
                                                                    "steady_velocity_aside",
                                                                    "recent_velocity_ahead",
                                                                    "recent_velocity_aside",
                                                                    "overall_velocity_ahead",
                                                                    "overall_velocity_aside",
                                                                    "has_fix",
                                                                    "fix_noise",
                                                                    "filter_doubt",
                                                                    "speed",
                                                                    "course_change",
                                                                    "track_age"};

static const char *const output_names[INNOVATION_OUTPUT_COUNT + 1] = {
    "ahead_0s",  "aside_0s",  "ahead_5s",  "aside_5s",   "ahead_20s",
    "aside_20s", "ahead_60s", "aside_60s", "ahead_120s", "aside_120s"};

typedef struct {
    feature_filter_t filter;
    float input_and_hidden[INNOVATION_INPUT_COUNT + PREDICTOR_MAX_UNITS],
        cells[PREDICTOR_MAX_UNITS];
} innovation_state_t;

// Writes `vector` in the frame of `forward` to two inputs, and returns the next input. The mapping
// is nearly linear up to `scale`, and saturates far beyond it.
static float *write_vector_input(float *inputs, vec_t vector, vec_t forward, double scale) {
    vec_t local =
        vec_scale(vec_rotate_inverse(vector, forward), 1 / (scale + vec_length(vector) / 6));
    inputs[0] = (float)local.north;
    inputs[1] = (float)local.east;
    return inputs + 2;
}

// Advances `filter` by one period, corrects it with `fix` unless that is NULL, and returns the
// innovation.
static vec_t advance_kalman(kalman_t *filter, const sighting_t *fix, double process_noise) {
    *filter = kalman_predict(*filter, filter->time_s + PREDICTOR_PERIOD_S, process_noise);
    vec_t innovation = fix ? vec_sub(fix->position, filter->position) : (vec_t){0, 0};
    if (fix)
        *filter = kalman_correct(*filter, fix->position, fix->variance);
    return innovation;
}

void feature_filter_step(feature_filter_t *filter, const sighting_t *fix,
                         float inputs[INNOVATION_INPUT_COUNT]) {
    vec_t innovation = {0, 0};
    bool is_first_step = filter->step_count == 0;
    filter->step_count++;
    if (is_first_step) {
        filter->fast = filter->slow =
            kalman_init(0, fix->position, sqrt(fix->variance), SPEED_SD_MPS);
        filter->forward = (vec_t){1, 0};
    } else {
        innovation = advance_kalman(&filter->fast, fix, FAST_PROCESS_NOISE);
        advance_kalman(&filter->slow, fix, SLOW_PROCESS_NOISE);
    }
    vec_t velocity = filter->fast.velocity, previous_forward = filter->forward;
    double speed_mps = vec_length(velocity);
    if (speed_mps > 1e-6)
        filter->forward = vec_scale(velocity, 1 / speed_mps);
    filter->short_mean_velocity =
        vec_add_scaled(filter->short_mean_velocity, vec_sub(velocity, filter->short_mean_velocity),
                       1 / min_double(filter->step_count, SHORT_MEAN_STEPS));
    filter->long_mean_velocity =
        vec_add_scaled(filter->long_mean_velocity, vec_sub(velocity, filter->long_mean_velocity),
                       1 / min_double(filter->step_count, LONG_MEAN_STEPS));

    inputs = write_vector_input(inputs, innovation, filter->forward, 15);
    inputs = write_vector_input(inputs, vec_sub(filter->slow.position, filter->fast.position),
                                filter->forward, 15);
    inputs =
        write_vector_input(inputs, vec_sub(filter->slow.velocity, velocity), filter->forward, 0.7);
    inputs = write_vector_input(inputs, vec_sub(filter->short_mean_velocity, velocity),
                                filter->forward, 0.8);
    inputs = write_vector_input(inputs, vec_sub(filter->long_mean_velocity, velocity),
                                filter->forward, 1);
    *inputs++ = fix ? 0.5F : -1;
    *inputs++ = fix ? (float)(maths_log(fix->variance / 100 + 1e-3) / 2) : 0;
    *inputs++ = (float)(maths_log(filter->fast.position_variance / 100 + 1e-3) / 2);
    *inputs++ = (float)min_double((speed_mps - 4) / 1.5, 5);
    *inputs++ = (float)(5 * vec_cross(previous_forward, filter->forward));
    *inputs = (float)(min_double(filter->step_count / LONG_MEAN_STEPS, 1) - 1);
}

static vec_t extrapolate_position(const feature_filter_t *filter, size_t horizon_index) {
    return vec_add_scaled(filter->fast.position, filter->fast.velocity,
                          forecast_horizons_s[horizon_index]);
}

vec_t feature_filter_encode_target(const feature_filter_t *filter, size_t horizon_index,
                                   vec_t true_position) {
    return vec_scale(
        vec_rotate_inverse(vec_sub(true_position, extrapolate_position(filter, horizon_index)),
                           filter->forward),
        1 / output_scales_m[horizon_index]);
}

static void step_lstm(const lstm_predictor_t *predictor, void *state_buffer,
                      const sighting_t *fix) {
    innovation_state_t *state = state_buffer;
    lstm_state_t lstm = {state->input_and_hidden, state->cells};
    float gates[4 * PREDICTOR_MAX_UNITS];
    feature_filter_step(&state->filter, fix, state->input_and_hidden);
    lstm_step(nn_matmul_deterministic, predictor->shape, predictor->weights, 1, lstm, lstm, gates);
}

static forecast_t compute_forecast(const lstm_predictor_t *predictor, void *state_buffer) {
    innovation_state_t *state = state_buffer;
    float outputs[INNOVATION_OUTPUT_COUNT];
    lstm_compute_outputs(nn_matmul_deterministic, predictor->shape, predictor->weights, 1,
                         state->input_and_hidden, outputs);
    forecast_t forecast;
    for (size_t i = 0; i < HORIZON_COUNT; i++)
        forecast.positions[i] = vec_add_scaled(
            extrapolate_position(&state->filter, i),
            vec_rotate((vec_t){outputs[2 * i], outputs[2 * i + 1]}, state->filter.forward),
            output_scales_m[i]);
    return forecast;
}

const predictor_method_t innovation_lstm_method = {.name = "innovations",
                                                   .input_names = input_names,
                                                   .output_names = output_names,
                                                   .state_size = sizeof(innovation_state_t),
                                                   .step = step_lstm,
                                                   .forecast = compute_forecast};
