// A stateful LSTM that corrects a Kalman filter. Its inputs are the filter's innovations. Inputs
// and outputs are in the frame of the filtered course, so the result is independent of heading.
#pragma once

#include "agents/tracking/lstm_predictor.h"

enum { INNOVATION_INPUT_COUNT = 16, INNOVATION_OUTPUT_COUNT = 2 * HORIZON_COUNT };

extern const predictor_method_t innovation_lstm_method;

// The Kalman filters that compute the network's inputs.
typedef struct {
    kalman_t fast, slow;
    vec_t forward; // The fast filter's course.
    // The fast filter's velocity, averaged over about one leg and about one whole zigzag.
    vec_t short_mean_velocity, long_mean_velocity;
    double step_count;
} feature_filter_t;

// Advances `filter` by one period and writes the network's `inputs`. `fix` is NULL if it was lost,
// but never on the first step.
void feature_filter_step(feature_filter_t *filter, const sighting_t *fix,
                         float inputs[INNOVATION_INPUT_COUNT]);

// Returns the training target: the outputs that would forecast `true_position` at `horizon_index`.
vec_t feature_filter_encode_target(const feature_filter_t *filter, size_t horizon_index,
                                   vec_t true_position);
