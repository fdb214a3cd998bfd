// Tests analytic currents, sound propagation in a given water, and the built-in coastal scenario.
#include "tests/support/test_controller.h"

#include <string.h>

static vec_t simulate_drift(const char *current_yaml, const char *start_yaml, double duration_s) {
    simulation_fixture_t *fixture = fixture_open(
        "{duration_s: %g, ocean: {current: %s}, vehicles: [{model: drifter, start: {%s}}]}",
        duration_s, current_yaml, start_yaml);
    fixture_run_to_end(fixture);
    return fixture->state->bodies[0].position;
}

Test(ocean, current_is_linear_between_layers_and_constant_beyond) {
    const char *layers =
        "{north_mps: 0.1, layers: [{depth_m: 10, east_mps: 1}, {depth_m: 30, east_mps: -1}]}";
    const double depths_m[] = {0, 10, 15, 30, 90}, east_m[] = {100, 100, 50, -100, -100};
    for (size_t i = 0; i < COUNT_OF(depths_m); i++) {
        vec_t position = simulate_drift(layers, FORMAT("depth_m: %g", depths_m[i]), 100);
        expect_near(position.east, east_m[i], 1e-9);
        expect_near(position.north, 10, 1e-9);
    }
    cr_expect(
        strstr(fixture_get_load_error("ocean: {current: {layers: [{depth_m: 9}, {depth_m: 9}]}}"),
               "layers.1.depth_m"));
}

Test(ocean, tide_returns_a_drifter_after_one_period) {
    const char *tide = "{tides: [{speed_mps: 0.8, heading_deg: 90, period_s: 4000, peak_s: 1000}]}";
    expect_near(simulate_drift(tide, "", 2000).east, 0.8 * 4000 / PI, 1e-3);
    expect_near(vec_length(simulate_drift(tide, "", 4000)), 0, 1e-3);
}

Test(ocean, eddy_keeps_a_drifter_on_its_circle) {
    const char *eddy = "{eddies: [{north_m: 100, radius_m: 200, speed_mps: 0.5}]}";
    vec_t position = simulate_drift(eddy, "north_m: 300", 5000);
    expect_near(vec_distance(position, vec_add_scaled((vec_t){100, 0},
                                                      vec_from_heading(0.5 * 5000 / 200), 200)),
                0, 0.1);
    position = simulate_drift(eddy, "north_m: 500", 1);
    expect_near(position.east, 0.5 * 2 * exp(-1.5), 1e-6);
}

static simulation_fixture_t *open_two_buoys(const char *ocean_yaml, double range_m) {
    return fixture_open("{duration_s: 400, step_s: 1, ocean: {%s}, channel: {ranging_sd_m: 0, "
                        "fading: false}, vehicles: "
                        "[{id: a, model: buoy, start: {depth_m: 50}}, {id: b, model: buoy, start: "
                        "{depth_m: 50, east_m: %g}}]}",
                        ocean_yaml, range_m);
}

static Shoal__Passage measure_first_passage(simulation_fixture_t *fixture, double *measured_m) {
    test_traffic_t *traffic = test_controller_send_traffic(
        fixture, (test_traffic_t){.sender_count = 1, .packet_bytes = 32, .period_s = 10});
    fixture_run_to_end(fixture);
    *measured_m = traffic->receptions.count ? traffic->receptions.items[0].range_m : NAN;
    return fixture->passages.items[0];
}

// Mackenzie gives 1490.62 m/s here. At 25 kHz Francois and Garrison give 4.96 dB/km, and
// Thorp 6.10.
Test(ocean, delay_level_and_measured_range_depend_on_the_water) {
    double measured_m;
    Shoal__Passage baseline = measure_first_passage(open_two_buoys("", 1000), &measured_m);
    Shoal__Passage cool_water =
        measure_first_passage(open_two_buoys("water: {temperature_c: 10}", 1000), &measured_m);
    expect_near(cool_water.end_s - cool_water.sent_s - 0.256, 1000 / 1490.62, 1e-5);
    expect_near(cool_water.snr_db - baseline.snr_db, 6.10 - 4.96, 0.01);
    expect_near(measured_m, 1000, 1e-9);
    measure_first_passage(open_two_buoys("water: {temperature_c: 10}, sound_speed_mps: 1500", 1000),
                          &measured_m);
    expect_near(measured_m, 1000 * 1500 / 1490.62, 0.01);
}

Test(ocean, brackish_water_extends_the_range) {
    double measured_m;
    cr_expect_eq(measure_first_passage(open_two_buoys("", 4500), &measured_m).fate, FATE(RANGE));
    cr_expect_eq(
        measure_first_passage(open_two_buoys("water: {temperature_c: 8, salinity_psu: 8}", 4500),
                              &measured_m)
            .fate,
        FATE(DELIVERED));
}

Test(ocean, coastal_mission_rounds_the_headland_without_grounding) {
    simulation_fixture_t *fixture = fixture_open_builtin("coastal");
    const chart_t *chart = &fixture->state->chart;
    cr_assert(chart_blocks_sound(chart, fixture->state->bodies[0].position,
                                 box_get_centre(chart->search_area)));
    double min_altitude_m = INFINITY;
    while (fixture_step(fixture))
        for (const body_t *body = fixture->state->bodies;
             body < fixture->state->bodies + fixture->state->body_count; body++)
            min_altitude_m = min_double(
                min_altitude_m, seabed_get_depth_m(&chart->seabed, body->position) - body->depth_m);
    score_t score = fixture_run_to_end(fixture).score;
    cr_expect_eq(score.outcome, OUTCOME_SUCCESS);
    cr_expect_eq(score_get_metric(&score, "groundings"), 0);
    cr_expect_eq(score.collision_count, 0);
    cr_expect(min_altitude_m > 0);
}

Test(ocean, target_keeps_moving_and_avoids_the_shore) {
    simulation_fixture_t *fixture = fixture_open_builtin(
        "coastal", "vehicles=[{model: buoy, start: {north_m: -3000, depth_m: 12}}]",
        "goal={kind: none}", "target.speed_kn=6", "search_area.east_m=3900", "step_s=1");
    const body_t *target = world_state_find_object(fixture->state, OBJECT_TARGET);
    double distance_travelled_m = 0, nearest_m = 1000;
    while (fixture_step(fixture)) {
        vec_t shallow_point;
        cr_assert(seabed_get_depth_m(&fixture->state->chart.seabed, target->position) > 12);
        distance_travelled_m += vec_distance(target->position, target->previous_position);
        if (seabed_find_nearest_shallow(&fixture->state->chart.seabed, target->position, 12,
                                        nearest_m, &shallow_point))
            nearest_m = vec_distance(shallow_point, target->position);
    }
    expect_between(distance_travelled_m / (20000 * 6 * KNOT_MPS), 0.98, 1);
    expect_between(nearest_m, 0, 200);
}

Test(ocean, search_around_an_island_in_an_onshore_current_has_no_grounding) {
    simulation_fixture_t *fixture =
        fixture_open_builtin("coastal", "ocean.current.north_mps=0.3",
                             "search_area={south_m: 1200, north_m: 3200, west_m: 0, east_m: 2000}");
    for (uint64_t seed = 1; seed <= 6; seed++) {
        fixture_reset(fixture, seed);
        cr_expect_eq(GET_METRIC(fixture_run_to_end(fixture), "groundings"), 0, "seed %d",
                     (int)seed);
    }
}
