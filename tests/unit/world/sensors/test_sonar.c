// Tests the statistics of the sonar's contacts over many pings.
#include "tests/support/test_controller.h"

enum { PING_COUNT = 20000 };

// Runs a buoy that faces north and pings at every tick, with a stationary target at `range_m` and
// `bearing_deg`.
static observation_log_t *run_sonar_pings(double range_m, double bearing_deg, int ping_count,
                                          const char *sonar_yaml, const char *extra_yaml) {
    vec_t position = vec_scale(vec_from_heading(radians(bearing_deg)), range_m);
    simulation_fixture_t *fixture =
        fixture_open("{step_s: 5, duration_s: %d, target: {speed_kn: 0, north_m: %.6f, "
                     "east_m: %.6f}, vehicles: [{model: buoy, sonar: {%s}}], %s}",
                     5 * (ping_count + 1), position.north, position.east, sonar_yaml, extra_yaml);
    observation_log_t *observations = test_controller_log_observations(fixture);
    fixture_run_to_end(fixture);
    cr_assert_eq(observations->ping_count, (size_t)ping_count);
    return observations;
}

static bool is_target_detected(double range_m, double bearing_deg, const char *extra_yaml) {
    observation_log_t *observations =
        run_sonar_pings(range_m, bearing_deg, 1,
                        "detection_probability: 1, false_alarm_probability: 0", extra_yaml);
    return observations->contacts.count && observations->contacts.items->kind == BODY(TARGET);
}

Test(sonar, detection_rate_and_noise_match_the_settings) {
    static const double cases[][2] = {{1000, 20}, {50, 2}}; // range, deviation
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        observation_log_t *observations =
            run_sonar_pings(cases[i][0], 0, PING_COUNT, "false_alarm_probability: 0", "");
        expect_proportion(observations->contacts.count, PING_COUNT, 0.8);
        statistics_t longitudinal = {0}, lateral = {0};
        for (size_t j = 0; j < observations->contacts.count; j++) {
            const contact_t *contact = &observations->contacts.items[j];
            statistics_add(&longitudinal, contact->range_m * cos(radians(contact->bearing_deg)));
            statistics_add(&lateral, contact->range_m * sin(radians(contact->bearing_deg)));
        }
        expect_normal(longitudinal, cases[i][0], cases[i][1]);
        expect_normal(lateral, 0, cases[i][1]);
    }
}

Test(sonar, false_alarms_match_their_rate_and_are_uniform_in_the_sector) {
    expect_proportion(run_sonar_pings(9000, 0, PING_COUNT, "", "")->contacts.count, PING_COUNT,
                      0.01);
    observation_log_t *observations =
        run_sonar_pings(9000, 0, PING_COUNT, "false_alarm_probability: 1", "");
    size_t outside_count = 0, inner_count = 0, starboard_count = 0;
    for (size_t i = 0; i < observations->contacts.count; i++) {
        const contact_t *contact = &observations->contacts.items[i];
        outside_count += contact->range_m > 1320 || fabs(contact->bearing_deg) > 60 ||
                         contact->kind != BODY(TARGET);
        inner_count += contact->range_m < 660;
        starboard_count += contact->bearing_deg > 30;
    }
    cr_expect_eq(outside_count, 0);
    expect_proportion(inner_count, PING_COUNT, 0.25);
    expect_proportion(starboard_count, PING_COUNT, 0.25);
}

Test(sonar, sector_is_1320_m_by_120_degrees) {
    cr_expect(is_target_detected(1319, 0, "") && is_target_detected(1319, 59.9, "") &&
              is_target_detected(10, -59.9, ""));
    cr_expect_not(is_target_detected(1321, 0, "") || is_target_detected(500, 60.1, "") ||
                  is_target_detected(500, -60.1, "") || is_target_detected(500, 180, ""));
}

Test(sonar, obstacle_occludes_the_target) {
    const char *obstacle_yaml = "obstacles: {list: [{north_m: 500, radius_m: 20}]}";
    cr_expect_not(is_target_detected(1000, 0, obstacle_yaml));
    cr_expect(is_target_detected(1000, 10, obstacle_yaml) &&
              is_target_detected(400, 0, obstacle_yaml));
}

// The source is 2000 m astern and its reach_m is 7746, which makes the noise 16 times the ambient.
Test(sonar, noise_shortens_the_range_by_its_fourth_root) {
    const char *noise_source_yaml =
        "search_area: {south_m: -2001, north_m: -1999, west_m: -1, east_m: 1}, "
        "noise_sources: {count: 1, speed_kn: 0, reach_m: 7746}";
    cr_expect(is_target_detected(655, 0, noise_source_yaml));
    cr_expect_not(is_target_detected(665, 0, noise_source_yaml));
}

Test(sonar, detects_nothing_until_turned_on) {
    simulation_fixture_t *fixture =
        fixture_open("{duration_s: 100, target: {speed_kn: 0, north_m: 300, east_m: 0}}");
    cr_expect(isnan(GET_METRIC(fixture_run_to_end(fixture), "time_to_detect_s")));
    fixture_reset(fixture, 1);
    observation_log_t *observations = test_controller_log_observations(fixture);
    double detected_s = GET_METRIC(fixture_run_to_end(fixture), "time_to_detect_s");
    cr_assert(observations->contacts.count);
    cr_expect_eq(detected_s, observations->contacts.items->time_s);
}
