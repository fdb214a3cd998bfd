// Learned prediction of the target's track from a fix every 5 s, some of which are lost.
#pragma once

#include "core/math/kalman.h"
#include "core/nn/nn.h"
#include "proto/storage/model_file.h"

#define PREDICTOR_PURPOSE "predictor"
#define PREDICTOR_PERIOD_S 5.0

enum { HORIZON_COUNT = 5, PREDICTOR_MAX_UNITS = 128 };

extern const double forecast_horizons_s[HORIZON_COUNT]; // Ascending from 0.

// The target's predicted position at each horizon after the last step.
typedef struct {
    vec_t positions[HORIZON_COUNT];
} forecast_t;

// Interpolates linearly between the horizons, and extrapolates linearly after the last.
vec_t forecast_interpolate(const forecast_t *forecast, double horizon_s);

typedef struct {
    vec_t position;
    double variance; // Per axis, in m^2.
} sighting_t;

typedef struct lstm_predictor lstm_predictor_t;

// A method of predicting with an LSTM. Its state is zero-initialised and may be copied with memcpy.
typedef struct {
    const char *name;
    const char *const *input_names, *const *output_names; // NULL-terminated.
    size_t state_size;
    // `fix` is NULL if it was lost, but never on the first step.
    void (*step)(const lstm_predictor_t *predictor, void *state, const sighting_t *fix);
    forecast_t (*forecast)(const lstm_predictor_t *predictor, void *state);
} predictor_method_t;

struct lstm_predictor {
    const predictor_method_t *method;
    lstm_shape_t shape;
    const float *weights;
};

// Returns whether `model` has a known method, with that method's inputs, outputs and network shape.
bool lstm_predictor_check_model(const model_t *model, error_info_t *error);

// `model` must have passed lstm_predictor_check_model, and must outlive the result.
lstm_predictor_t lstm_predictor_from_model(const model_t *model);
