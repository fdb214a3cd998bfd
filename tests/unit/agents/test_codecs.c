// Tests that acoustic messages survive encoding and decoding.
#include "agents/planning/mission/mission_codec.h"
#include "core/rng.h"
#include "proto/acoustic/datagram.h"
#include "proto/acoustic/fragmentation.h"
#include "tests/support/simulation_fixture.h"

#include <string.h>

Test(codecs, fields_are_packed_most_significant_bit_first) {
    uint8_t bytes[6];
    uint32_t values[] = {5, 0xdeadbeef, 1}, actual;
    const int widths[] = {3, 32, 6};
    bitstream_t writer = bitstream_make_writer(bytes, sizeof bytes),
                reader = bitstream_make_reader(bytes, sizeof bytes);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        bitstream_code_unsigned(&writer, &values[i], widths[i]);
        bitstream_code_unsigned(&reader, &actual, widths[i]);
        cr_expect_eq(actual, values[i]);
    }
    cr_expect_arr_eq(bytes, "\xbb\xd5\xb7\xdd\xe0\x80", sizeof bytes);
    cr_expect_not(reader.has_error);
    bitstream_code_unsigned(&reader, &actual, 8);
    cr_expect(reader.has_error && actual == 0);
}

Test(codecs, angle_quantisation_wraps_around) {
    for (int step = -700; step < 700; step++) {
        double angle_rad = 0.01 * step;
        uint8_t byte;
        bitstream_t bits = bitstream_make_writer(&byte, 1);
        double coded_rad = angle_rad;
        bitstream_code_angle(&bits, &coded_rad, 8);
        expect_near(wrap_rad(coded_rad - angle_rad), 0, PI / 256 + 1e-12);
    }
}

Test(codecs, datagram_round_trips_at_any_fleet_size_and_rejects_truncation) {
    static const uint32_t fleet_sizes[] = {1, 2, 3, 64, 100000};
    for (size_t i = 0; i < COUNT_OF(fleet_sizes); i++) {
        datagram_t sent = {DATAGRAM_KIND_DATA,
                           fleet_sizes[i] - 1,
                           fleet_sizes[i],
                           4095,
                           7,
                           15,
                           DATAGRAM_MAX_PAYLOAD,
                           {0}},
                   decoded;
        memset(sent.payload, 0xa5, sizeof sent.payload);
        uint8_t bytes[DATAGRAM_MAX_BYTES];
        bytes_t encoded = {datagram_encode(&sent, fleet_sizes[i], bytes), bytes};
        for (size_t size = 0; size < encoded.len; size++)
            if (datagram_decode(&decoded, fleet_sizes[i], &(bytes_t){size, bytes}))
                cr_assert_fail("a datagram truncated to %zu bytes was accepted", size);
        cr_assert(datagram_decode(&decoded, fleet_sizes[i], &encoded));
        cr_expect_eq(encoded.len, 0);
        cr_expect_arr_eq(&decoded, &sent, sizeof sent);
    }
}

// Fragments 200 bytes into packets of 8, dropping the one at `lost_index` and corrupting the one at
// `corrupted_index` (-1 for none). Returns the size of the reassembled message.
static size_t fragment_and_reassemble(fragment_buffer_t *reassembler, int lost_index,
                                      int corrupted_index) {
    uint8_t message[200], packet[8];
    for (size_t i = 0; i < sizeof message; i++)
        message[i] = (uint8_t)(7 * i);
    fragment_buffer_t fragmenter = {0};
    fragment_buffer_load(&fragmenter, message, sizeof message);
    bytes_t reassembled = {0};
    for (int fragment_index = 0; fragmenter.offset < fragmenter.size; fragment_index++) {
        bytes_t fragment = {fragment_buffer_write_packet(&fragmenter, packet, sizeof packet),
                            packet};
        packet[2] ^= fragment_index == corrupted_index;
        if (fragment_index != lost_index)
            reassembled = fragment_buffer_add_packet(reassembler, fragment);
    }
    if (reassembled.len)
        cr_expect_arr_eq(reassembled.data, message, sizeof message);
    return reassembled.len;
}

