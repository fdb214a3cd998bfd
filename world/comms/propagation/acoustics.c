#include "world/comms/propagation/acoustics.h"

// The NM3 decodes half of the packets at an SINR of 0.15 dB.
#define HALF_DECODED_SINR 1.035

double acoustics_compute_thorp_db_per_km(double frequency_khz) {
    double f2 = square(frequency_khz), boric = 0.11 * f2 / (1 + f2);
    if (frequency_khz < 0.4)
        return 0.002 + boric + 0.011 * f2;
    return boric + 44 * f2 / (4100 + f2) + 2.75e-4 * f2 + 0.003;
}

static double compute_relaxation_term(double relaxation_khz, double frequency_khz) {
    return relaxation_khz * square(frequency_khz) /
           (square(relaxation_khz) + square(frequency_khz));
}

double acoustics_compute_absorption_db_per_km(double frequency_khz, double temperature_c,
                                              double salinity_psu, double depth_m, double ph) {
    double t = temperature_c, s = salinity_psu, d = depth_m, kelvin = t + 273;
    double speed_mps = 1412 + 3.21 * t + 1.19 * s + 0.0167 * d;
    double boric = 8.86 / speed_mps * maths_exp(LN_10 * (0.78 * ph - 5));
    double boric_khz = 2.8 * sqrt(s / 35) * maths_exp(LN_10 * (4 - 1245 / kelvin));
    double sulphate = 21.44 * s / speed_mps * (1 + 0.025 * t) * (1 + d * (-1.37e-4 + 6.2e-9 * d));
    double sulphate_khz = 8.17 * maths_exp(LN_10 * (8 - 1990 / kelvin)) / (1 + 0.0018 * (s - 35));
    double pure_water = t < 20 ? 4.937e-4 + t * (-2.59e-5 + t * (9.11e-7 - 1.5e-8 * t))
                               : 3.964e-4 + t * (-1.146e-5 + t * (1.45e-7 - 6.5e-10 * t));
    return boric * compute_relaxation_term(boric_khz, frequency_khz) +
           sulphate * compute_relaxation_term(sulphate_khz, frequency_khz) +
           pure_water * (1 + d * (-3.83e-5 + 4.9e-10 * d)) * square(frequency_khz);
}

double acoustics_compute_sound_speed_mps(double temperature_c, double salinity_psu,
                                         double depth_m) {
    double t = temperature_c, d = depth_m;
    return 1448.96 + t * (4.591 + t * (-0.05304 + 2.374e-4 * t)) +
           (1.340 - 0.01025 * t) * (salinity_psu - 35) +
           d * (0.01630 + d * (1.675e-7 - 7.139e-13 * t * d));
}

double acoustics_compute_noise_db(double frequency_khz, double wind_mps, double shipping) {
    double log_frequency = maths_log10(frequency_khz);
    double turbulence_db = 17 - 30 * log_frequency;
    double shipping_db =
        40 + 20 * (shipping - 0.5) + 26 * log_frequency - 60 * maths_log10(frequency_khz + 0.03);
    double wind_db =
        50 + 7.5 * sqrt(wind_mps) + 20 * log_frequency - 40 * maths_log10(frequency_khz + 0.4);
    double thermal_db = -15 + 20 * log_frequency;
    return power_to_db(power_from_db(turbulence_db) + power_from_db(shipping_db) +
                       power_from_db(wind_db) + power_from_db(thermal_db));
}

double acoustics_compute_path_gain(double range_m, double spreading, double absorption_db_per_km) {
    range_m = max_double(range_m, 1);
    return maths_exp(-spreading * maths_log(range_m) -
                     absorption_db_per_km * (LN_10 / 1e4) * range_m);
}

double acoustics_compute_decode_probability(double sinr) {
    double ratio_squared = square(HALF_DECODED_SINR / (sinr + 1e-30));
    return 1 / (1 + ratio_squared * ratio_squared * ratio_squared);
}

double acoustics_compute_fading_gain(double rice_k, vec_t normals) {
    return (square(sqrt(2 * rice_k) + normals.north) + square(normals.east)) / (2 * (rice_k + 1));
}

double acoustics_compute_required_snr(double delivery_fraction, double rice_k) {
    // A golden-angle spiral gives low-discrepancy samples of the two normal draws.
    enum { SAMPLE_COUNT = 256 };
    double gains[SAMPLE_COUNT], low = 1e-3, high = 1e4;
    for (int i = 0; i < SAMPLE_COUNT; i++) {
        vec_t normals = vec_scale(vec_from_heading(2.399963229728653 * i),
                                  sqrt(-2 * maths_log((i + 0.5) / SAMPLE_COUNT)));
        gains[i] = isinf(rice_k) ? 1 : acoustics_compute_fading_gain(rice_k, normals);
    }
    for (int iteration = 0; iteration < 20; iteration++) {
        double middle = sqrt(low * high), decoded_sum = 0;
        for (int i = 0; i < SAMPLE_COUNT; i++)
            decoded_sum += acoustics_compute_decode_probability(middle * gains[i]);
        if (decoded_sum < delivery_fraction * SAMPLE_COUNT)
            low = middle;
        else
            high = middle;
    }
    return high;
}

// The two-state chain is equivalent to redrawing the state from its stationary distribution at
// Poisson times of rate 1/good_s + 1/bad_s. Only the last redraw matters. It is found by searching
// backward through cells of time, each with its own random stream.
bool acoustics_is_in_burst(rng_t link_rng, double time_s, double good_s, double bad_s) {
    double scaled_time = time_s * (1 / good_s + 1 / bad_s);
    for (int64_t cell = (int64_t)floor(scaled_time);; cell--) {
        rng_t rng = rng_fork(link_rng, (uint64_t)cell);
        double end_time = min_double(scaled_time - (double)cell, 1), draw = -1;
        for (double event_time = rng_exponential(&rng); event_time <= end_time;) {
            draw = rng_uniform(&rng);
            event_time += rng_exponential(&rng);
        }
        if (draw >= 0)
            return draw < bad_s / (good_s + bad_s);
    }
}
