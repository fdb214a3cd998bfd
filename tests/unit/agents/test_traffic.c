// Compares generated traffic, and its delivery metrics, with queueing theory.
#include "tests/support/simulation_fixture.h"

#include <stdlib.h>
#include <string.h>

// With up to 15 vehicles, a payload of 26 bytes makes a packet of 32, with this airtime.
#define PACKET_AIRTIME_S 0.256

// Opens a scenario of buoys 0.1 m apart, so that travel times are negligible.
static simulation_fixture_t *open_colocated_buoys(int vehicle_count, const char *extra_yaml) {
    return fixture_open(
        "{vehicles: [{count: %d, model: buoy, spacing_m: 0.1}], goal: {collision_m: 0}, %s}",
        vehicle_count, extra_yaml);
}

static statistics_t collect_latencies(const simulation_fixture_t *fixture) {
    statistics_t statistics = {0};
    for (const logged_event_t *event = fixture->events.items;
         event < fixture->events.items + fixture->events.count; event++)
        if (strcmp(event->kind, "delivery") == 0)
            statistics_add(&statistics,
                           strtod(strstr(event->detail, "after ") + strlen("after "), NULL));
    return statistics;
}

// A load of G from N senders delivers exp(-2 G (N - 1) / N).
Test(traffic, aloha_delivery_matches_theory) {
    static const double loads[] = {0.1, 0.5, 1};
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        simulation_fixture_t *fixture = open_colocated_buoys(
            15,
            FORMAT("duration_s: %g, step_s: 0.05, channel: {model: disc}, mac: {kind: aloha, "
                   "backoff_s: 0.05, hops: 1, packet_bytes: 32, slot_s: 0.256}, traffic: [{bytes: "
                   "26, every_s: %.9g, timing: poisson, acknowledged: false}]",
                   10000 * PACKET_AIRTIME_S / loads[i], 14 * PACKET_AIRTIME_S / loads[i]));
        double delivery_ratio = GET_METRIC(fixture_run_to_end(fixture), "message_delivery");
        double expected_ratio = exp(-2 * loads[i] * 13 / 14);
        cr_log_info("ALOHA at G = %g delivers %.4f, against %.4f", loads[i], delivery_ratio,
                    expected_ratio);
        expect_near(delivery_ratio, expected_ratio, 0.02);
    }
}

#define ONE_PACKET_PER_SLOT "mac: {hops: 1, packet_bytes: 32, slot_s: 0.5, guard_s: 0.2}"

// A sender with one message in each frame F is an M/D/1 queue with vacations: at a load r, a
// message waits F / (2 (1 - r)). It is generated at the first tick after it is due.
Test(traffic, tdma_latency_of_poisson_traffic_matches_queueing_theory) {
    static const double loads[] = {0.2, 0.5, 0.7};
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        simulation_fixture_t *fixture = open_colocated_buoys(
            6, FORMAT("duration_s: 60000, channel: {model: disc}, " ONE_PACKET_PER_SLOT
                      ", traffic: [{bytes: 26, every_s: %.9g, timing: poisson, "
                      "acknowledged: false, expire_s: 1000}]",
                      3 / loads[i]));
        cr_expect_eq(GET_METRIC(fixture_run_to_end(fixture), "message_delivery"), 1);
        double actual_s = statistics_get_mean(collect_latencies(fixture));
        double expected_s = 3 / (2 * (1 - loads[i])) + PACKET_AIRTIME_S - 0.05;
        cr_log_info("TDMA at a load of %g takes %.3f s, against %.3f", loads[i], actual_s,
                    expected_s);
        expect_near(actual_s, expected_s, 0.04 * expected_s);
    }
}

// The wait for a slot is uniform over the frame. With a fraction p lost, data sent every P is on
// average P (1 + p) / (2 (1 - p)) older than its latency.
Test(traffic, latency_and_age_of_periodic_data_match_theory) {
    for (int loss_percent = 0; loss_percent <= 30; loss_percent += 30) {
        double loss = loss_percent / 100.0, period_s = 17.3137;
        run_result_t result = fixture_run_to_end(fixture_open(
            "{duration_s: 60000, vehicles: [{id: a, model: buoy}, {id: b, model: buoy, start: "
            "{north_m: 1500}}], channel: {model: disc, loss: %g}, mac: {slot_s: 5}, traffic: "
            "[{bytes: 26, every_s: %g, acknowledged: false}]}",
            loss, period_s));
        double transit_s = PACKET_AIRTIME_S + 1 - 0.05;
        double expected_age_s = period_s * (1 + loss) / (2 * (1 - loss)) + 5 + transit_s;
        cr_log_info("loss %g: 95%% within %.2f s, against %.2f; age %.2f s, against %.2f", loss,
                    GET_METRIC(result, "latency_p95_s"), 9.5 + transit_s,
                    GET_METRIC(result, "data_age_s"), expected_age_s);
        expect_near(GET_METRIC(result, "message_delivery"), 1 - loss, loss_percent ? 0.03 : 0);
        expect_near(GET_METRIC(result, "latency_p95_s"), 9.5 + transit_s, 0.12);
        expect_near(GET_METRIC(result, "data_age_s"), expected_age_s, loss_percent ? 1 : 0.05);
    }
}

