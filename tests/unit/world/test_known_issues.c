// Regression tests for bugs that users of other simulators reported, each named after its report.
// Those that need separate processes are in tests/process/runtime/test_known_issues.py.
#include "tests/support/test_controller.h"

#include <string.h>

Test(known_issues, gz_sim_3531_no_state_survives_a_reset) {
    const char *yaml =
        "{duration_s: 60, target: {motion: flee, north_m: 300, east_m: 0}, noise_sources: {count: "
        "2}, channel: {loss: 0.2, burst: {good_s: 9, bad_s: 3}}, mac: {kind: aloha, backoff_s: 1}, "
        "patrol: {report_every_s: 1}, vehicles: [{count: 5, behaviour: patrol}], faults: [{at_s: "
        "20, for_s: 20, vehicles: [auv-1]}, {kind: kill, at_s: 25, vehicles: [auv-2]}]}";
    simulation_fixture_t *fresh = fixture_open("%s", yaml), *reused = fixture_open("%s", yaml);
    fixture_reset(fresh, 2);
    run_result_t fresh_result = fixture_run_to_end(fresh);

    fixture_run_until(reused, 30);
    size_t completed_count = reused->passages.count;
    run_result_t interrupted_result = runner_finish(&reused->runner);
    cr_assert_gt(reused->passages.count, completed_count, "no packet was in flight");
    cr_assert(reused->state->bodies[1].is_lost);
    fixture_reset(reused, 2);
    runner_advance_to_seat(&reused->runner, NO_SEAT);
    run_result_t reused_result = runner_finish(&reused->runner);
    cr_expect_str_eq(reused_result.digest, fresh_result.digest);
    cr_expect_str_neq(interrupted_result.digest, fresh_result.digest);
    cr_expect_arr_eq(&reused_result.packet_counts, &fresh_result.packet_counts,
                     sizeof fresh_result.packet_counts);
}

Test(known_issues, gz_sim_1923_an_unforced_vehicle_slows_to_a_stop) {
    static const char *const models[][2] = {
        {"remus100", "0.1"}, {"interceptor", "0.24"}, {"usimmarine", "1"}};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        simulation_fixture_t *fixture = fixture_open(
            "{duration_s: 900, step_s: %s, vehicles: [{model: %s, start: {speed_mps: 4}}]}",
            models[i][1], models[i][0]);
        double speed_mps = 4, max_increase_mps = 0;
        while (fixture_step(fixture)) {
            max_increase_mps = max_abs_error(
                max_increase_mps, max_double(fixture->state->bodies->speed_mps - speed_mps, 0));
            speed_mps = fixture->state->bodies->speed_mps;
        }
        expect_between(max_increase_mps, 0, 1e-12);
        expect_between(speed_mps, 0, 1e-3);
    }
}

Test(known_issues, gz_sim_1923_unstable_step_is_rejected) {
    cr_expect_str_eq(fixture_get_load_error("step_s: 0.3"),
                     "test.yaml:1: step_s: expected at most 0.1 s, "
                     "or the remus100 model is unstable; found 0.3");
}

Test(known_issues, uuv_simulator_344_a_current_only_shifts_the_track) {
    const char *script_yaml = "[{rpm: 1300}, {at_s: 20, rudder_deg: 9, stern_deg: 8}, {at_s: 60, "
                              "heading_deg: 200, depth_m: 30}]";
    simulation_fixture_t *fixtures[2];
    for (int i = 0; i < 2; i++)
        fixtures[i] = fixture_open(
            "{duration_s: 120, ocean: {current: {north_mps: %g, east_mps: %g}}, vehicles: [{id: a, "
            "script: %s}, {id: b, model: interceptor, script: %s}, {id: c, model: usimmarine, "
            "script: [{thrust_pct: 30, rudder_pct: 10}]}, {id: adrift}]}",
            0.5 * i, -0.3 * i, script_yaml, script_yaml);
    const world_state_t *still_water = fixtures[0]->state, *with_current = fixtures[1]->state;
    double max_error_m = 0;
    while (fixture_step(fixtures[0]) && fixture_step(fixtures[1]))
        for (size_t i = 0; i < still_water->vehicle_count; i++) {
            vec_t expected_position = vec_add_scaled(still_water->bodies[i].position,
                                                     (vec_t){0.5, -0.3}, still_water->time_s);
            max_error_m = max_abs_error(
                max_error_m, vec_distance(with_current->bodies[i].position, expected_position));
            max_error_m = max_abs_error(max_error_m, with_current->bodies[i].depth_m -
                                                         still_water->bodies[i].depth_m);
        }
    expect_between(max_error_m, 0, 1e-9);
    expect_between(vec_length(still_water->bodies[0].position), 20, 400);
}

