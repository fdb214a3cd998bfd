// Tests the timing and outcomes of packets in the acoustic channel.
#include "tests/support/reference_table.h"
#include "tests/support/test_controller.h"

#include <string.h>

// Opens a scenario with buoy a at the origin, buoy b `range_m` to its north, and the keys of
// `extra_yaml`.
static simulation_fixture_t *open_link(double range_m, double duration_s, const char *extra_yaml) {
    return fixture_open(
        "{step_s: 1, duration_s: %g, vehicles: [{id: a, model: buoy}, {id: b, model: "
        "buoy, start: {north_m: %.9g}}], %s}",
        duration_s, range_m, extra_yaml);
}

static const Shoal__Passage *find_passage(const simulation_fixture_t *fixture,
                                          uint32_t sender_index, uint32_t receiver_index) {
    for (size_t i = 0; i < fixture->passages.count; i++)
        if (fixture->passages.items[i].sender == sender_index &&
            fixture->passages.items[i].receiver == receiver_index)
            return &fixture->passages.items[i];
    cr_assert_fail("no packet passed from %u to %u", sender_index, receiver_index);
    return NULL;
}

static const char *format_sender_yaml(const char *id, double north_m, double send_time_s) {
    return FORMAT("{id: %s, model: buoy, start: {north_m: %g}, script: [%s]}", id,
                  isnan(north_m) ? 9e4 : north_m,
                  isnan(send_time_s) ? "" : FORMAT("{at_s: %g, send_bytes: 32}", send_time_s));
}

static void compare_with_ns3(const reference_table_t *table, size_t row, double step_s) {
#define GET_CELL(...) reference_get_number(table, row, FORMAT(__VA_ARGS__))
    const char *name = reference_get_string(table, row, "case");
    simulation_fixture_t *fixture =
        fixture_open("{duration_s: 10, step_s: %g, channel: {calibrate: false, fading: "
                     "false}, vehicles: [%s, %s, %s]}",
                     step_s, format_sender_yaml("a", GET_CELL("range_a_m"), GET_CELL("send_a_s")),
                     format_sender_yaml("b", -GET_CELL("range_b_m"), GET_CELL("send_b_s")),
                     format_sender_yaml("receiver", 0, GET_CELL("receiver_sends_s")));
    fixture_run_to_end(fixture);
    for (uint32_t sender_index = 0;
         sender_index < 2 && !isnan(GET_CELL("%c_decoded", 'a' + sender_index)); sender_index++) {
        const Shoal__Passage *passage = find_passage(fixture, sender_index, 2);
        if (strcmp(name, "out_of_range") == 0) {
            // ns-3 stops at a threshold of 10 dB, where the detection curve still decodes.
            expect_between(passage->snr_db, 0, 10);
        } else if (GET_CELL("%c_decoded", 'a' + sender_index) == 0) {
            Shoal__Fate expected_outcome =
                isnan(GET_CELL("receiver_sends_s")) ? FATE(COLLISION) : FATE(HALF_DUPLEX);
            cr_expect_eq(passage->fate, expected_outcome, "%s: %s", name,
                         fate_names[passage->fate]);
        } else {
            cr_expect_eq(passage->fate, FATE(DELIVERED), "%s: %s", name, fate_names[passage->fate]);
            expect_near(passage->end_s, GET_CELL("%c_end_s", 'a' + sender_index), 1e-9);
            double interference = strcmp(name, "strong_first") == 0
                                      ? power_from_db(find_passage(fixture, 1, 2)->snr_db)
                                      : 0;
            expect_near(passage->snr_db - power_to_db(1 + interference),
                        GET_CELL("%c_sinr_db", 'a' + sender_index), 1e-6);
        }
    }
#undef GET_CELL
}

Test(channel, collisions_capture_and_half_duplex_match_ns3) {
    reference_table_t table = reference_table_read("acoustics/ns3_collisions");
    for (size_t row = 0; row < table.row_count; row++) {
        compare_with_ns3(&table, row, 0.01);
        compare_with_ns3(&table, row, 5);
    }
}

Test(channel, pure_aloha_delivery_matches_theory) {
    enum { NODE_COUNT = 32 };
    for (int load_quarters = 1; load_quarters <= 4; load_quarters *= 2) {
        double load = 0.25 * load_quarters;
        simulation_fixture_t *fixture =
            fixture_open("{step_s: 0.5, duration_s: %g, channel: {model: disc}, "
                         "vehicles: [{count: %d, model: buoy}]}",
                         5000 / load, NODE_COUNT);
        world_set_observer(fixture->world, (world_observer_t){0});
        test_controller_send_traffic(
            fixture,
            (test_traffic_t){NODE_COUNT, 32, NODE_COUNT * 0.25 / load, .is_poisson = true});
        run_result_t result = fixture_run_to_end(fixture);
        double offered_load = (double)result.packet_counts.sent_count * 0.256 / result.sim_time_s;
        double delivery_ratio = GET_METRIC(result, "packet_delivery"),
               expected_ratio = exp(-2 * offered_load * (NODE_COUNT - 1) / NODE_COUNT);
        expect_near(delivery_ratio, expected_ratio, 0.012);
        cr_log_info("ALOHA at G = %.3f: %.4f against %.4f", offered_load, delivery_ratio,
                    expected_ratio);
    }
}