Test(traffic, loss_falls_geometrically_with_retries) {
    for (int retries = 0; retries <= 2; retries++) {
        simulation_fixture_t *fixture = open_colocated_buoys(
            2, FORMAT("duration_s: 100000, step_s: 1, channel: {model: disc, loss: 0.5}, "
                      "mac: {retries: %d}, traffic: [{every_s: 40}]",
                      retries));
        expect_proportion(2500 * GET_METRIC(fixture_run_to_end(fixture), "message_delivery"), 2500,
                          1 - pow(0.5, retries + 1));
    }
}

// Each sender generates 9000 messages, so its serial numbers wrap around.
Test(traffic, overloaded_tdma_delivers_its_capacity_at_the_expiry_latency) {
    run_result_t result = fixture_run_to_end(open_colocated_buoys(
        6, "duration_s: 9000, channel: {model: disc}, " ONE_PACKET_PER_SLOT
           ", traffic: [{bytes: 26, every_s: 1, acknowledged: false, expire_s: 30}]"));
    expect_near(GET_METRIC(result, "message_delivery"), 1.0 / 3, 0.002);
    expect_between(GET_METRIC(result, "latency_p95_s"), 29, 30 + PACKET_AIRTIME_S + 0.01);
}

// The queue of 1024 takes 3072 s to drain, during which the sender generates 30,720 more.
Test(traffic, full_queue_does_not_understate_latency) {
    run_result_t result = fixture_run_to_end(
        open_colocated_buoys(6, "duration_s: 4000, channel: {model: disc}, " ONE_PACKET_PER_SLOT
                                ", traffic: [{from: [auv-2], bytes: 26, every_s: 0.1, "
                                "acknowledged: false, expire_s: 10000}]"));
    expect_near(GET_METRIC(result, "latency_p95_s"), 3072, 3);
    expect_between(GET_METRIC(result, "message_delivery"), 0.033, 0.038);
}

static simulation_fixture_t *open_relay_chain(const char *extra_yaml) {
    return fixture_open(
        "{duration_s: 6000, step_s: 0.5, vehicles: [{count: 4, model: buoy, layout: "
        "line, spacing_m: 1500}], %s}",
        extra_yaml);
}

Test(traffic, relays_deliver_from_the_far_end_of_a_chain) {
    run_result_t relayed =
        fixture_run_to_end(open_relay_chain("channel: {model: disc}, traffic: [{every_s: 120}]"));
    cr_expect_eq(GET_METRIC(relayed, "message_delivery"), 1);
    expect_between(GET_METRIC(relayed, "max_data_age_s"), 120, 150);

    run_result_t direct = fixture_run_to_end(
        open_relay_chain("channel: {model: disc}, mac: {hops: 1}, traffic: [{every_s: 120}]"));
    expect_near(GET_METRIC(direct, "message_delivery"), 1.0 / 3, 0.01);
    expect_between(GET_METRIC(direct, "max_data_age_s"), 6000 - 120, 6000);
}

Test(traffic, fragmented_message_counts_once_reassembled) {
    simulation_fixture_t *fixture = open_relay_chain(
        "channel: {model: disc, modem: nm3}, traffic: [{from: [auv-2], bytes: 240, every_s: 600}]");
    run_result_t result = fixture_run_to_end(fixture);
    cr_expect_eq(GET_METRIC(result, "message_delivery"), 1);
    expect_between(fixture_count_events(fixture, "delivery", "auv-1"), 9, 10);
    double frame_s = 4 * (0.305 + 0.8 + 1.354);
    expect_between(statistics_get_mean(collect_latencies(fixture)), 3 * frame_s, 4 * frame_s + 2.2);
}

Test(traffic, message_to_a_neighbour_is_not_flooded) {
    simulation_fixture_t *fixture = open_colocated_buoys(
        6, "duration_s: 6000, channel: {model: disc}, traffic: [{from: [auv-2]}]");
    run_result_t result = fixture_run_to_end(fixture);
    cr_expect_eq(GET_METRIC(result, "message_delivery"), 1);
    expect_between(result.packet_counts.sent_count, 2 * 99, 2 * 100 + 4);
}

Test(traffic, relay_is_used_when_the_direct_link_fails) {
    run_result_t result = fixture_run_to_end(open_colocated_buoys(
        3, "duration_s: 6000, channel: {model: disc}, traffic: [{from: [auv-2]}], faults: "
           "[{kind: link, from: auv-2, to: auv-1, at_s: 1000}]"));
    cr_expect_eq(GET_METRIC(result, "message_delivery"), 1);
}

