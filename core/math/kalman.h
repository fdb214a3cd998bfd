// A constant-velocity Kalman filter in the plane. Both axes share one covariance.
#pragma once

#include "core/math/geometry.h"

typedef struct {
    double time_s;
    vec_t position, velocity;
    double position_variance, covariance, velocity_variance;
} kalman_t;

kalman_t kalman_init(double time_s, vec_t position, double position_sd_m, double speed_sd_mps);

// Propagates `filter` forward to `time_s`. `process_noise` is the spectral density of the
// acceleration, in m^2/s^3.
kalman_t kalman_predict(kalman_t filter, double time_s, double process_noise);

// Updates `filter` with the position measurement `fix`, whose variance per axis is `fix_variance`,
// in m^2.
kalman_t kalman_correct(kalman_t filter, vec_t fix, double fix_variance);

static inline vec_t kalman_predict_position(const kalman_t *filter, double time_s) {
    return vec_add_scaled(filter->position, filter->velocity, time_s - filter->time_s);
}

// Returns the squared distance from the estimate to `fix`, in standard deviations.
static inline double kalman_get_mahalanobis_squared(const kalman_t *filter, vec_t fix,
                                                    double fix_variance) {
    vec_t innovation = vec_sub(fix, filter->position);
    return vec_dot(innovation, innovation) / (filter->position_variance + fix_variance);
}
