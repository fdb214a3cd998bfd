// Measures the prediction error of an LSTM predictor, and of a constant-velocity Kalman filter as
// its baseline, on whole tracks.
#pragma once

#include "trainer/lstm/target_track.h"

// The mean distance from the true position 5 s and 60 s ahead, after each track's first 200 s.
typedef struct {
    double near_m, far_m;
} prediction_errors_t;

// Returns the errors of `predictor`, which is stepped exactly as it is on board.
prediction_errors_t scoring_evaluate_predictor(const lstm_predictor_t *predictor,
                                               const target_track_t *tracks, size_t track_count);

// The Kalman filter's process noise, tuned separately for each horizon.
typedef struct {
    double near, far;
} horizon_process_noise_t;

// Returns the process noise that minimises the error on `tracks` at each horizon.
horizon_process_noise_t scoring_tune_kalman(const target_track_t *tracks, size_t track_count);
prediction_errors_t scoring_evaluate_kalman(horizon_process_noise_t process_noise,
                                            const target_track_t *tracks, size_t track_count);
