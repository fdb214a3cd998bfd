// Tests the coverage metric of a survey.
#include "tests/support/simulation_fixture.h"

#define GET_COVERAGE(result) GET_METRIC(result, "coverage")

#define SQUARE_POLYGON                                                                             \
    "polygon: [{north_m: 0, east_m: 0}, {north_m: 600, east_m: 0}, "                               \
    "{north_m: 600, east_m: 600}, {north_m: 0, east_m: 600}]"

static void steer_north(simulation_fixture_t *fixture, const observation_t *observation,
                        command_builder_t *builder) {
    (void)fixture;
    (void)observation;
    command_set_heading(builder, 0);
    command_set_speed(builder, 1.5);
    command_set_sonar(builder, true);
}

static run_result_t run_single_pass(const char *extra_yaml) {
    simulation_fixture_t *fixture = fixture_open(
        "{duration_s: 600, survey: {%s, swath_m: 90}, vehicles: [{model: usimmarine, start: "
        "{north_m: -50, east_m: 123, speed_mps: 1.5}}], %s}",
        SQUARE_POLYGON, extra_yaml);
    fixture->controller = steer_north;
    return fixture_run_to_end(fixture);
}

Test(coverage, one_pass_covers_its_swath) {
    run_result_t result = run_single_pass("");
    expect_near(GET_COVERAGE(result), 90.0 / 600, 0.001);
    expect_near(GET_METRIC(result, "area_covered_km2"), 0.09 * 0.6, 0.0004);
    cr_expect_eq(result.score.outcome, OUTCOME_TIMEOUT);
}

// The last ping before the fault is at 100 s, and the first after it at 205 s.
Test(coverage, failed_sonar_covers_nothing) {
    run_result_t result =
        run_single_pass("faults: [{kind: sensor, sensor: sonar, at_s: 101, for_s: 100}]");
    expect_near(GET_COVERAGE(result), 90 * (600 - 105 * 1.5) / (600 * 600), 0.001);
}

Test(coverage, obstacles_are_excluded_from_the_area) {
    run_result_t result =
        run_single_pass("obstacles: {list: [{north_m: 300, east_m: 400, radius_m: 150}]}");
    expect_near(GET_COVERAGE(result), 90 * 600 / (600 * 600 - PI * 150 * 150), 0.001);
}
