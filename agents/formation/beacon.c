#include "agents/formation/beacon.h"

#include "agents/message_classes.h"
#include "proto/acoustic/bitstream.h"

#define TIMESTAMP_RESOLUTION_S 0.01
#define TIMESTAMP_WRAP_S (65536 * TIMESTAMP_RESOLUTION_S)

static void serialise_beacon(bitstream_t *bits, beacon_t *beacon) {
    motion_state_t *motion = &beacon->motion;
    bitstream_code_quantised(bits, &beacon->time_s, 0, TIMESTAMP_RESOLUTION_S, 16);
    bitstream_code_quantised(bits, &motion->position.north, -2 * MAX_DISTANCE_M, 0.01, 32);
    bitstream_code_quantised(bits, &motion->position.east, -2 * MAX_DISTANCE_M, 0.01, 32);
    bitstream_code_angle(bits, &motion->heading_rad, 12);
    bitstream_code_quantised(bits, &motion->speed_mps, 0, 0.01, 10);
    bitstream_code_quantised(bits, &motion->rudder, -1, 0.01, 8);
    bitstream_code_angle(bits, &motion->course_rad, 12);
    bitstream_code_quantised(bits, &motion->speed_setpoint_mps, 0, 0.01, 10);
    bitstream_code_quantised(bits, &beacon->current.north, -2.56, 0.005, 10);
    bitstream_code_quantised(bits, &beacon->current.east, -2.56, 0.005, 10);
}

void beacon_encode(beacon_t beacon, uint8_t bytes[BEACON_BYTES]) {
    bitstream_t bits = bitstream_make_writer(bytes, BEACON_BYTES);
    beacon.time_s -= TIMESTAMP_WRAP_S * floor(beacon.time_s / TIMESTAMP_WRAP_S);
    serialise_beacon(&bits, &beacon);
    assert(!bits.has_error);
}

bool beacon_decode(beacon_t *beacon, const datagram_t *datagram, double now_s) {
    if (datagram->kind != DATAGRAM_KIND_BEACON || datagram->payload_size != BEACON_BYTES)
        return false;
    bitstream_t bits = bitstream_make_reader(datagram->payload, datagram->payload_size);
    *beacon = (beacon_t){0};
    serialise_beacon(&bits, beacon);
    beacon->time_s += TIMESTAMP_WRAP_S *
                      floor((now_s + TIMESTAMP_RESOLUTION_S - beacon->time_s) / TIMESTAMP_WRAP_S);
    beacon->time_s = min_double(beacon->time_s, now_s);
    return true;
}

void beacon_broadcast_in_slot(const beacon_t *beacon, network_t *network,
                              const briefing_t *briefing) {
    if (!network_poll_transmit_slot(network))
        return;
    uint8_t bytes[BEACON_BYTES] = {0};
    beacon_encode(*beacon, bytes);
    network_send(network, MESSAGE_CLASS(BEACON), network_get_broadcast_address(briefing), 1,
                 (bytes_t){sizeof bytes, bytes});
}
