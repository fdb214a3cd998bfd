#include "agents/tracking/window_lstm.h"

#include <string.h>

static const char *const feature_names[] = {"move_north", "move_east", NULL};

typedef struct {
    vec_t position;
    vec_t displacements[WINDOW_LENGTH]; // Oldest first.
    bool started;
} window_state_t;

static vec_t predict_next_position(const lstm_predictor_t *predictor, const window_state_t *state) {
    float input_and_hidden[2 + PREDICTOR_MAX_UNITS] = {0}, cells[PREDICTOR_MAX_UNITS] = {0};
    float gates[4 * PREDICTOR_MAX_UNITS], displacement[2];
    lstm_state_t lstm = {input_and_hidden, cells};
    for (size_t i = 0; i < WINDOW_LENGTH; i++) {
        input_and_hidden[0] = (float)(state->displacements[i].north / WINDOW_SCALE_M);
        input_and_hidden[1] = (float)(state->displacements[i].east / WINDOW_SCALE_M);
        lstm_step(nn_matmul_deterministic, predictor->shape, predictor->weights, 1, lstm, lstm,
                  gates);
    }
    lstm_compute_outputs(nn_matmul_deterministic, predictor->shape, predictor->weights, 1,
                         input_and_hidden, displacement);
    return vec_add_scaled(state->position, (vec_t){displacement[0], displacement[1]},
                          WINDOW_SCALE_M);
}

static void step_lstm(const lstm_predictor_t *predictor, void *state_buffer,
                      const sighting_t *fix) {
    window_state_t *state = state_buffer;
    vec_t position = fix ? fix->position : predict_next_position(predictor, state);
    memmove(state->displacements, state->displacements + 1,
            (WINDOW_LENGTH - 1) * sizeof *state->displacements);
    state->displacements[WINDOW_LENGTH - 1] =
        state->started ? vec_sub(position, state->position) : (vec_t){0, 0};
    state->position = position;
    state->started = true;
}

// The rollout stops short of the last horizon, which is extrapolated.
static forecast_t compute_forecast(const lstm_predictor_t *predictor, void *state_buffer) {
    window_state_t rollout = *(const window_state_t *)state_buffer;
    forecast_t forecast;
    double horizon_s = 0;
    for (size_t i = 0; i + 1 < HORIZON_COUNT; i++) {
        while (horizon_s < forecast_horizons_s[i]) {
            step_lstm(predictor, &rollout, NULL);
            horizon_s += PREDICTOR_PERIOD_S;
        }
        forecast.positions[i] = rollout.position;
    }
    forecast.positions[HORIZON_COUNT - 1] =
        vec_add_scaled(rollout.position, rollout.displacements[WINDOW_LENGTH - 1],
                       (forecast_horizons_s[HORIZON_COUNT - 1] - horizon_s) / PREDICTOR_PERIOD_S);
    return forecast;
}

const predictor_method_t window_lstm_method = {.name = "window",
                                               .input_names = feature_names,
                                               .output_names = feature_names,
                                               .state_size = sizeof(window_state_t),
                                               .step = step_lstm,
                                               .forecast = compute_forecast};