Test(codecs, lost_or_corrupt_fragment_drops_only_its_message) {
    fragment_buffer_t reassembler = {0};
    for (int fragment_index = 0; fragment_index < 29; fragment_index++) {
        cr_expect_eq(fragment_and_reassemble(&reassembler, fragment_index, -1), 0);
        cr_expect_eq(fragment_and_reassemble(&reassembler, -1, -1), 200);
        cr_expect_eq(fragment_and_reassemble(&reassembler, -1, fragment_index), 0);
    }
}

static const mission_t *build_mission(int vehicle_count) {
    return fixture_build_mission(
        fixture_open_builtin("mission", FORMAT("vehicles.0.count=%d", vehicle_count)));
}

// The longest of each message, with a datagram's header, fits one packet of 64 bytes.
enum { PAYLOAD_CAPACITY = 64 - 1 - 6 };

Test(codecs, route_order_round_trips) {
    route_order_t route = {{3, 4095},
                           .is_searching = true,
                           .start_s = 29000,
                           .start = {{41234.5, 38.2}, -2.5},
                           .leg_count = ROUTE_MAX_LEGS,
                           .has_custom_formation = true,
                           .follower_offsets = {{1532, -1286}, {1532, 1286}, {3064, 0}}},
                  decoded = {0};
    for (int i = 0; i < ROUTE_MAX_LEGS; i++) {
        route.legs[i].turn_rad = 2.9 * (i - 2);
        route.legs[i].straight_m = 17000.3 * i;
    }
    const route_order_t original = route;
    const mission_t *mission = build_mission(4);
    uint8_t bytes[PAYLOAD_CAPACITY];
    bitstream_t writer = bitstream_make_writer(bytes, sizeof bytes),
                reader = bitstream_make_reader(bytes, sizeof bytes);
    cr_assert(mission_code_route_order(&writer, mission, &route) &&
              mission_code_route_order(&reader, mission, &decoded));
    cr_expect(decoded.header.issuer_rank == 3 && decoded.header.serial == 4095 &&
              decoded.is_searching && !decoded.is_forming);
    cr_expect_eq(decoded.start_s, original.start_s);
    cr_expect_arr_eq(&decoded.start, &route.start, sizeof route.start);
    cr_expect_arr_eq(decoded.legs, route.legs, sizeof route.legs);
    expect_near(vec_distance(decoded.start.position, original.start.position), 0, 0.3);
    expect_near(decoded.start.heading_rad, original.start.heading_rad, 1e-4);
    for (int i = 0; i < ROUTE_MAX_LEGS; i++) {
        expect_near(decoded.legs[i].turn_rad, original.legs[i].turn_rad, 1e-4);
        expect_near(decoded.legs[i].straight_m, original.legs[i].straight_m, 0.2);
    }
    for (int i = 0; i < 3; i++)
        expect_near(vec_distance(decoded.follower_offsets[i], original.follower_offsets[i]), 0, 3);
    reader = bitstream_make_reader(bytes, bitstream_get_byte_count(&writer) - 1);
    cr_expect_not(mission_code_route_order(&reader, mission, &decoded));
}

