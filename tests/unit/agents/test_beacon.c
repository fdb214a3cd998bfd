// Tests the encoding of the leader's beacon.
#include "agents/formation/beacon.h"
#include "tests/support/expect.h"

Test(beacon, round_trips_across_timestamp_wraparound) {
    beacon_t sent = {655.3, {{-9e6, 1234.567}, 3, 1.234, -0.5, -7, 2}, {0.3, -1}}, decoded;
    datagram_t datagram = {.kind = DATAGRAM_KIND_BEACON, .payload_size = BEACON_BYTES};
    beacon_encode(sent, datagram.payload);
    cr_assert(beacon_decode(&decoded, &datagram, 655.5));
    expect_near(decoded.time_s, 655.3, 0.005);
    expect_near(vec_distance(decoded.motion.position, sent.motion.position), 0, 0.008);
    expect_near(wrap_rad(decoded.motion.course_rad + 7), 0, 0.001);
    expect_near(decoded.motion.rudder, -0.5, 0.005);
    expect_near(vec_distance(decoded.current, sent.current), 0, 0.004);
    datagram.payload_size--;
    cr_expect_not(beacon_decode(&decoded, &datagram, 655.5));
}
