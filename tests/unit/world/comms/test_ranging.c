// Tests the range that a modem measures from a packet.
#include "tests/support/stationary_pair.h"

Test(ranging, range_error_is_uniform_within_its_maximum) {
    simulation_fixture_t *fixture = open_stationary_pair(
        3, 0, "", "duration_s: 2000, channel: {ranging_sd_m: 0, ranging_max_m: 0.5}");
    test_traffic_t *traffic = test_controller_send_traffic(
        fixture, (test_traffic_t){.sender_count = 1, .packet_bytes = 8, .period_s = 1});
    fixture_run_to_end(fixture);
    EXPECT_UNIFORM_FIELD(traffic->receptions, range_m, 3, 0.5);
}