Test(traffic, data_age_is_measured_at_the_destination_with_most_senders) {
    run_result_t result = fixture_run_to_end(open_colocated_buoys(
        4, "duration_s: 6000, channel: {model: disc}, traffic: [{to: auv-4, every_s: 100}, "
           "{from: [auv-4], to: auv-1, every_s: 20}]"));
    expect_between(GET_METRIC(result, "data_age_s"), 50, 60);
}

// Two clocks diverge at the difference of their drift rates, measured here from the send times.
Test(traffic, clock_drift_causes_collisions_once_it_exceeds_the_guard) {
    for (uint64_t seed = 1; seed <= 4; seed++) {
        simulation_fixture_t *fixture = open_colocated_buoys(
            2, "duration_s: 20000, step_s: 0.5, channel: {model: disc}, mac: {packet_bytes: 32, "
               "slot_s: 0.5, guard_s: 0.244, clock: {drift_ppm: 200}}, traffic: [{bytes: 26, "
               "every_s: 0.5, "
               "acknowledged: false}, {to: auv-2, bytes: 26, every_s: 0.5, acknowledged: false}]");
        fixture_reset(fixture, seed);
        fixture_run_to_end(fixture);
        double drift_rates[2] = {0}, first_loss_s = INFINITY;
        for (const Shoal__Passage *passage = fixture->passages.items;
             passage < fixture->passages.items + fixture->passages.count; passage++) {
            if (passage->sent_s < 1000)
                drift_rates[passage->sender] = remainder(passage->sent_s, 0.5) / passage->sent_s;
            if (passage->fate != FATE(DELIVERED))
                first_loss_s = min_double(first_loss_s, passage->sent_s);
        }
        expect_between(fabs(drift_rates[0]), 1e-7, 200e-6);
        expect_near(first_loss_s, 0.244 / fabs(drift_rates[0] - drift_rates[1]),
                    0.002 * first_loss_s + 2);
    }
}

Test(traffic, clock_offset_shifts_every_slot_equally) {
    simulation_fixture_t *fixture = open_colocated_buoys(
        2, "mac: {slot_s: 5, clock: {offset_s: 1}}, traffic: [{every_s: 10, acknowledged: false}]");
    fixture_run_to_end(fixture);
    cr_assert_gt(fixture->passages.count, 50);
    double offset_s = remainder(fixture->passages.items[0].sent_s - 5, 10);
    expect_between(fabs(offset_s), 1e-3, 1);
    for (size_t i = 0; i < fixture->passages.count; i++)
        expect_near(remainder(fixture->passages.items[i].sent_s - 5, 10), offset_s, 1e-9);
}

static void report_unsent_message(simulation_fixture_t *fixture, const observation_t *observation,
                                  command_builder_t *builder) {
    (void)fixture;
    static Shoal__Posting posting = SHOAL__POSTING__INIT, *postings[] = {&posting};
    posting.serial = (uint32_t)observation->tick % 4096;
    builder->command.postings = postings;
    builder->command.n_postings = builder->command.seat == 1;
    command_add_note(builder, "message_acknowledged", "%u to auv-1", posting.serial);
    command_request_wake(builder, observation->time_s + 10);
}

Test(traffic, untransmitted_message_is_not_counted_as_delivered) {
    simulation_fixture_t *fixture = open_colocated_buoys(2, "duration_s: 100");
    fixture->controller = report_unsent_message;
    run_result_t result = fixture_run_to_end(fixture);
    cr_expect_eq(GET_METRIC(result, "message_delivery"), 0);
    cr_expect(isnan(GET_METRIC(result, "latency_p95_s")));
    expect_near(GET_METRIC(result, "data_age_s"), 50, 1e-9);
}

Test(traffic, rejects_invalid_settings_with_a_reason) {
    static const char *const cases[][2] = {
        {"traffic: [{to: c}]", "traffic.0.to: expected a vehicle's id"},
        {"traffic: [{from: [a]}]", "traffic.0.from: expected the id of a vehicle other than a"},
        {"traffic: [{from: [c]}]", "found `c`"},
        {"traffic: [{every_s: 0.01}]", "traffic.0.every_s: expected at least step_s"},
        {"traffic: [{bytes: 241}]", "from 1 to 240"},
        {"traffic: [{}], mac: {order: [a]}", "expected a slot for b, which sends traffic"},
        {"traffic: [{}], mac: {order: [b]}", "expected a slot for a, which acknowledges traffic"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *message =
            fixture_get_load_error(FORMAT("{vehicles: [{id: a}, {id: b}], %s}", cases[i][0]));
        cr_expect(strstr(message, cases[i][1]), "%s", message);
    }
    cr_expect(strstr(fixture_get_load_error("traffic: [{}]"), "at least two vehicles"));
}