Test(known_issues, lrauv_169_bearings_are_clockwise_from_the_bow) {
    static const double bearings_deg[] = {0, 45, 90, 179, -135, -90},
                        headings_deg[] = {0, 90, 180, 300};
    for (size_t h = 0; h < COUNT_OF(headings_deg); h++)
        for (size_t b = 0; b < COUNT_OF(bearings_deg); b++) {
            double true_rad = (headings_deg[h] + bearings_deg[b]) * M_PI / 180;
            simulation_fixture_t *fixture = fixture_open(
                "{duration_s: 6, target: {speed_kn: 0, north_m: %.12f, east_m: %.12f}, vehicles: "
                "[{start: {heading_deg: %g}, sonar: {sector_deg: 360, detection_probability: 1, "
                "false_alarm_probability: 0, noise_share: 0, noise_floor_m: 0}}]}",
                700 * cos(true_rad), 700 * sin(true_rad), headings_deg[h]);
            observation_log_t *observations = test_controller_log_observations(fixture);
            fixture_run_to_end(fixture);
            cr_assert_eq(observations->contacts.count, 1);
            expect_near(observations->contacts.items->bearing_deg, bearings_deg[b], 1e-9);
            expect_near(observations->contacts.items->range_m, 700, 1e-9);
        }
}

Test(known_issues, gz_sim_1738_navigation_noise_has_the_stated_deviation) {
    simulation_fixture_t *fixture =
        fixture_open("{duration_s: 1000, vehicles: [{model: buoy, start: {north_m: 7, heading_deg: "
                     "90}, navigation: {position_sd_m: 4, depth_sd_m: 0.25, heading_sd_deg: 3, "
                     "heading_bias_deg: 2, speed_sd_mps: 0.1}}]}");
    observation_log_t *observations = test_controller_log_observations(fixture);
    run_result_t result = fixture_run_to_end(fixture);
    statistics_t north = {0}, east = {0}, depth = {0}, heading = {0}, speed = {0};
    for (const navigation_t *fix = observations->fixes.items;
         fix < observations->fixes.items + observations->fixes.count; fix++) {
        statistics_add(&north, fix->north_m);
        statistics_add(&east, fix->east_m);
        statistics_add(&depth, fix->depth_m);
        statistics_add(&heading, fix->heading_deg);
        statistics_add(&speed, fix->speed_mps);
    }
    expect_normal(north, 7, 4);
    expect_normal(east, 0, 4);
    expect_normal(depth, 20, 0.25);
    expect_normal(heading, 92, 3);
    expect_normal(speed, 0, 0.1);
    expect_near(GET_METRIC(result, "navigation_error_m"), 4 * sqrt(2), 0.12);
}

Test(known_issues, gz_sim_1738_loss_and_throughput_match_the_settings) {
    simulation_fixture_t *fixture =
        fixture_open("{step_s: 1, duration_s: 1000, channel: {model: disc, loss: 0.3, "
                     "bit_rate_bps: 800}, vehicles: [{count: 2, model: buoy}]}");
    test_controller_send_traffic(fixture, (test_traffic_t){1, 100, .period_s = 1});
    run_result_t result = fixture_run_to_end(fixture);
    cr_expect_eq(result.packet_counts.sent_count, 1000);
    expect_proportion(result.packet_counts.fate_counts[FATE(NOISE)], 1000, 0.3);
    cr_expect_eq(result.packet_counts.fate_counts[FATE(NOISE)] +
                     result.packet_counts.fate_counts[FATE(DELIVERED)],
                 1000);

    // A sender that offers more than the modem's rate is limited to that rate.
    fixture_reset(fixture, 1);
    test_controller_send_traffic(fixture, (test_traffic_t){1, 125, .period_s = 1});
    cr_expect_eq(fixture_run_to_end(fixture).packet_counts.sent_count, 800);
}

Test(known_issues, aqua_sim_1_airtime_counts_bytes_not_bits_at_any_step) {
    static const double steps_s[] = {0.001, 0.07, 0.1, 1, 3};
    for (size_t i = 0; i < COUNT_OF(steps_s); i++) {
        simulation_fixture_t *fixture =
            fixture_open("{duration_s: 9, step_s: %g, channel: {model: disc}, vehicles: [{id: a, "
                         "model: buoy, script: [{send_bytes: 32}, {at_s: 4.321, send_bytes: 32}]}, "
                         "{id: b, model: buoy, start: {east_m: 1500}}]}",
                         steps_s[i]);
        fixture_run_to_end(fixture);
        cr_assert_eq(fixture->passages.count, 2);
        expect_near(fixture->passages.items[0].end_s, 1.256, 1e-12);
        expect_near(fixture->passages.items[1].end_s, 4.321 + 1.256, 1e-12);
    }
}

