// Predicts the target's state on one vehicle, with the method that `capture.predictor` selects.
#pragma once

#include "agents/guidance/guidance.h"
#include "agents/tracking/lstm_predictor.h"
#include "agents/tracking/target_tracker.h"

typedef struct {
    arena_t *arena;
    lstm_predictor_t lstm; // Set only for PREDICTOR_LSTM.
    // The LSTM's state after each ping of the tracker's history, so that a late fix needs few
    // steps.
    uint8_t *states;
    int64_t first_ping, last_stepped_ping; // Inclusive range of valid states, which may be empty.
    forecast_t forecast;
    int64_t forecast_ping;
} target_predictor_t;

target_predictor_t target_predictor_new(arena_t *arena, const mission_t *mission);

// Returns the target's estimate at `now_s`. `task_estimate` comes from the task order, and is used
// if `tracker` has no estimate as recent.
target_estimate_t target_predictor_predict(target_predictor_t *predictor, target_tracker_t *tracker,
                                           const kalman_t *task_estimate, double now_s);
