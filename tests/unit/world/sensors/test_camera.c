// Tests the cameras' fields of view, frame rates and errors.
#include "tests/support/stationary_pair.h"

static size_t count_sightings(double range_m, double bearing_deg, const char *cameras_yaml) {
    return run_and_log_observations(open_stationary_pair(range_m, bearing_deg,
                                                         FORMAT("cameras: [%s]", cameras_yaml),
                                                         "duration_s: 10"))
        ->contacts.count;
}

Test(camera, detects_within_its_range_and_field_of_view_at_its_rate) {
    cr_expect_eq(count_sightings(4.9, -59, "{}"), 10);
    cr_expect_eq(count_sightings(5.1, 0, "{}") + count_sightings(3, -61, "{}") +
                     count_sightings(3, 0, ""),
                 0);
    cr_expect_eq(count_sightings(3, -119, "{mount_deg: -60}"), 10);
    cr_expect_eq(count_sightings(3, -30, "{}, {mount_deg: -60}, {mount_deg: 90}"), 20);
    cr_expect_eq(count_sightings(14, 0, "{kind: laser}, {}"), 20);
    cr_expect_eq(count_sightings(19, 14, "{kind: echo_sounder}"), 20);
    cr_expect_eq(count_sightings(19, 16, "{kind: echo_sounder}"), 0);
}

Test(camera, errors_are_uniform_within_1_m_and_5_degrees) {
    observation_log_t *observations =
        run_and_log_observations(open_stationary_pair(3, -40, "cameras: [{}]", "duration_s: 2000"));
    EXPECT_UNIFORM_FIELD(observations->contacts, range_m, 3, 1);
    EXPECT_UNIFORM_FIELD(observations->contacts, bearing_deg, -40, 5);
}
