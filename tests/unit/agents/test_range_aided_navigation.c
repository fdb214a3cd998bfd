// Tests dead-reckoning drift, and its correction by ranges to a vehicle with a known position.
#include "tests/support/test_controller.h"

// Errors are root mean squares over the seeds.
enum { SEED_COUNT = 8 };

Test(range_aided_navigation, doppler_track_is_rotated_by_the_heading_bias) {
    simulation_fixture_t *fixture = fixture_open(
        "{duration_s: 500, ocean: {current: {north_mps: 0.5}}, vehicles: [{model: usimmarine, "
        "navigation: {position: doppler, "
        "heading_bias_deg: 2, position_sd_m: 0, speed_sd_mps: 0}, start: {speed_mps: 0}}]}");
    observation_log_t *observations = test_controller_log_observations(fixture);
    fixture_run_until(fixture, 400);
    navigation_t reading = observations->fixes.items[observations->fixes.count - 1];
    expect_near(reading.north_m, 200 * cos(radians(2)), 1e-6);
    expect_near(reading.east_m, 200 * sin(radians(2)), 1e-6);
}

// Returns the navigation error of one vehicle that patrols past a buoy. The metric includes the
// buoy, which rarely wakes.
static double measure_navigation_error_m(const char *grade, double duration_s,
                                         const char *extra_yaml) {
    simulation_fixture_t *fixture =
        fixture_open("{duration_s: %g, step_s: 0.5, ocean: {current: {east_mps: 0.1}}, "
                     "patrol: {side_m: 1000, decide_every_s: 1}, %s"
                     "vehicles: [{id: leader, model: buoy, start: {north_m: 300, "
                     "east_m: 400}, navigation: {fix_every_s: 30}},"
                     "{model: usimmarine, behaviour: patrol, navigation: {grade: %s}}]}",
                     duration_s, extra_yaml, grade);
    double sum_of_squares = 0;
    for (uint64_t seed = 1; seed <= SEED_COUNT; seed++) {
        fixture_reset(fixture, seed);
        sum_of_squares += square(GET_METRIC(fixture_run_to_end(fixture), "navigation_error_m"));
    }
    cr_log_info("%s, %g s, %s %.1f m", grade, duration_s, extra_yaml,
                sqrt(sum_of_squares / SEED_COUNT));
    return sqrt(sum_of_squares / SEED_COUNT);
}

Test(range_aided_navigation, ranges_bound_the_drift_only_when_received) {
    const char *total_loss_yaml = "channel: {loss: 1},";
    double short_run_error_m = measure_navigation_error_m("compass", 3000, total_loss_yaml);
    expect_between(measure_navigation_error_m("compass", 12000, total_loss_yaml),
                   3 * short_run_error_m, 5 * short_run_error_m);
    expect_between(measure_navigation_error_m("compass", 3000, ""), 0, 20);
    expect_between(measure_navigation_error_m("compass", 12000, ""), 0, 20);
    expect_between(measure_navigation_error_m("compass", 12000, "channel: {loss: 0.5},"), 0, 30);

    // Version 1 drops `fix_every_s` for a modem that cannot range, where version 2 rejects it.
    expect_between(
        measure_navigation_error_m("compass", 3000, "version: 1, channel: {ranging_sd_m: -1},"),
        0.9 * short_run_error_m, 1.1 * short_run_error_m);
}

Test(range_aided_navigation, ranges_remove_most_dvl_drift) {
    expect_between(measure_navigation_error_m("dvl", 6000, ""), 0,
                   measure_navigation_error_m("dvl", 6000, "channel: {loss: 1},") / 4);
}
