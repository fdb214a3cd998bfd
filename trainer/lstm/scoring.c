#include "trainer/lstm/scoring.h"

#include <string.h>

enum {
    NEAR_HORIZON_INDEX = 1,   // 5 s
    FAR_HORIZON_INDEX = 3,    // 60 s
    SETTLING_STEP_COUNT = 40, // 200 s
    PROCESS_NOISE_CANDIDATE_COUNT = 40
};

static void accumulate_errors(prediction_errors_t *sums, const target_track_t *track, size_t step,
                              vec_t near_prediction, vec_t far_prediction, size_t track_count) {
    double weight = 1 / ((double)track_count * (TRACK_STEP_COUNT - SETTLING_STEP_COUNT));
    sums->near_m +=
        weight * vec_distance(near_prediction,
                              target_track_get_true_position(track, step, NEAR_HORIZON_INDEX));
    sums->far_m +=
        weight * vec_distance(far_prediction,
                              target_track_get_true_position(track, step, FAR_HORIZON_INDEX));
}

prediction_errors_t scoring_evaluate_predictor(const lstm_predictor_t *predictor,
                                               const target_track_t *tracks, size_t track_count) {
    const predictor_method_t *method = predictor->method;
    arena_t *arena = arena_new();
    void *state = arena_alloc(arena, 1, method->state_size);
    prediction_errors_t errors = {0};
    for (const target_track_t *track = tracks; track < tracks + track_count; track++) {
        memset(state, 0, method->state_size);
        for (size_t step = 0; step < TRACK_STEP_COUNT; step++) {
            method->step(predictor, state, target_track_get_fix(track, step));
            if (step < SETTLING_STEP_COUNT)
                continue;
            forecast_t forecast = method->forecast(predictor, state);
            accumulate_errors(&errors, track, step, forecast.positions[NEAR_HORIZON_INDEX],
                              forecast.positions[FAR_HORIZON_INDEX], track_count);
        }
    }
    arena_destroy(&arena);
    return errors;
}

static prediction_errors_t run_kalman_filter(double process_noise, const target_track_t *tracks,
                                             size_t track_count) {
    prediction_errors_t errors = {0};
    for (const target_track_t *track = tracks; track < tracks + track_count; track++) {
        kalman_t filter =
            kalman_init(0, track->fixes[0].position, sqrt(track->fixes[0].variance), 4);
        for (size_t step = 1; step < TRACK_STEP_COUNT; step++) {
            filter = kalman_predict(filter, (double)step * PREDICTOR_PERIOD_S, process_noise);
            if (!track->is_fix_lost[step])
                filter = kalman_correct(filter, track->fixes[step].position,
                                        track->fixes[step].variance);
            if (step >= SETTLING_STEP_COUNT)
                accumulate_errors(
                    &errors, track, step,
                    kalman_predict_position(&filter, filter.time_s +
                                                         forecast_horizons_s[NEAR_HORIZON_INDEX]),
                    kalman_predict_position(&filter,
                                            filter.time_s + forecast_horizons_s[FAR_HORIZON_INDEX]),
                    track_count);
        }
    }
    return errors;
}

// Searches a geometric grid with ratio exp(0.3), from 1e-4 to about 10.
horizon_process_noise_t scoring_tune_kalman(const target_track_t *tracks, size_t track_count) {
    horizon_process_noise_t best = {0};
    prediction_errors_t min_errors = {INFINITY, INFINITY};
    for (int i = 0; i < PROCESS_NOISE_CANDIDATE_COUNT; i++) {
        double process_noise = 1e-4 * maths_exp(0.3 * i);
        prediction_errors_t errors = run_kalman_filter(process_noise, tracks, track_count);
        best.near = errors.near_m < min_errors.near_m ? process_noise : best.near;
        best.far = errors.far_m < min_errors.far_m ? process_noise : best.far;
        min_errors = (prediction_errors_t){min_double(min_errors.near_m, errors.near_m),
                                           min_double(min_errors.far_m, errors.far_m)};
    }
    return best;
}

prediction_errors_t scoring_evaluate_kalman(horizon_process_noise_t process_noise,
                                            const target_track_t *tracks, size_t track_count) {
    return (prediction_errors_t){run_kalman_filter(process_noise.near, tracks, track_count).near_m,
                                 run_kalman_filter(process_noise.far, tracks, track_count).far_m};
}
