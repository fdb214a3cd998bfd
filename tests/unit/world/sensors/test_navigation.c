// Tests the navigation sensor's errors.
#include "tests/support/stationary_pair.h"

Test(navigation, cheap_grade_errors_are_uniform_around_the_biases) {
    observation_log_t *observations = run_and_log_observations(open_stationary_pair(
        3, 0, "navigation: {grade: cheap, heading_bias_deg: 4, speed_bias_mps: 0.1}",
        "duration_s: 200"));
    EXPECT_UNIFORM_FIELD(observations->fixes, heading_deg, 4, 15);
    EXPECT_UNIFORM_FIELD(observations->fixes, speed_mps, 0.1, 0.3);
}

Test(navigation, dead_reckoning_ignores_the_current) {
    const char *current_yaml = "duration_s: 100, ocean: {current: {east_mps: 0.3}}";
    observation_log_t *cheap = run_and_log_observations(
        open_stationary_pair(3, 0, "navigation: {grade: cheap}", current_yaml));
    observation_log_t *accurate = run_and_log_observations(
        open_stationary_pair(3, 0, "navigation: {grade: accurate}", current_yaml));
    expect_near(cheap->fixes.items[cheap->fixes.count - 1].east_m, 0, 0.5);
    expect_near(accurate->fixes.items[accurate->fixes.count - 1].east_m, 30, 0.3);
}
