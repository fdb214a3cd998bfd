// Tests the leader and the followers of a leader-follower formation.
#include "proto/briefing.h"
#include "tests/support/simulation_fixture.h"

#include <string.h>

#define PID_OVERRIDE "follow.policy=pid"

static const body_t *get_leader(const simulation_fixture_t *fixture) {
    return leader_follower_get_leader(&fixture->runner.scenario->world->follow, fixture->state);
}

Test(follow, follower_briefing_has_its_station_but_not_the_route) {
    const briefing_t *briefings = fixture_open_builtin("follow-six")->runner.episode->briefings;
    cr_expect(strstr(briefings[0].settings_yaml, "route"));
    const briefing_t *last = &briefings[briefing_find_address(briefings, "starboard-3")];
    cr_expect_null(strstr(last->settings_yaml, "route"));
    vec_t station =
        vec_scale(vec_from_heading(radians(last->convoy->bearing_deg)), last->convoy->range_m);
    expect_near(station.north, 1.5 + 2 * 4, 1e-9);
    expect_near(station.east, -1.5 * sqrt(3), 1e-9);
}

Test(follow, rejects_invalid_settings_with_a_reason) {
    static const char *const cases[][2] = {
        {"vehicles: [{behaviour: follow}]", "expected a vehicle to follow"},
        {"vehicles: [{id: a, station: {range_m: 3}}]", "`behaviour: follow`"},
        {"vehicles: [{id: a}, {id: b, behaviour: follow}]", "more than goal.collision_m"},
        {"vehicles: [{id: a}, {id: b, behaviour: follow, station: {range_m: 30}}]", "usimmarine"},
        {"vehicles: [{behaviour: waypoints}]", "at least one waypoint"},
        {"follow: {leader: b}, vehicles: [{id: a}, {id: b, behaviour: follow}]", "does not follow"},
        {"follow: {polcy: pid}", "policy"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *message = fixture_get_load_error(FORMAT("{%s}", cases[i][0]));
        cr_expect(strstr(message, cases[i][1]), "%s", message);
    }
}

Test(follow, leader_respects_the_turn_rate_limit) {
    simulation_fixture_t *fixture =
        fixture_open_builtin("follow", PID_OVERRIDE, "follow.turn_dps=4");
    double max_turn_rate_dps = 0;
    for (double previous_heading_rad = radians(36.5); fixture_step(fixture);) {
        double heading_rad = get_leader(fixture)->heading_rad;
        max_turn_rate_dps = max_abs_error(
            max_turn_rate_dps, degrees(wrap_rad(heading_rad - previous_heading_rad)) / 0.1);
        previous_heading_rad = heading_rad;
    }
    expect_between(max_turn_rate_dps, 3, 4.5);
    cr_expect_eq(fixture_count_events(fixture, "waypoint", "leader"), 5);
}

Test(follow, leader_holds_its_track_in_a_cross_current) {
    simulation_fixture_t *fixture =
        fixture_open_builtin("follow", PID_OVERRIDE, "follow.route=[{north_m: 200, east_m: 0}]",
                             "vehicles.0.start.heading_deg=0", "ocean.current.east_mps=0.3");
    fixture_run_until(fixture, 100);
    expect_near(get_leader(fixture)->position.east, 0, 2);
    expect_near(degrees(get_leader(fixture)->heading_rad), -degrees(asin(0.3)), 2);
}

Test(follow, filter_estimates_current_and_sensor_biases) {
    run_result_t result = fixture_run_to_end(fixture_open_builtin(
        "follow", PID_OVERRIDE, "follow.route=[{north_m: 200, east_m: 150}]", "follow.settle_s=60",
        "ocean.current={north_mps: 0.24, east_mps: 0.18}",
        "vehicles.1.navigation={grade: cheap, heading_bias_deg: -12, speed_bias_mps: 0.2}"));
    expect_between(GET_METRIC(result, "straight_range_error_m"), 0, 0.4);
    expect_between(GET_METRIC(result, "straight_bearing_error_deg"), 0, 8);
}

Test(follow, dead_reckoning_holds_station_with_noiseless_sensors) {
    run_result_t result = fixture_run_to_end(fixture_open_builtin(
        "follow-improved", PID_OVERRIDE, "follow.estimator=reckoning", "channel.ranging_max_m=0",
        "vehicles.1.navigation={grade: cheap, heading_max_deg: 0, speed_max_mps: 0}",
        "vehicles.1.cameras=[{field_deg: 360, range_max_m: 0, bearing_max_deg: 0}]",
        "follow.route=[{north_m: 80, east_m: 60}]"));
    expect_between(GET_METRIC(result, "straight_range_error_m"), 0, 0.3);
}

// The leader turns twice while the follower has neither packets nor camera contacts from it.
Test(follow, follower_stops_after_leader_timeout_and_rejoins_on_reception) {
    simulation_fixture_t *fixture = fixture_open_builtin(
        "follow", "faults=[{kind: dropout, at_s: 20, for_s: 70}]", "follow.give_up_s=40",
        "follow.route.4.north_m=300", "follow.settle_s=260", "vehicles.1.cameras=[]");
    fixture_run_until(fixture, 89);
    const body_t *follower = &fixture->state->bodies[1];
    expect_between(vec_distance(follower->position, get_leader(fixture)->position), 15, 100);
    expect_near(follower->speed_mps, 0, 0.01);
    run_result_t result = fixture_run_to_end(fixture);
    cr_expect_eq(fixture_count_events(fixture, "gave_up", "follower"), 1);
    cr_expect(fixture_count_events(fixture, "leader_lost", NULL) &&
              fixture_count_events(fixture, "on_station", NULL));
    expect_between(GET_METRIC(result, "straight_range_error_m"), 0, 0.6);
}

Test(follow, one_model_holds_any_station) {
    static const double stations[][2] = {{3, 60}, {4, 0}, {9, -20}, {4, 110}};
    for (size_t i = 0; i < COUNT_OF(stations); i++) {
        run_result_t result = fixture_run_to_end(fixture_open_builtin(
            "follow", "follow.route=[{north_m: 120, east_m: 90}]", "follow.settle_s=90",
            "vehicles.1.cameras=[{kind: laser, field_deg: 360}]",
            FORMAT("vehicles.1.station={range_m: %g, bearing_deg: %g}", stations[i][0],
                   stations[i][1])));
        expect_between(GET_METRIC(result, "straight_range_error_m"), 0, 0.4);
        expect_between(GET_METRIC(result, "straight_bearing_error_deg"), 0, 6);
    }
}

Test(follow, crossing_columns_collide_only_without_clearance) {
    size_t collision_counts[2] = {0};
    for (size_t with_avoidance = 0; with_avoidance < 2; with_avoidance++) {
        simulation_fixture_t *fixture = fixture_open_builtin(
            "follow-six", "duration_s=40", "follow.route=[{north_m: 100, east_m: 0}]",
            "vehicles.1.station.bearing_deg=-60", "vehicles.2.station.bearing_deg=60",
            with_avoidance ? "seed=1" : "follow.clearance_m=0");
        collision_counts[with_avoidance] = fixture_run_to_end(fixture).score.collision_count;
    }
    cr_expect_gt(collision_counts[0], 0);
    cr_expect_eq(collision_counts[1], 0);
}
