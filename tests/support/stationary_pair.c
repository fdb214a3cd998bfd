#include "tests/support/stationary_pair.h"

simulation_fixture_t *open_stationary_pair(double range_m, double bearing_deg,
                                           const char *follower_yaml, const char *extra_yaml) {
    vec_t leader_position = vec_scale(vec_from_heading(radians(bearing_deg)), range_m);
    return fixture_open(
        "{goal: {collision_m: 0.5}, follow: {policy: pid}, vehicles: ["
        "{id: f, model: usimmarine, behaviour: follow, sonar: {sees_vehicles: false, "
        "false_alarm_probability: 0}, %s}, "
        "{id: l, model: buoy, start: {north_m: %.9f, east_m: %.9f}}], %s}",
        follower_yaml, leader_position.north, leader_position.east, extra_yaml);
}

observation_log_t *run_and_log_observations(simulation_fixture_t *fixture) {
    observation_log_t *observations = test_controller_log_observations(fixture);
    fixture_run_to_end(fixture);
    return observations;
}

void expect_uniform(const double *errors, size_t count, double bound) {
    double max_error = 0;
    size_t inner_count = 0, positive_count = 0;
    for (size_t i = 0; i < count; i++) {
        max_error = max_abs_error(max_error, errors[i]);
        inner_count += fabs(errors[i]) < bound / 2;
        positive_count += errors[i] > 0;
    }
    expect_between(max_error, 0.98 * bound, bound + 1e-6);
    expect_proportion(inner_count, count, 0.5);
    expect_proportion(positive_count, count, 0.5);
}
