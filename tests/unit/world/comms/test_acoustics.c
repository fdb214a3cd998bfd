// Compares the formulas of an acoustic link with other programs and with published curves.
#include "tests/support/reference_table.h"
#include "tests/support/simulation_fixture.h"
#include "world/comms/propagation/acoustics.h"

#define GET_CELL(column) reference_get_number(&table, row, column)

Test(acoustics, path_loss_matches_ns3) {
    reference_table_t table = reference_table_read("acoustics/ns3_pathloss");
    double max_error_db = 0;
    for (size_t row = 0; row < table.row_count; row++) {
        double gain =
            acoustics_compute_path_gain(GET_CELL("range_m"), GET_CELL("spreading_k"),
                                        acoustics_compute_thorp_db_per_km(GET_CELL("freq_khz")));
        max_error_db = max_abs_error(max_error_db, -10 * log10(gain) - GET_CELL("loss_db"));
    }
    expect_between(max_error_db, 0, 1e-8);
    cr_log_info("path loss: %zu rows, worst error %.2g dB", table.row_count, max_error_db);
}

Test(acoustics, path_gain_is_capped_at_its_one_metre_value) {
    cr_expect_eq(acoustics_compute_path_gain(0, 2, 6), acoustics_compute_path_gain(1, 2, 6));
}

Test(acoustics, ambient_noise_matches_ns3) {
    reference_table_t table = reference_table_read("acoustics/ns3_noise");
    double max_error_db = 0;
    for (size_t row = 0; row < table.row_count; row++)
        max_error_db = max_abs_error(
            max_error_db, acoustics_compute_noise_db(GET_CELL("freq_khz"), GET_CELL("wind_mps"),
                                                     GET_CELL("shipping")) -
                              GET_CELL("psd_db"));
    expect_between(max_error_db, 0, 1e-8);
    cr_log_info("noise: %zu rows, worst error %.2g dB", table.row_count, max_error_db);
}

// The packet error rates that the NM3's designers simulated, from -4 dB in steps of 1 dB.
Test(acoustics, detection_follows_the_nm3_curve) {
    static const double error_rates[] = {1,     0.997, 0.952, 0.804, 0.553, 0.245,
                                         0.089, 0.020, 0.010, 0.003, 0.001, 0};
    double max_error = 0;
    for (size_t i = 0; i < COUNT_OF(error_rates); i++)
        max_error = max_abs_error(
            max_error, 1 - acoustics_compute_decode_probability(power_from_db((double)i - 4)) -
                           error_rates[i]);
    expect_between(max_error, 0, 0.03);
    cr_log_info("NM3 curve: worst error %.3f", max_error);
}

// The table's BPSK error rates, integrated over the two normal draws on a grid.
Test(acoustics, rician_gain_matches_the_computed_error_rates) {
    const double spacing = 0.04;
    reference_table_t table = reference_table_read("acoustics/computed_fading");
    double max_error = 0;
    for (size_t row = 0; row < table.row_count; row++) {
        double snr = power_from_db(GET_CELL("mean_ebn0_db")), rice_k = GET_CELL("rice_k"),
               bit_error_rate = 0, packet_error_rate = 0;
        if (GET_CELL("mean_ebn0_db") > 20)
            continue; // the errors come from a patch finer than the grid
        for (int i = -175; i < 175; i++)
            for (int j = 0; j < 175; j++) {
                double x = (i + 0.5) * spacing, y = (j + 0.5) * spacing;
                double weight = exp(-(x * x + y * y) / 2) * spacing * spacing / PI;
                double error =
                    erfc(sqrt(snr * acoustics_compute_fading_gain(rice_k, (vec_t){x, y}))) / 2;
                bit_error_rate += weight * error;
                packet_error_rate -= weight * expm1(256 * log1p(-error));
            }
        max_error =
            max_abs_error(max_abs_error(max_error, bit_error_rate / GET_CELL("ber_bpsk") - 1),
                          packet_error_rate / GET_CELL("per32_bpsk") - 1);
    }
    expect_between(max_error, 0, 0.01);
    cr_log_info("Rician fading: worst relative error %.2g", max_error);
}

Test(acoustics, bursts_match_the_expected_fraction_and_autocorrelation) {
    const double good_s = 30, bad_s = 10, lag_s = 5, bad_fraction = bad_s / (good_s + bad_s);
    enum { LINK_COUNT = 40000 };
    size_t bad_count = 0, still_bad_count = 0, initially_bad_count = 0;
    for (uint64_t i = 0; i < LINK_COUNT; i++) {
        rng_t link_rng = rng_fork(rng_create_stream(1, "link", ""), i);
        bool is_bad = acoustics_is_in_burst(link_rng, 101, good_s, bad_s);
        bad_count += is_bad;
        still_bad_count += is_bad && acoustics_is_in_burst(link_rng, 101 + lag_s, good_s, bad_s);
        initially_bad_count += acoustics_is_in_burst(link_rng, 0, good_s, bad_s);
    }
    expect_proportion(bad_count, LINK_COUNT, bad_fraction);
    expect_proportion(initially_bad_count, LINK_COUNT, bad_fraction);
    expect_proportion(still_bad_count, bad_count,
                      bad_fraction + (1 - bad_fraction) * exp(-lag_s * (1 / good_s + 1 / bad_s)));
}

Test(acoustics, absorption_matches_arlpy) {
    reference_table_t table = reference_table_read("acoustics/arlpy_absorption");
    double max_error = 0;
    for (size_t row = 0; row < table.row_count; row++)
        max_error = max_abs_error(max_error, acoustics_compute_absorption_db_per_km(
                                                 GET_CELL("freq_khz"), GET_CELL("temp_c"),
                                                 GET_CELL("salinity_ppt"), GET_CELL("depth_m"),
                                                 GET_CELL("ph")) /
                                                     GET_CELL("absorption_db_per_km") -
                                                 1);
    expect_between(max_error, 0, 1e-10);
    cr_log_info("absorption: %zu rows, worst relative error %.2g", table.row_count, max_error);
}

static double compute_max_sound_speed_error_mps(const char *table_name,
                                                const char *salinity_column) {
    reference_table_t table = reference_table_read(table_name);
    double max_error = 0;
    for (size_t row = 0; row < table.row_count; row++)
        max_error = max_abs_error(
            max_error, acoustics_compute_sound_speed_mps(
                           GET_CELL("temp_c"), GET_CELL(salinity_column), GET_CELL("depth_m")) -
                           GET_CELL("speed_mps"));
    cr_log_info("%s: %zu rows, worst error %.2g m/s", table_name, table.row_count, max_error);
    return max_error;
}

// Mackenzie fitted salinities from 25 up. TEOS-10 bounds the resulting error in the Baltic or a
// lake.
Test(acoustics, sound_speed_matches_arlpy_and_is_near_teos10_in_fresh_water) {
    expect_between(compute_max_sound_speed_error_mps("acoustics/arlpy_soundspeed", "salinity_ppt"),
                   0, 1e-7);
    expect_between(compute_max_sound_speed_error_mps("acoustics/gsw_soundspeed", "salinity_psu"), 0,
                   0.8);
}