static double measure_delivery_ratio(double range_m, double period_s, size_t packet_count,
                                     const char *extra_yaml) {
    simulation_fixture_t *fixture = open_link(range_m, period_s * (double)packet_count, extra_yaml);
    test_controller_send_traffic(fixture, (test_traffic_t){1, 2, .period_s = period_s});
    return GET_METRIC(fixture_run_to_end(fixture), "packet_delivery");
}

static void expect_rated_range(const char *channel_yaml, double range_m) {
    enum { PACKET_COUNT = 10000 };
    const char *extra_yaml = FORMAT("channel: {%s}", channel_yaml);
    double delivery_ratio = measure_delivery_ratio(range_m, 2, PACKET_COUNT, extra_yaml);
    expect_proportion(delivery_ratio * PACKET_COUNT, PACKET_COUNT, 0.9);
    expect_between(measure_delivery_ratio(range_m / 2, 2, 1000, extra_yaml), 0.98, 1);
    expect_between(measure_delivery_ratio(range_m * 3, 2, 1000, extra_yaml), 0, 0.05);
    cr_log_info("%s: %.3f at %g m", channel_yaml, delivery_ratio, range_m);
}

Test(channel, every_preset_delivers_90_percent_at_its_rated_range) {
    static const struct {
        const char *name;
        double range_m;
    } presets[] = {{"generic", 2000}, {"nm3", 2000}, {"micromodem", 2000}, {"s2c", 3500},
                   {"seatrac", 1000}, {"m64", 200},  {"m16", 1000}};
    for (size_t i = 0; i < COUNT_OF(presets); i++)
        expect_rated_range(FORMAT("modem: %s", presets[i].name), presets[i].range_m);
}

Test(channel, custom_modem_is_calibrated_to_its_range) {
    expect_rated_range("range_m: 6000, frequency_khz: 10, bit_rate_bps: 300", 6000);
    expect_rated_range("range_m: 700, fading: false, spreading: 2", 700);
    expect_rated_range("range_m: 3000, rice_k: 3", 3000);
}

Test(channel, airtimes_match_the_datasheets) {
    static const struct {
        const char *name;
        size_t bytes;
        double airtime_s;
    } packets[] = {{"nm3", 64, 0.105 + 0.0125 * 80},
                   {"micromodem", 32, 3.2},
                   {"s2c", 15, 0.31},
                   {"s2c", 63, 0.84},
                   {"seatrac", 30, 2.4},
                   {"m16", 2, 1.6}};
    for (size_t i = 0; i < COUNT_OF(packets); i++) {
        simulation_fixture_t *fixture =
            open_link(150, 10, FORMAT("channel: {modem: %s}", packets[i].name));
        test_controller_send_traffic(fixture,
                                     (test_traffic_t){1, packets[i].bytes, .period_s = 10});
        fixture_run_to_end(fixture);
        expect_near(find_passage(fixture, 0, 1)->end_s - 0.1, packets[i].airtime_s, 0.005);
    }
}

Test(channel, wind_shortens_the_range) {
    expect_between(measure_delivery_ratio(2000, 1, 1000, "ocean: {wind_mps: 15}"), 0, 0.05);
    expect_between(measure_delivery_ratio(2000, 1, 1000, "ocean: {wind_mps: 1}"), 0.99, 1);
}

Test(channel, disc_model_cuts_off_at_its_range) {
    cr_expect_eq(measure_delivery_ratio(2000, 1, 100, "channel: {model: disc}"), 1);
    cr_expect_eq(measure_delivery_ratio(2000.001, 1, 100, "channel: {model: disc}"), 0);
}

Test(channel, burst_fraction_and_duration_match_the_settings) {
    simulation_fixture_t *fixture =
        open_link(100, 80000, "channel: {model: disc, burst: {good_s: 60, bad_s: 20}}");
    test_controller_send_traffic(fixture, (test_traffic_t){1, 2, .period_s = 1});
    run_result_t result = fixture_run_to_end(fixture);
    double lost_count = (double)result.packet_counts.fate_counts[FATE(NOISE)], burst_count = 0;
    for (size_t i = 1; i < fixture->passages.count; i++)
        burst_count += fixture->passages.items[i].fate == FATE(NOISE) &&
                       fixture->passages.items[i - 1].fate == FATE(DELIVERED);
    expect_near(lost_count / 80000, 0.25, 0.035);
    expect_near(lost_count / burst_count, 20, 3);
}

