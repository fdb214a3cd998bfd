// Tests collision detection and goal evaluation.
#include "core/rng.h"
#include "tests/support/simulation_fixture.h"

static run_result_t run_head_on_pass(double lateral_offset_m, double depth_offset_m,
                                     const char *extra_yaml) {
    const char *vehicle_yaml = "model: usimmarine, script: [{thrust_pct: 40}]";
    return fixture_run_to_end(fixture_open(
        "{duration_s: 100, vehicles: [{id: a, %s}, {id: b, %s, start: {north_m: 201.3, "
        "east_m: %g, depth_m: %g, heading_deg: 180}}], %s}",
        vehicle_yaml, vehicle_yaml, lateral_offset_m, 20 + depth_offset_m, extra_yaml));
}

Test(evaluation, two_vehicles_within_10_m_count_as_one_collision) {
    run_result_t hit = run_head_on_pass(9.9, 0, ""), missed = run_head_on_pass(10.1, 0, "");
    cr_expect_eq(hit.score.collision_count, 1);
    cr_expect_eq(hit.sim_time_s, 100);
    cr_expect_eq(missed.score.collision_count, 0);
    expect_near(GET_METRIC(missed, "min_separation_m"), 10.1, 1e-9);
    cr_expect_eq(run_head_on_pass(0, 11, "").score.collision_count, 0);
    cr_expect_eq(run_head_on_pass(0, 0, "faults: [{kind: kill, at_s: 30, vehicles: [b]}]")
                     .score.collision_count,
                 0);
}

Test(evaluation, detects_collisions_between_ticks) {
    cr_expect_eq(
        run_head_on_pass(0, 0, "step_s: 1, goal: {collision_m: 0.01}").score.collision_count, 1);
    cr_expect_eq(
        run_head_on_pass(50, 0, "step_s: 1, obstacles: {list: [{north_m: 77.7, radius_m: 0.01}]}")
            .score.collision_count,
        1);
}

Test(evaluation, detects_noise_source_collision_between_ticks) {
    const char *scene_yaml =
        "step_s: 10, duration_s: 100, noise_sources: {count: 1, radius_m: 1}, "
        "search_area: {south_m: 5000, north_m: 15000, west_m: 5000, east_m: 15000}";
    simulation_fixture_t *baseline = fixture_open("{%s, vehicles: [{model: buoy}]}", scene_yaml);
    fixture_run_until(baseline, 50);
    const body_t *source = &baseline->state->bodies[1];
    vec_t midpoint = vec_scale(vec_add(source->previous_position, source->position), 0.5);
    simulation_fixture_t *fixture =
        fixture_open("{%s, vehicles: [{model: buoy, start: {north_m: %.3f, east_m: %.3f}}]}",
                     scene_yaml, midpoint.north, midpoint.east);
    cr_expect_eq(fixture_run_to_end(fixture).score.collision_count, 1);
}

Test(evaluation, collision_sweep_matches_brute_force) {
    enum { VEHICLE_COUNT = 40 };
    const char *vehicles_yaml = "";
    rng_t rng = rng_create_stream(1, "positions", "");
    for (int i = 0; i < VEHICLE_COUNT; i++) {
        vec_t position = rng_uniform_in_box(&rng, (box_t){{0, 0}, {800, 800}});
        vehicles_yaml = FORMAT("%s{id: v%d, model: interceptor, start: {north_m: %g, east_m: %g, "
                               "heading_deg: %g}, script: [{speed_mps: 6.2, rudder_deg: %d}]},",
                               vehicles_yaml, i, position.north, position.east,
                               rng_uniform_range(&rng, 0, 360), i % 9 - 4);
    }
    simulation_fixture_t *fixture =
        fixture_open("{duration_s: 200, vehicles: [%s]}", vehicles_yaml);
    bool has_collided[VEHICLE_COUNT][VEHICLE_COUNT] = {{false}};
    size_t pair_count = 0;
    for (bool is_running = true; is_running;) {
        is_running = fixture_step(fixture);
        for (int i = 0; i < VEHICLE_COUNT; i++)
            for (int j = 0; j < i; j++) {
                const body_t *a = &fixture->state->bodies[i], *b = &fixture->state->bodies[j];
                bool is_near =
                    segment_distance(vec_sub(a->previous_position, b->previous_position),
                                     vec_sub(a->position, b->position), (vec_t){0, 0}) < 10;
                pair_count += is_near && !has_collided[i][j];
                has_collided[i][j] |= is_near;
            }
    }
    cr_expect_gt(pair_count, 5);
    cr_expect_eq(fixture_run_to_end(fixture).score.collision_count, pair_count);
    cr_expect_eq(fixture_count_events(fixture, "collision", NULL), pair_count);
}

