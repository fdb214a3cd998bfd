// Tests energy consumption and the effects of an empty battery.
#include "tests/support/test_controller.h"

static score_t run_and_get_score(const char *yaml) {
    return fixture_run_to_end(fixture_open("%s", yaml)).score;
}

Test(energy, propulsion_scales_with_the_cube_of_propeller_speed) {
    const char *format =
        "{duration_s: 3600, vehicles: [{script: [{at_s: 0, rpm: %g, depth_m: 20}]}]}";
    score_t full_speed = run_and_get_score(FORMAT(format, 1525.0)),
            half_speed = run_and_get_score(FORMAT(format, 762.5));
    expect_near(score_get_metric(&full_speed, "propulsion_energy_wh"), 100, 0.1);
    expect_near(score_get_metric(&half_speed, "propulsion_energy_wh"), 12.5, 0.02);
    expect_near(score_get_metric(&half_speed, "energy_wh"), 12.5 + 25 + 0.5, 0.02);
    expect_near(score_get_metric(&half_speed, "battery_used"), 0.038, 1e-4);
}

Test(energy, modem_consumes_transmit_and_listen_power) {
    simulation_fixture_t *fixture = fixture_open(
        "{duration_s: 999.5, channel: {modem: micromodem}, vehicles: [{model: buoy, count: 2}]}");
    test_controller_send_traffic(
        fixture, (test_traffic_t){.sender_count = 1, .packet_bytes = 20, .period_s = 10});
    run_result_t result = fixture_run_to_end(fixture);
    double transmit_time_s = (double)result.packet_counts.sent_count * 20 * 8 / 80;
    expect_between(transmit_time_s, 198, 200);
    expect_near(GET_METRIC(result, "modem_energy_wh"),
                (50 * transmit_time_s + 0.158 * (2 * 999.5 - transmit_time_s)) / 3600, 1e-9);
    cr_expect_eq(GET_METRIC(result, "energy_wh"), GET_METRIC(result, "modem_energy_wh"));
}

static void toggle_sonar(simulation_fixture_t *fixture, const observation_t *observation,
                         command_builder_t *builder) {
    (void)fixture;
    command_set_sonar(builder, observation->tick % 10 < 3);
    command_request_wake(builder, 0);
}

Test(energy, sonar_consumes_power_only_while_on) {
    simulation_fixture_t *fixture =
        fixture_open("{duration_s: 100, channel: {listen_w: 0}, vehicles: [{model: "
                     "buoy, battery: {sonar_w: 36}}]}");
    fixture->controller = toggle_sonar;
    expect_near(GET_METRIC(fixture_run_to_end(fixture), "energy_wh"), 36 * 30.0 / 3600, 1e-9);
}

Test(energy, empty_battery_disables_propulsion_and_modem_of_one_vehicle) {
    simulation_fixture_t *fixture =
        fixture_open("{duration_s: 300, channel: {listen_w: 0}, vehicles: ["
                     "{id: a, battery: {capacity_wh: 1, hotel_w: 36, propulsion_w: 0}, "
                     "script: [{at_s: 0, speed_mps: 2}, {at_s: 150, send_bytes: 8}]},"
                     "{id: b, start: {east_m: 50}, script: [{at_s: 0, speed_mps: 2}, "
                     "{at_s: 50, send_bytes: 8}, {at_s: 160, send_bytes: 8}]}]}");
    run_result_t result = fixture_run_to_end(fixture);
    cr_assert_eq(fixture_count_events(fixture, "battery_empty", NULL), 1);
    cr_expect_str_eq(fixture->events.items[0].id, "a");
    expect_between(fixture->events.items[0].time_s, 100, 101);
    expect_between(fixture->state->bodies[0].speed_mps, 0, 0.05);
    expect_near(fixture->state->bodies[1].speed_mps, 2, 0.05);
    cr_expect_eq(result.packet_counts.sent_count, 2);
    cr_expect_eq(result.packet_counts.fate_counts[FATE(DELIVERED)], 1);
    cr_expect_eq(result.packet_counts.fate_counts[FATE(DROPOUT)], 1);
    cr_expect_eq(GET_METRIC(result, "empty_batteries"), 1);
    cr_expect_eq(GET_METRIC(result, "battery_used"), 1);
}

Test(energy, observation_reports_battery_use) {
    simulation_fixture_t *fixture =
        fixture_open("{duration_s: 60, channel: {listen_w: 0}, vehicles: [{model: buoy, "
                     "battery: {capacity_wh: 1, hotel_w: 36}}]}");
    observation_log_t *observations = test_controller_log_observations(fixture);
    fixture_run_until(fixture, 50);
    expect_near(observations->fixes.items[observations->fixes.count - 1].battery_used, 0.5, 1e-6);
}