static simulation_fixture_t *run_acknowledged_exchange(const char *channel_yaml, double spacing_m,
                                                       const char *faults_yaml) {
    simulation_fixture_t *fixture = fixture_open(
        "{duration_s: 900, channel: {model: disc, %s}, faults: [%s], vehicles: [{id: a, model: "
        "buoy, script: [{message_bytes: 20, to: c}, {at_s: 450, message_bytes: 9, to: c}]}, {id: "
        "b, model: buoy, start: {north_m: %g}}, {id: c, model: buoy, start: {north_m: %g}}]}",
        channel_yaml, faults_yaml, spacing_m, 2 * spacing_m);
    fixture_run_to_end(fixture);
    cr_expect_eq(fixture_count_events(fixture, "message", "c"), 2, "with [%s]", faults_yaml);
    cr_expect_eq(fixture_count_events(fixture, "message_acknowledged", "a"), 2, "with [%s]",
                 faults_yaml);
    cr_expect_eq(fixture_count_events(fixture, "message_failed", NULL), 0, "with [%s]",
                 faults_yaml);
    return fixture;
}

static void drop_each_packet(const char *channel_yaml, double spacing_m) {
    const simulation_fixture_t *baseline = run_acknowledged_exchange(channel_yaml, spacing_m, "");
    size_t dropped_count = 0;
    for (size_t i = 0; i < baseline->passages.count; i++) {
        const Shoal__Passage *passage = &baseline->passages.items[i];
        if (passage->fate != FATE(DELIVERED))
            continue;
        const simulation_fixture_t *fixture =
            run_acknowledged_exchange(channel_yaml, spacing_m,
                                      FORMAT("{at_s: %.6f, for_s: 0.001, vehicles: [%c]}",
                                             passage->end_s - 0.002, 'a' + passage->receiver));
        for (size_t j = 0; j < fixture->passages.count; j++)
            dropped_count += fixture->passages.items[j].fate == FATE(DROPOUT);
    }
    cr_expect_geq(dropped_count, 8);
}

Test(known_issues, aqua_sim_16_a_relayed_handshake_survives_the_loss_of_any_packet) {
    drop_each_packet("modem: generic", 1500);
    drop_each_packet("modem: m64", 150);
}

Test(known_issues, aqua_sim_14_every_packet_has_one_outcome_at_each_receiver) {
    enum { NODE_COUNT = 9 };
    simulation_fixture_t *fixture = fixture_open(
        "{duration_s: 200, channel: {loss: 0.1}, obstacles: {list: [{north_m: 750, "
        "radius_m: 50}]}, faults: [{at_s: 50, for_s: 30, vehicles: [auv-3]}], vehicles: "
        "[{count: %d, model: buoy, spacing_m: 1500}]}",
        NODE_COUNT);
    test_controller_send_traffic(fixture, (test_traffic_t){NODE_COUNT, 32, 4, .is_poisson = true});
    run_result_t result = fixture_run_to_end(fixture);
    cr_assert_eq(fixture->passages.count, result.packet_counts.sent_count * (NODE_COUNT - 1));
    uint64_t outcome_counts[FATE_COUNT] = {0};
    size_t duplicate_count = 0;
    for (const Shoal__Passage *a = fixture->passages.items;
         a < fixture->passages.items + fixture->passages.count; a++) {
        outcome_counts[a->fate]++;
        for (const Shoal__Passage *b = fixture->passages.items; b < a; b++)
            duplicate_count +=
                a->sent_s == b->sent_s && a->sender == b->sender && a->receiver == b->receiver;
    }
    cr_expect_eq(duplicate_count, 0);
    for (int outcome = 0; outcome < FATE_COUNT; outcome++) {
        cr_expect_eq(outcome_counts[outcome], result.packet_counts.fate_counts[outcome]);
        cr_expect(outcome_counts[outcome] || outcome == FATE(JAMMED), "no packet was %s",
                  fate_names[outcome]);
    }
}

static run_result_t send_past_obstacle(double east_m, double weight) {
    return fixture_run_to_end(
        fixture_open("{duration_s: 5, obstacles: {list: [{north_m: 333.3, east_m: %g, radius_m: "
                     "0.001, weight: %g}]}, vehicles: [{id: a, model: buoy, script: [{send_bytes: "
                     "8}]}, {id: b, model: buoy, start: {north_m: 1000}}]}",
                     east_m, weight));
}

Test(known_issues, argos3_32_thin_obstacle_blocks_packets) {
    cr_expect_eq(send_past_obstacle(0, 1).packet_counts.fate_counts[FATE(BLOCKED)], 1);
    cr_expect_eq(send_past_obstacle(0.002, 1).packet_counts.fate_counts[FATE(DELIVERED)], 1);
    cr_expect_eq(send_past_obstacle(0, 0.4).packet_counts.fate_counts[FATE(DELIVERED)], 1);
}

Test(known_issues, unet_contrib_33_frame_longer_than_its_slot_is_rejected_with_both_durations) {
    const char *message =
        fixture_get_load_error("channel: {modem: micromodem}\nmac: {slot_s: 2.5}");
    cr_expect(strstr(message, "test.yaml:2: mac.slot_s:") && strstr(message, "airtime of 3.2 s") &&
                  strstr(message, "found 2.5 s"),
              "%s", message);
}