// Runs three buoys around a stationary target at the origin: two to its south, and c at
// `c_north_m`.
static run_result_t run_goal_scenario(const char *goal_yaml, double c_north_m,
                                      const char *extra_yaml) {
    return fixture_run_to_end(fixture_open(
        "{duration_s: 100, goal: {%s}, target: {speed_kn: 0, north_m: 0, east_m: 0}, vehicles: "
        "[{id: a, model: buoy, start: {north_m: -100, east_m: 100}}, {id: b, model: buoy, start: "
        "{north_m: -100, east_m: -100}}, {id: c, model: buoy, start: {north_m: %g}}], %s}",
        goal_yaml, c_north_m, extra_yaml));
}

Test(evaluation, near_goal_requires_three_vehicles_within_200_m) {
    cr_expect_eq(run_goal_scenario("kind: near", -199, "").score.outcome, OUTCOME_SUCCESS);
    run_result_t apart = run_goal_scenario("kind: near", -201, "");
    cr_expect_eq(apart.score.outcome, OUTCOME_TIMEOUT);
    cr_expect(isnan(GET_METRIC(apart, "time_to_capture_s")));
    expect_near(GET_METRIC(apart, "closest_approach_m"), 100 * sqrt(2), 1e-9);
    cr_expect_eq(run_goal_scenario("kind: near, vehicles: 2", -201, "").score.outcome,
                 OUTCOME_SUCCESS);
}

Test(evaluation, surround_goal_requires_target_inside_convex_hull_throughout_the_hold) {
    const char *goal_yaml = "kind: surround, hold_s: 60";
    run_result_t held = run_goal_scenario(goal_yaml, 1, "");
    cr_expect_eq(held.score.outcome, OUTCOME_SUCCESS);
    expect_near(GET_METRIC(held, "time_to_capture_s"), 60, 1e-9);
    cr_expect_eq(run_goal_scenario(goal_yaml, -1, "").score.outcome, OUTCOME_TIMEOUT);
    cr_expect_eq(run_goal_scenario(goal_yaml, 201, "").score.outcome, OUTCOME_TIMEOUT);
    cr_expect_eq(run_goal_scenario(FORMAT("%s, collision_m: 150", goal_yaml), 1, "").score.outcome,
                 OUTCOME_FAILED);
}

Test(evaluation, hold_timer_restarts_when_interrupted) {
    const char *yaml = "{duration_s: 300, goal: {kind: near, vehicles: 1, radius_m: 20, hold_s: "
                       "%g}, target: {speed_kn: 0, north_m: 0, east_m: 0}, vehicles: [{script: "
                       "[{rpm: 1525, rudder_deg: 15}]}]}";
    cr_expect_eq(fixture_run_to_end(fixture_open(yaml, 14.0)).score.outcome, OUTCOME_SUCCESS);
    cr_expect_eq(fixture_run_to_end(fixture_open(yaml, 30.0)).score.outcome, OUTCOME_TIMEOUT);
}

Test(evaluation, run_fails_when_too_few_vehicles_remain) {
    run_result_t result =
        run_goal_scenario("kind: near", 500, "faults: [{kind: kill, at_s: 7, vehicles: [a]}]");
    cr_expect_eq(result.score.outcome, OUTCOME_FAILED);
    expect_near(result.sim_time_s, 7, 1e-9);
}

Test(evaluation, run_without_a_goal_succeeds_at_its_end) {
    run_result_t result = run_goal_scenario("kind: none", 1, "");
    cr_expect_eq(result.score.outcome, OUTCOME_SUCCESS);
    cr_expect_eq(result.sim_time_s, 100);
}
