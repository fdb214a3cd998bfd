// Tests on-board messaging: medium access, acknowledgement, retry, relaying and fragmentation.
#include "proto/acoustic/datagram.h"
#include "tests/support/simulation_fixture.h"

#include <string.h>

// Runs a line of buoys n0, n1, ..., of which the first follows `script_yaml`.
static simulation_fixture_t *run_chain(int vehicle_count, double spacing_m, const char *script_yaml,
                                       const char *extra_yaml) {
    const char *vehicles_yaml = FORMAT("{id: n0, model: buoy, script: [%s]}", script_yaml);
    for (int i = 1; i < vehicle_count; i++)
        vehicles_yaml = FORMAT("%s, {id: n%d, model: buoy, start: {north_m: %g}}", vehicles_yaml, i,
                               i * spacing_m);
    simulation_fixture_t *fixture = fixture_open(
        "{duration_s: 3000, step_s: 0.5, vehicles: [%s], %s}", vehicles_yaml, extra_yaml);
    fixture_run_to_end(fixture);
    return fixture;
}

static size_t count_packets_from(const simulation_fixture_t *fixture, uint32_t sender) {
    size_t passage_count = 0;
    for (size_t i = 0; i < fixture->passages.count; i++)
        passage_count += fixture->passages.items[i].sender == sender;
    return passage_count / (fixture->state->vehicle_count - 1);
}

// Opens a fleet in which every vehicle always has a report queued that is longer than a slot.
static simulation_fixture_t *open_saturated_network(int vehicle_count, double spacing_m,
                                                    const char *extra_yaml) {
    return fixture_open(
        "{duration_s: 1200, patrol: {report_every_s: 0.5, report_bytes: 240, decide_every_s: 0.5}, "
        "vehicles: [{count: %d, model: buoy, behaviour: patrol, spacing_m: %g}], %s}",
        vehicle_count, spacing_m, extra_yaml);
}

Test(network, tdma_respects_order_slot_and_guard) {
    static const uint32_t slot_owners[] = {2, 0, 2, 1};
    simulation_fixture_t *fixture =
        open_saturated_network(4, 300,
                               "channel: {model: disc}, mac: {order: [auv-3, auv-1, auv-3, auv-2], "
                               "slot_s: 2.25, guard_s: 0.5}");
    cr_expect_eq(GET_METRIC(fixture_run_to_end(fixture), "packet_delivery"), 1);
    double max_end_offset_s = 0;
    size_t wrong_slot_count = 0;
    for (size_t i = 0; i < fixture->passages.count; i++) {
        const Shoal__Passage *passage = &fixture->passages.items[i];
        int64_t slot = time_to_tick_floor(passage->sent_s, 2.25);
        wrong_slot_count += slot_owners[slot % 4] != passage->sender;
        max_end_offset_s = max_double(
            max_end_offset_s, passage->sent_s + 0.008 * passage->size_bytes - 2.25 * (double)slot);
    }
    cr_expect_eq(wrong_slot_count, 0);
    expect_between(max_end_offset_s, 1.5, 1.75 + 1e-9);
    cr_expect_eq(count_packets_from(fixture, 3), 0);
}

Test(network, default_slots_never_collide_within_the_rated_range) {
    static const struct {
        const char *modem;
        double spacing_m;
    } cases[] = {{"generic", 1400}, {"nm3", 1400}, {"micromodem", 1400}, {"s2c", 2400},
                 {"seatrac", 700},  {"m64", 140},  {"m16", 700}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        run_result_t result = fixture_run_to_end(open_saturated_network(
            4, cases[i].spacing_m, FORMAT("channel: {model: disc, modem: %s}", cases[i].modem)));
        cr_expect_gt(result.packet_counts.sent_count, 200, "%s", cases[i].modem);
        cr_expect_eq(GET_METRIC(result, "packet_delivery"), 1, "%s", cases[i].modem);
    }
}

// The packets of one slot are sent back to back, each over a shorter range than the previous one.
Test(network, consecutive_packets_do_not_collide_on_a_closing_range) {
    static const char *const models[] = {"disc", "physical"};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        simulation_fixture_t *fixture = fixture_open(
            "{duration_s: 100, channel: {model: %s, modem: m64, range_m: 2000}, vehicles: [{id: a, "
            "model: interceptor, script: [{speed_mps: 6, message_bytes: 200}]}, {id: b, model: "
            "buoy, start: {north_m: 900}}]}",
            models[i]);
        run_result_t result = fixture_run_to_end(fixture);
        cr_expect_gt(result.packet_counts.sent_count, 25);
        cr_expect_eq(result.packet_counts.fate_counts[FATE(COLLISION)], 0);
        cr_expect_eq(fixture_count_events(fixture, "message", "b"), 1);
    }
}

Test(network, saturated_aloha_offers_a_load_near_one_quarter) {
    simulation_fixture_t *fixture =
        open_saturated_network(16, 100, "channel: {model: disc}, mac: {kind: aloha}");
    run_result_t result = fixture_run_to_end(fixture);
    double airtime_s = 0;
    for (size_t i = 0; i < fixture->passages.count; i++)
        airtime_s += 0.008 * fixture->passages.items[i].size_bytes / 15;
    double load = airtime_s / 1200;
    expect_between(load, 0.15, 0.27);
    expect_near(GET_METRIC(result, "packet_delivery"), exp(-2 * load * 15 / 16), 0.08);
}

