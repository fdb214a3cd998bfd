// Tests the `waypoints` behaviour.
#include "tests/support/simulation_fixture.h"

#include <string.h>

// Runs until the vehicle `id` has passed `waypoint_count` waypoints. Returns the array of bodies.
static const body_t *run_until_waypoint(simulation_fixture_t *fixture, const char *id,
                                        size_t waypoint_count) {
    for (size_t checked_event_count = 0; fixture_step(fixture);
         checked_event_count = fixture->events.count)
        if (checked_event_count < fixture->events.count &&
            fixture_count_events(fixture, "waypoint", id) >= waypoint_count)
            return fixture->state->bodies;
    cr_assert_fail("%s passed only %zu waypoints", id,
                   fixture_count_events(fixture, "waypoint", id));
    return NULL;
}

Test(waypoints, every_model_reaches_each_waypoint_in_a_current) {
    static const struct {
        const char *model;
        double side_m;
    } cases[] = {{"remus100", 300}, {"usimmarine", 100}, {"interceptor", 1500}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double side_m = cases[i].side_m;
        const vec_t positions[] = {{side_m, 0}, {side_m, side_m}, {0, -side_m}};
        simulation_fixture_t *fixture = fixture_open(
            "{duration_s: 3000, ocean: {current: {north_mps: 0.3, east_mps: -0.4}}, vehicles: "
            "[{model: %s, behaviour: waypoints, waypoints: [{north_m: %g, east_m: 0}, {north_m: "
            "%g, east_m: %g}, {north_m: 0, east_m: %g}]}]}",
            cases[i].model, side_m, side_m, side_m, -side_m);
        for (size_t j = 0; j < COUNT_OF(positions); j++)
            expect_between(
                vec_distance(run_until_waypoint(fixture, "auv", j + 1)->position, positions[j]), 0,
                6);
        cr_expect_eq(fixture_count_events(fixture, "route_end", "auv"), 1);
    }
}

Test(waypoints, depth_and_speed_persist_until_overridden) {
    simulation_fixture_t *fixture = fixture_open(
        "{duration_s: 3000, vehicles: [{behaviour: waypoints, route: {speed_mps: 1}, waypoints: "
        "[{north_m: 300, east_m: 0}, {north_m: 900, east_m: 0, depth_m: 35, speed_mps: 2}, "
        "{north_m: 1500, east_m: 0}]}]}");
    const body_t *body = run_until_waypoint(fixture, "auv", 1);
    expect_near(body->depth_m, 20, 1);
    expect_near(body->speed_mps, 1, 0.05);
    run_until_waypoint(fixture, "auv", 3);
    expect_near(body->depth_m, 35, 1);
    expect_near(body->speed_mps, 2, 0.05);
}

Test(waypoints, keeps_station_while_waiting_and_after_the_route) {
    for (int current_tenths_mps = 0; current_tenths_mps <= 6; current_tenths_mps += 3) {
        simulation_fixture_t *fixture = fixture_open(
            "{duration_s: 4000, ocean: {current: {east_mps: 0.%d}}, vehicles: [{behaviour: "
            "waypoints, waypoints: [{north_m: 300, east_m: 0, wait_s: 900}, {north_m: 600, east_m: "
            "0}]}]}",
            current_tenths_mps);
        const body_t *body = run_until_waypoint(fixture, "auv", 1);
        double max_distance_m = 0;
        for (double end_time_s = fixture->state->time_s + 900; fixture->state->time_s < end_time_s;
             fixture_step(fixture))
            max_distance_m =
                max_abs_error(max_distance_m, vec_distance(body->position, (vec_t){300, 0}));
        for (run_until_waypoint(fixture, "auv", 2); fixture_step(fixture);)
            max_distance_m =
                max_abs_error(max_distance_m, vec_distance(body->position, (vec_t){600, 0}));
        expect_between(max_distance_m, 0, 2.5 * 18.5);
    }
}

Test(waypoints, lap_count_is_respected_and_zero_is_unlimited) {
    static const size_t cases[][2] = {{0, 14}, {1, 2}, {2, 4}, {3, 6}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        simulation_fixture_t *fixture = fixture_open(
            "{duration_s: 1500, vehicles: [{model: usimmarine, behaviour: waypoints, route: {laps: "
            "%zu, speed_mps: 1, pass_m: 1}, waypoints: [{north_m: 100, east_m: 0}, {north_m: 0, "
            "east_m: 0}]}]}",
            cases[i][0]);
        fixture_run_to_end(fixture);
        expect_near(fixture_count_events(fixture, "waypoint", "auv"), (double)cases[i][1], !i);
        cr_expect_eq(fixture_count_events(fixture, "route_end", "auv"), i > 0);
    }
}

Test(waypoints, each_lap_avoids_an_obstacle) {
    simulation_fixture_t *fixture = fixture_open(
        "{duration_s: 4000, obstacles: {list: [{north_m: 500, radius_m: 150}]}, vehicles: "
        "[{behaviour: waypoints, route: {laps: 2, berth_m: 50}, waypoints: [{north_m: 1000, "
        "east_m: 0}, "
        "{north_m: 0, east_m: 0}]}]}");
    double min_distance_m = INFINITY;
    while (fixture_step(fixture))
        min_distance_m = min_double(
            min_distance_m, vec_distance(fixture->state->bodies->position, (vec_t){500, 0}));
    expect_between(min_distance_m, 150 + 45, 150 + 70);
    cr_expect_eq(fixture_count_events(fixture, "waypoint", "auv"), 4);
}

Test(waypoints, group_keeps_its_layout) {
    simulation_fixture_t *fixture = fixture_open(
        "{vehicles: [{id: other, model: buoy, start: {east_m: -500}}, {count: 2, spacing_m: 80, "
        "behaviour: waypoints, waypoints: [{north_m: 400, east_m: 100}]}]}");
    expect_between(
        vec_distance(run_until_waypoint(fixture, "auv-2", 1)[2].position, (vec_t){400, 180}), 0, 6);
}

Test(waypoints, leads_a_leader_follower_formation) {
    run_result_t result = fixture_run_to_end(
        fixture_open_builtin("follow", "follow.policy=pid", "vehicles.0.route.speed_mps=1",
                             "vehicles.0.waypoints=[{north_m: 103, east_m: 74}]"));
    expect_between(result.sim_time_s, 115, 135);
    expect_between(GET_METRIC(result, "straight_range_error_m"), 0, 1);
}

Test(waypoints, rejects_invalid_settings_with_a_reason) {
    static const char *const cases[][2] = {
        {"waypoints: [{north_m: 900, east_m: 0}]", "vehicles.0.waypoints.0: expected open water"},
        {"waypoints: [{north_m: 9, east_m: 0, speed_mps: 3}]", "2.55 m/s that a remus100 can make"},
        {"waypoints: [{north_m: 9, east_m: 0, depth_m: 300}]", "above the seabed"},
        {"waypoints: [{north_m: 9, east_m: 0}], route: {laps: 2}", "at least two waypoints"},
        {"waypoints: [{north_m: 9}]", "east_m"},
        {"waypoints: [{north_m: 9, east_m: 0}], model: buoy", "a model that can steer"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *message = fixture_get_load_error(
            FORMAT("{obstacles: {list: [{north_m: 1000}]}, vehicles: [{behaviour: waypoints, %s}]}",
                   cases[i][0]));
        cr_expect(strstr(message, cases[i][1]), "%s", message);
    }
}
