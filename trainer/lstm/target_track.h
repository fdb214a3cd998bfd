// Generates target tracks with the world's motion model, and noisy position fixes of them.
#pragma once

#include "agents/tracking/lstm_predictor.h"
#include "core/rng.h"
#include "world/config.h"

enum {
    TRACK_STEP_COUNT = 200,
    TRACK_POSITION_COUNT = TRACK_STEP_COUNT + 24, // extends to the longest horizon
};

typedef struct {
    double speed_kn, turn_deg;
    double noise_sd_m, loss_probability;
    double gap_probability; // per step, that a burst of lost fixes starts
    double step_s;          // the time step of the target's simulation
} target_track_parameters_t;

typedef struct {
    vec_t true_positions[TRACK_POSITION_COUNT];
    sighting_t fixes[TRACK_STEP_COUNT];
    bool is_fix_lost[TRACK_STEP_COUNT]; // the first fix is never lost
} target_track_t;

// Fills `track`. The target's turn rate and leg durations come from `world_config`.
void target_track_generate(target_track_t *track, const world_config_t *world_config,
                           target_track_parameters_t parameters, uint64_t seed);

static inline const sighting_t *target_track_get_fix(const target_track_t *track, size_t step) {
    return track->is_fix_lost[step] ? NULL : &track->fixes[step];
}

static inline vec_t target_track_get_true_position(const target_track_t *track, size_t step,
                                                   size_t horizon_index) {
    return track
        ->true_positions[step + (size_t)(forecast_horizons_s[horizon_index] / PREDICTOR_PERIOD_S)];
}

// Returns the conditions under which predictors are scored, with a speed drawn from 6 to 10 knots.
target_track_parameters_t target_track_draw_standard_parameters(rng_t *rng, double turn_deg,
                                                                double step_s);