Test(codecs, task_order_round_trips_across_timestamp_wraparound) {
    task_order_t task = {{63, 17},
                         STAGE(CAPTURE),
                         MISSION_MAX_TEAM_SIZE,
                         .target = {.time_s = 32760,
                                    .position = {45000, 39000},
                                    .velocity = {-5.14, 3.09}}},
                 decoded = {0};
    for (uint32_t i = 0; i < MISSION_MAX_TEAM_SIZE; i++) {
        task.team[i].rank = 63 - 11 * i;
        task.team[i].bearing_rad = i;
    }
    const mission_t *mission = build_mission(64);
    uint8_t bytes[PAYLOAD_CAPACITY];
    bitstream_t writer = bitstream_make_writer(bytes, sizeof bytes),
                reader = bitstream_make_reader(bytes, sizeof bytes);
    cr_assert(mission_code_task_order(&writer, mission, &task, 32761) &&
              mission_code_task_order(&reader, mission, &decoded, 32900));
    cr_expect(decoded.header.issuer_rank == 63 && decoded.stage == STAGE(CAPTURE) &&
              decoded.member_count == MISSION_MAX_TEAM_SIZE);
    for (uint32_t i = 0; i < MISSION_MAX_TEAM_SIZE; i++) {
        cr_expect_eq(decoded.team[i].rank, 63 - 11 * i);
        expect_near(wrap_rad(decoded.team[i].bearing_rad - i), 0, PI / 256);
    }
    cr_expect_eq(decoded.target.time_s, 32760);
    expect_near(vec_distance(decoded.target.position, (vec_t){45000, 39000}), 0, 0.3);
    expect_near(vec_distance(decoded.target.velocity, (vec_t){-5.14, 3.09}), 0, 0.08);
}

Test(codecs, report_round_trips_with_its_fixes) {
    vehicle_report_t report = {.rank = 2,
                               .time_s = 9001.3,
                               .pose = {{40000, 41000}, 1},
                               .speed_mps = 6.1,
                               .sonar_on = true,
                               .route_ack = 63,
                               .task_ack = 9,
                               .fix_count = 2,
                               .fixes = {{1800, {40500, 41300}, 12}, {1770, {40400, 41250}, 26}}},
                     decoded = {0};
    const vehicle_report_t original = report;
    const mission_t *mission = build_mission(3);
    uint8_t bytes[PAYLOAD_CAPACITY];
    bitstream_t writer = bitstream_make_writer(bytes, sizeof bytes),
                reader = bitstream_make_reader(bytes, sizeof bytes);
    cr_assert(mission_code_report(&writer, mission, &report, 9001.3) &&
              mission_code_report(&reader, mission, &decoded, 9040));
    cr_expect(decoded.rank == 2 && decoded.sonar_on && !decoded.is_confirmed &&
              decoded.route_ack == 63 && decoded.task_ack == 9 && decoded.fix_count == 2);
    expect_near(decoded.time_s, original.time_s, 0.5);
    expect_near(vec_distance(decoded.pose.position, original.pose.position), 0, 0.3);
    expect_near(decoded.pose.heading_rad, 1, PI / 256);
    expect_near(decoded.speed_mps, 6.1, 0.06);
    for (int i = 0; i < 2; i++) {
        cr_expect_eq(decoded.fixes[i].ping_index, original.fixes[i].ping_index);
        expect_near(vec_distance(decoded.fixes[i].position, original.fixes[i].position), 0, 0.3);
        expect_near(decoded.fixes[i].sd_m, original.fixes[i].sd_m, 1);
    }
}

Test(codecs, random_bytes_never_decode_to_an_invalid_rank) {
    const mission_t *mission = build_mission(5);
    rng_t rng = rng_create_stream(1, "bytes", "");
    size_t accepted_count = 0, invalid_rank_count = 0;
    for (int round = 0; round < 20000; round++) {
        uint8_t bytes[PAYLOAD_CAPACITY];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)rng_uniform_range(&rng, 0, 256);
        task_order_t task;
        bitstream_t bits = bitstream_make_reader(bytes, (size_t)round % sizeof bytes);
        if (!mission_code_task_order(&bits, mission, &task, 100))
            continue;
        accepted_count++;
        invalid_rank_count += task.header.issuer_rank >= 5;
        for (uint32_t i = 0; i < task.member_count; i++)
            invalid_rank_count += task.team[i].rank >= 5;
    }
    cr_expect_gt(accepted_count, 100);
    cr_expect_eq(invalid_rank_count, 0);
}

Test(codecs, serials_are_ordered_across_wraparound) {
    cr_expect(order_is_newer(2, 1) && order_is_newer(0, 4095));
    cr_expect_not(order_is_newer(1, 1) || order_is_newer(1, 2) || order_is_newer(4095, 0));
}