Test(network, addressed_message_is_delivered_once_and_acknowledged) {
    simulation_fixture_t *fixture =
        run_chain(2, 500, "{message_bytes: 30, to: n1}", "channel: {model: disc}");
    cr_expect_eq(fixture_count_events(fixture, "message", "n1"), 1);
    cr_expect_eq(fixture_count_events(fixture, "message_acknowledged", "n0"), 1);
    cr_expect_eq(fixture->passages.count, 2);
}

Test(network, unacknowledged_message_is_retried_then_fails) {
    for (int retries = 0; retries <= 7; retries += 7) {
        simulation_fixture_t *fixture =
            run_chain(2, 5000, "{message_bytes: 30, to: n1}",
                      FORMAT("channel: {model: disc}, mac: {retries: %d}", retries));
        cr_expect_eq(count_packets_from(fixture, 0), (size_t)retries + 1);
        cr_expect_eq(fixture_count_events(fixture, "message_failed", "n0"), 1);
    }
}

Test(network, retries_deliver_over_a_lossy_link_without_duplicates) {
    static const char *const mac_kinds[] = {"tdma", "aloha"};
    const char *script_yaml = "";
    for (int i = 0; i < 100; i++)
        script_yaml = FORMAT("%s{at_s: %d, message_bytes: 30, to: n1},", script_yaml, 25 * i);
    for (size_t i = 0; i < COUNT_OF(mac_kinds); i++) {
        simulation_fixture_t *fixture =
            run_chain(2, 500, script_yaml,
                      FORMAT("channel: {model: disc, loss: 0.3}, mac: {kind: %s}", mac_kinds[i]));
        size_t acknowledged_count = fixture_count_events(fixture, "message_acknowledged", "n0");
        expect_between(fixture_count_events(fixture, "message", "n1"), 98, 100);
        expect_between(acknowledged_count, 92, 100);
        cr_expect_eq(acknowledged_count + fixture_count_events(fixture, "message_failed", "n0"),
                     100);
    }
}

Test(network, broadcast_is_relayed_once_per_node_up_to_the_hop_limit) {
    for (int hops = 1; hops <= 5; hops++) {
        simulation_fixture_t *fixture =
            run_chain(7, 1500, "{message_bytes: 30}",
                      FORMAT("channel: {model: disc}, mac: {hops: %d}", hops));
        for (int i = 0; i < 7; i++) {
            cr_expect_eq(fixture_count_events(fixture, "message", FORMAT("n%d", i)),
                         i > 0 && i <= hops);
            cr_expect_eq(count_packets_from(fixture, (uint32_t)i), i < hops);
        }
    }
}

Test(network, two_received_duplicates_suppress_a_relay) {
    simulation_fixture_t *fixture =
        run_chain(8, 100, "{message_bytes: 30}", "channel: {model: disc}");
    cr_expect_eq(fixture_count_events(fixture, "message", NULL), 7);
    for (uint32_t i = 0; i < 8; i++)
        cr_expect_eq(count_packets_from(fixture, i), i < 3);
}

Test(network, acknowledgement_returns_over_the_longest_default_path) {
    simulation_fixture_t *fixture =
        run_chain(9, 1500, "{message_bytes: 30, to: n8}", "channel: {model: disc}");
    cr_expect_eq(fixture_count_events(fixture, "message", NULL), 1);
    cr_expect_eq(fixture_count_events(fixture, "message", "n8"), 1);
    cr_expect_eq(fixture_count_events(fixture, "message_acknowledged", "n0"), 1);
    cr_expect_eq(fixture_count_events(fixture, "message_failed", NULL), 0);
}

Test(network, largest_message_is_relayed_in_fragments_on_every_modem) {
    static const struct {
        const char *modem;
        uint32_t max_bytes;
    } cases[] = {{"nm3", 64}, {"micromodem", 32}, {"seatrac", 30}, {"m64", 8}, {"m16", 2}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        simulation_fixture_t *fixture =
            run_chain(3, 150, "{message_bytes: 240, to: n2}",
                      FORMAT("channel: {model: disc, modem: %s, range_m: 200}", cases[i].modem));
        cr_expect_eq(fixture_count_events(fixture, "message", "n2"), 1, "%s", cases[i].modem);
        uint32_t max_packet_bytes = 0;
        for (size_t j = 0; j < fixture->passages.count; j++)
            max_packet_bytes =
                (uint32_t)max_double(max_packet_bytes, fixture->passages.items[j].size_bytes);
        cr_expect_eq(max_packet_bytes, cases[i].max_bytes);
    }
}

Test(network, rejects_scripted_messages_without_a_slot) {
    cr_expect_str_eq(
        fixture_get_load_error(
            "mac: {order: [b]}\nvehicles: [{id: a, script: [{message_bytes: 9}]}, {id: b}]"),
        "test.yaml:1: mac.order: expected a slot for a, whose script sends messages");
}
