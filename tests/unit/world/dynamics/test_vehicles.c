// Tests vehicles in a running world: autopilots, depth limits, SIMD widths and simple behaviours.
#include "tests/support/simulation_fixture.h"

#include <stdlib.h>

static void expect_turn_through_north(const char *model_name, double step_s, double from_deg,
                                      double to_deg) {
    simulation_fixture_t *fixture =
        fixture_open("{duration_s: 300, step_s: %g, vehicles: [{model: %s, start: "
                     "{heading_deg: %g}, script: [{heading_deg: %g, speed_mps: 1.8}]}]}",
                     step_s, model_name, from_deg, to_deg);
    const body_t *body = fixture->state->bodies;
    double max_heading_rad = 0;
    while (fixture_step(fixture))
        max_heading_rad = max_abs_error(max_heading_rad, wrap_rad(body->heading_rad));
    expect_between(degrees(max_heading_rad), 30 - 1e-9, 35);
    expect_near(rad_to_compass_deg(body->heading_rad), to_deg, 0.1);
    expect_near(body->speed_mps, 1.8, 0.03);
    expect_near(body->depth_m, 20, 0.2);
}

Test(vehicles, heading_autopilot_takes_the_shorter_turn_at_any_valid_step) {
    static const struct {
        const char *model;
        double step_s;
    } cases[] = {{"remus100", 0.1},     {"remus100", 0.02},  {"interceptor", 0.1},
                 {"interceptor", 0.24}, {"usimmarine", 0.1}, {"usimmarine", 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_turn_through_north(cases[i].model, cases[i].step_s, 330, 30);
        expect_turn_through_north(cases[i].model, cases[i].step_s, 30, 330);
    }
}

Test(vehicles, heading_due_south_is_held_across_wraparound) {
    simulation_fixture_t *fixture =
        fixture_open("{duration_s: 200, vehicles: [{start: {heading_deg: 170}, script: "
                     "[{heading_deg: -180, speed_mps: 2}]}]}");
    fixture_run_until(fixture, 60);
    double max_error_deg = 0;
    while (fixture_step(fixture))
        max_error_deg = max_abs_error(
            max_error_deg, rad_to_compass_deg(fixture->state->bodies->heading_rad) - 180);
    expect_between(max_error_deg, 0, 0.1);
}

Test(vehicles, depth_steps_settle_at_every_speed) {
    static const struct {
        const char *model;
        double speed_mps, settling_time_s;
    } cases[] = {{"remus100", 0.85, 3000}, {"remus100", 1.2, 1500},  {"remus100", 1.8, 1000},
                 {"remus100", 2.55, 1000}, {"interceptor", 3, 2500}, {"interceptor", 6.17, 2500}};
    static const double depths_m[] = {20, 100, 220};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (size_t j = 0; j < COUNT_OF(depths_m); j++) {
            simulation_fixture_t *fixture = fixture_open(
                "{duration_s: %g, ocean: {depth_m: 500}, vehicles: [{model: %s, start: {depth_m: "
                "120}, script: [{depth_m: %g, speed_mps: %g}]}]}",
                cases[i].settling_time_s + 200, cases[i].model, depths_m[j], cases[i].speed_mps);
            fixture_run_until(fixture, cases[i].settling_time_s);
            double max_error_m = 0;
            while (fixture_step(fixture))
                max_error_m =
                    max_abs_error(max_error_m, fixture->state->bodies->depth_m - depths_m[j]);
            cr_expect(max_error_m < 0.5, "a %s at %g m/s is %g m off %g m", cases[i].model,
                      cases[i].speed_mps, max_error_m, depths_m[j]);
        }
}

Test(vehicles, depth_is_clamped_at_the_surface_and_recovers) {
    simulation_fixture_t *fixture =
        fixture_open("{duration_s: 900, ocean: {depth_m: 40}, vehicles: [{script: [{rpm: 1525, "
                     "stern_deg: -15}, {at_s: 200, depth_m: 20}]}]}");
    double min_depth_m = INFINITY;
    while (fixture_step(fixture))
        min_depth_m = min_double(min_depth_m, fixture->state->bodies->depth_m);
    cr_expect_eq(min_depth_m, 0);
    expect_near(fixture->state->bodies->depth_m, 20, 0.2);
}

Test(vehicles, full_astern_stays_within_the_collision_speed_bound) {
    simulation_fixture_t *fixture =
        fixture_open("{duration_s: 300, vehicles: [{start: {speed_mps: 2.5}, script: "
                     "[{rpm: -1525}, {at_s: 100, rudder_deg: 15, stern_deg: 15}]}]}");
    const body_t *body = fixture->state->bodies;
    double max_speed_mps = 0;
    while (fixture_step(fixture)) {
        max_speed_mps = max_abs_error(max_speed_mps, body->speed_mps);
        if (fixture->state->tick == 1000)
            expect_between(body->position.north, -500, -100);
    }
    expect_between(max_speed_mps, 2.5, 2 * 2.554);
}

Test(vehicles, buoy_is_fixed_and_drifter_moves_with_the_current) {
    simulation_fixture_t *fixture = fixture_open(
        "{duration_s: 100, ocean: {current: {north_mps: 0.3, east_mps: -0.4}}, vehicles: [{id: b, "
        "model: buoy, start: {north_m: 500}}, {id: d, model: drifter}]}");
    fixture_run_to_end(fixture);
    const body_t *buoy = &fixture->state->bodies[0], *drifter = &fixture->state->bodies[1];
    cr_expect_eq(vec_distance(buoy->position, (vec_t){500, 0}), 0);
    expect_near(buoy->speed_mps, 0.5, 1e-12);
    expect_near(vec_distance(drifter->position, (vec_t){30, -40}), 0, 1e-9);
    cr_expect_eq(drifter->speed_mps, 0);
}

static run_result_t run_every_model(size_t simd_width) {
    const char *groups_yaml = "";
    for (int model_index = 0; vehicle_models[model_index]; model_index++)
        groups_yaml =
            FORMAT("%s{id: v%d, model: %s, count: %d, behaviour: patrol, start: {depth_m: %d}}, ",
                   groups_yaml, model_index, vehicle_models[model_index]->name, 9 + model_index,
                   20 + 30 * model_index);
    setenv("SHOAL_LANES", FORMAT("%zu", simd_width), 1);
    return fixture_run_to_end(
        fixture_open("{duration_s: 150, ocean: {current: {east_mps: 0.2}}, vehicles: [%s{id: "
                     "astern, count: 5, script: [{rpm: -900, stern_deg: 9}]}]}",
                     groups_yaml));
}

// Skips the test if the CPU does not support `simd_width`.
static void expect_scalar_digest(size_t simd_width) {
    size_t supported_width = simd_width;
    dynamics_select_model(0, &supported_width);
    if (supported_width < simd_width)
        cr_skip_test("this CPU does not support %zu SIMD lanes", simd_width);
    run_result_t scalar_result = run_every_model(1), simd_result = run_every_model(simd_width);
    cr_expect_str_eq(simd_result.digest, scalar_result.digest);
}

Test(vehicles, two_simd_lanes_give_the_scalar_digest) {
    expect_scalar_digest(2);
}

Test(vehicles, four_simd_lanes_give_the_scalar_digest) {
    expect_scalar_digest(4);
}

Test(vehicles, eight_simd_lanes_give_the_scalar_digest) {
    expect_scalar_digest(8);
}

Test(vehicles, adding_a_vehicle_changes_no_other_track) {
    const char *vehicle_yaml = "{id: a, behaviour: patrol}";
    const char *scene_yaml =
        "duration_s: 200, target: {speed_kn: 6}, "
        "search_area: {south_m: 5000, north_m: 15000, west_m: 5000, east_m: 15000}";
    simulation_fixture_t *one_vehicle =
        fixture_open("{%s, vehicles: [%s]}", scene_yaml, vehicle_yaml);
    simulation_fixture_t *two_vehicles =
        fixture_open("{%s, vehicles: [{id: b, behaviour: patrol, start: {east_m: 900}}, %s]}",
                     scene_yaml, vehicle_yaml);
    fixture_run_to_end(one_vehicle);
    fixture_run_to_end(two_vehicles);
    cr_expect_eq(vec_distance(one_vehicle->state->bodies[0].position,
                              two_vehicles->state->bodies[1].position),
                 0);
    cr_expect_eq(
        vec_distance(world_state_find_object(one_vehicle->state, OBJECT_TARGET)->position,
                     world_state_find_object(two_vehicles->state, OBJECT_TARGET)->position),
        0);
}

Test(vehicles, script_step_applies_at_the_first_tick_at_or_after_its_time) {
    simulation_fixture_t *fixture =
        fixture_open("{duration_s: 5, vehicles: [{model: usimmarine, script: [{at_s: "
                     "0.7, send_bytes: 4}, {at_s: 1.25, thrust_pct: 40}]}]}");
    fixture_run_until(fixture, 1.3);
    cr_expect_eq(fixture->state->bodies->speed_mps, 0);
    fixture_step(fixture);
    expect_near(fixture->state->bodies->speed_mps, 0.025, 1e-12);
}

Test(vehicles, patrol_visits_its_corners_in_order) {
    static const vec_t corners[] = {{0, 100}, {-100, 100}, {-100, 0}, {0, 0}};
    simulation_fixture_t *fixture =
        fixture_open("{duration_s: 900, vehicles: [{model: usimmarine, behaviour: "
                     "patrol, start: {heading_deg: 90}}]}");
    size_t visited_count = 0;
    double max_outside_m = 0;
    while (fixture_step(fixture)) {
        vec_t position = fixture->state->bodies->position;
        visited_count += vec_distance(position, corners[visited_count % 4]) < 6;
        max_outside_m =
            max_abs_error(max_outside_m, box_distance((box_t){{-100, 0}, {0, 100}}, position));
    }
    expect_between(visited_count, 12, 14);
    expect_between(max_outside_m, 0, 5);
    cr_expect_eq(fixture_run_to_end(fixture).decision_count,
                 900 / 0.25 + 1); // plus one by the coordinator
}

Test(vehicles, killed_vehicle_loses_power_and_makes_no_more_decisions) {
    simulation_fixture_t *fixture =
        fixture_open("{duration_s: 100, faults: [{kind: kill, at_s: 10}], vehicles: "
                     "[{model: usimmarine, behaviour: patrol}]}");
    fixture_run_until(fixture, 9.9);
    expect_between(fixture->state->bodies->speed_mps, 1, 1.6);
    cr_expect_eq(fixture_run_to_end(fixture).decision_count, 10 / 0.25 + 1);
    expect_near(fixture->state->bodies->speed_mps, 0, 1e-6);
}
