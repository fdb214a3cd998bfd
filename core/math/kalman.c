#include "core/math/kalman.h"

kalman_t kalman_init(double time_s, vec_t position, double position_sd_m, double speed_sd_mps) {
    return (kalman_t){time_s, position, {0, 0}, square(position_sd_m), 0, square(speed_sd_mps)};
}

kalman_t kalman_predict(kalman_t filter, double time_s, double process_noise) {
    double dt = max_double(time_s - filter.time_s, 0);
    filter.time_s += dt;
    filter.position = vec_add_scaled(filter.position, filter.velocity, dt);
    filter.position_variance +=
        dt * (2 * filter.covariance + dt * (filter.velocity_variance + process_noise * dt / 3));
    filter.covariance += dt * (filter.velocity_variance + process_noise * dt / 2);
    filter.velocity_variance += process_noise * dt;
    return filter;
}

kalman_t kalman_correct(kalman_t filter, vec_t fix, double fix_variance) {
    double innovation_variance = filter.position_variance + fix_variance + 1e-12;
    double position_gain = filter.position_variance / innovation_variance,
           velocity_gain = filter.covariance / innovation_variance;
    vec_t innovation = vec_sub(fix, filter.position);
    filter.position = vec_add_scaled(filter.position, innovation, position_gain);
    filter.velocity = vec_add_scaled(filter.velocity, innovation, velocity_gain);
    filter.velocity_variance -= velocity_gain * filter.covariance;
    filter.covariance *= 1 - position_gain;
    filter.position_variance *= 1 - position_gain;
    return filter;
}