Test(channel, reception_measures_the_slant_range) {
    simulation_fixture_t *fixture =
        fixture_open("{step_s: 1, duration_s: 4000, ocean: {depth_m: 999}, channel: "
                     "{ranging_sd_m: 3}, vehicles: [{id: a, model: buoy}, {id: b, "
                     "model: buoy, start: {north_m: 400, depth_m: 320}}]}");
    test_traffic_t *traffic =
        test_controller_send_traffic(fixture, (test_traffic_t){1, 2, .period_s = 1});
    fixture_run_to_end(fixture);
    statistics_t ranges = {0};
    for (size_t i = 0; i < traffic->receptions.count; i++)
        statistics_add(&ranges, traffic->receptions.items[i].range_m);
    expect_normal(ranges, 500, 3);
}

Test(channel, m16_reports_no_range) {
    simulation_fixture_t *fixture = open_link(100, 10, "channel: {modem: m16}");
    test_traffic_t *traffic =
        test_controller_send_traffic(fixture, (test_traffic_t){1, 2, .period_s = 10});
    fixture_run_to_end(fixture);
    cr_assert_eq(traffic->receptions.count, 1);
    cr_expect_eq(traffic->receptions.items->ranging_case, SHOAL__RECEPTION__RANGING__NOT_SET);
}

// A packet is sent each second, with an airtime of 0.256 s and a travel time of 1 s.
Test(channel, dropout_drops_packets_that_overlap_it_at_either_end) {
    static const struct {
        const char *vehicles;
        double first_s, last_s;
    } cases[] = {{"a", 5, 8}, {"b", 4, 7}, {"", 4, 8}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *selection =
            *cases[i].vehicles ? FORMAT("vehicles: [%s]", cases[i].vehicles) : "";
        simulation_fixture_t *fixture = open_link(
            1500, 15,
            FORMAT("channel: {model: disc}, faults: [{at_s: 5.2, for_s: 3, %s}]", selection));
        test_controller_send_traffic(fixture, (test_traffic_t){1, 32, .period_s = 1});
        fixture_run_to_end(fixture);
        cr_assert_eq(fixture->passages.count, 15);
        for (size_t j = 0; j < fixture->passages.count; j++) {
            const Shoal__Passage *passage = &fixture->passages.items[j];
            bool is_in_dropout =
                passage->sent_s >= cases[i].first_s && passage->sent_s <= cases[i].last_s;
            cr_expect_eq(passage->fate, is_in_dropout ? FATE(DROPOUT) : FATE(DELIVERED),
                         "[%s] at %g s", cases[i].vehicles, passage->sent_s);
        }
        cr_expect_eq(fixture_count_events(fixture, "fault", NULL), 1);
        cr_expect_eq(fixture_count_events(fixture, "fault_end", NULL), 1);
    }
}

static double measure_snr_near_source_db(double reach_m, double *distance_m) {
    simulation_fixture_t *fixture = open_link(
        1000, 5,
        FORMAT("channel: {fading: false}, noise_sources: {count: 1, speed_kn: 0, reach_m: %.17g}",
               reach_m));
    test_controller_send_traffic(fixture, (test_traffic_t){1, 2, .period_s = 10});
    fixture_run_to_end(fixture);
    *distance_m =
        vec_distance(fixture->state->bodies[1].position, fixture->state->bodies[2].position);
    return find_passage(fixture, 0, 1)->snr_db;
}

Test(channel, noise_source_doubles_the_noise_at_its_radius) {
    double distance_m, baseline_db = measure_snr_near_source_db(0, &distance_m);
    expect_near(baseline_db - measure_snr_near_source_db(distance_m, &distance_m), 3.0103, 1e-4);
    expect_near(baseline_db - measure_snr_near_source_db(3 * distance_m, &distance_m), 10, 1e-4);
}

Test(channel, back_to_back_packets_do_not_collide) {
    simulation_fixture_t *fixture =
        fixture_open("{duration_s: 5, channel: {model: disc}, vehicles: [%s, %s, %s]}",
                     format_sender_yaml("a", 700, 0.1), format_sender_yaml("b", -700, 0.356),
                     format_sender_yaml("c", 0, NAN));
    fixture_run_to_end(fixture);
    cr_expect_eq(find_passage(fixture, 0, 2)->fate, FATE(DELIVERED));
    cr_expect_eq(find_passage(fixture, 1, 2)->fate, FATE(DELIVERED));
}
