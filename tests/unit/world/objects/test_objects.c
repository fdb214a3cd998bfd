// Tests the placement and motion of obstacles, targets and noise sources.
#include "tests/support/simulation_fixture.h"

Test(objects, mission_obstacles_match_the_benchmark) {
    simulation_fixture_t *fixture = fixture_open_builtin("mission");
    vec_t first_obstacle_position = fixture->state->chart.obstacles->position;
    for (uint64_t seed = 2; seed <= 40; seed++) {
        fixture_reset(fixture, seed);
        const chart_t *chart = &fixture->state->chart;
        vec_t start = fixture->state->bodies->position,
              goal = box_clamp_point(chart->search_area, start);
        size_t blocking_count = 0, high_weight_count = 0;
        for (const obstacle_t *obstacle = chart->obstacles;
             obstacle < chart->obstacles + chart->obstacle_count; obstacle++) {
            expect_between(obstacle->radius_m, 500, 2000);
            expect_between(obstacle->weight, 0.5, 1);
            cr_expect_eq(box_distance(chart->area, obstacle->position), 0);
            cr_expect_gt(box_distance(chart->search_area, obstacle->position), obstacle->radius_m);
            blocking_count +=
                segment_distance(start, goal, obstacle->position) < obstacle->radius_m;
            high_weight_count += obstacle->weight > 0.9;
        }
        cr_expect_geq(chart->obstacle_count, 20);
        cr_expect_geq(blocking_count, 3);
        expect_between(high_weight_count, 1, chart->obstacle_count - 1);
        cr_expect_gt(vec_distance(chart->obstacles->position, first_obstacle_position), 0);
        cr_expect_geq(vec_distance(start, goal), 45000);
        cr_expect_eq(vec_distance(box_get_size(chart->area), (vec_t){50000, 50000}), 0);
        cr_expect_eq(vec_distance(box_get_size(chart->search_area), (vec_t){10000, 10000}), 0);
        size_t noise_source_count = 0;
        for (size_t i = 0; i < fixture->state->objects.count; i++)
            noise_source_count +=
                fixture->state->objects.items[i].object_class == OBJECT_NOISE_SOURCE;
        cr_expect_eq(noise_source_count, 6);
    }
}

Test(objects, random_obstacles_avoid_the_target_start) {
    simulation_fixture_t *fixture =
        fixture_open("{obstacles: {random: {count: 100}}, target: {north_m: -9000, east_m: 3000}}");
    for (uint64_t seed = 1; seed <= 40; seed++) {
        fixture_reset(fixture, seed);
        vec_t position = world_state_find_object(fixture->state, OBJECT_TARGET)->position;
        cr_expect_not(chart_blocks_sound(&fixture->state->chart, position, position), "seed %d",
                      (int)seed);
    }
}

Test(objects, straight_target_holds_its_course_and_speed) {
    simulation_fixture_t *fixture =
        fixture_open("{duration_s: 3600, target: {motion: straight, speed_kn: 10, "
                     "north_m: 0, east_m: 500, heading_deg: 90}}");
    fixture_run_to_end(fixture);
    expect_near(vec_distance(world_state_find_object(fixture->state, OBJECT_TARGET)->position,
                             (vec_t){0, 500 + 18520}),
                0, 1e-6);
}

Test(objects, zigzag_alternates_turns_after_legs_of_60_to_180_s) {
    simulation_fixture_t *fixture =
        fixture_open("{duration_s: 20000, vehicles: [{model: buoy}], target: {turn_deg: "
                     "45, north_m: 0, east_m: 0}}");
    const body_t *target = world_state_find_object(fixture->state, OBJECT_TARGET);
    double heading_rad = target->heading_rad, straight_s = 0, turn_deg = 0, last_turn_deg = 0,
           max_turn_rate_dps = 0;
    statistics_t leg_durations = {0};
    fixture_step(fixture);
    while (fixture_step(fixture)) {
        double change_deg = degrees(wrap_rad(target->heading_rad - heading_rad));
        heading_rad = target->heading_rad;
        max_turn_rate_dps = max_abs_error(max_turn_rate_dps, change_deg / 0.1);
        if (change_deg != 0 && straight_s > 0) {
            expect_between(straight_s, 59.8, 180.1);
            statistics_add(&leg_durations, straight_s);
        } else if (change_deg == 0 && turn_deg != 0) {
            expect_near(fabs(turn_deg), 45, 1e-6);
            cr_expect_leq(turn_deg * last_turn_deg, 0);
            last_turn_deg = turn_deg;
        }
        straight_s = change_deg == 0 ? straight_s + 0.1 : 0;
        turn_deg = change_deg == 0 ? 0 : turn_deg + change_deg;
    }
    expect_near(max_turn_rate_dps, 3, 1e-6);
    expect_near(statistics_get_mean(leg_durations), 120, 4 * 34.6 / sqrt(leg_durations.count));
    expect_near(statistics_get_sd(leg_durations), 34.6, 6);
}

Test(objects, target_and_noise_sources_stay_in_the_search_area) {
    simulation_fixture_t *fixture =
        fixture_open("{step_s: 1, duration_s: 30000, vehicles: [{model: buoy}], "
                     "noise_sources: {count: 6}, target: {speed_kn: 6}}");
    double max_outside_m = 0;
    for (uint64_t seed = 1; seed <= 5; seed++)
        for (fixture_reset(fixture, seed); fixture_step(fixture);)
            for (size_t i = 1; i < fixture->state->body_count; i++)
                max_outside_m =
                    max_abs_error(max_outside_m, box_distance(fixture->state->chart.search_area,
                                                              fixture->state->bodies[i].position));
    expect_between(max_outside_m, 0, 0);
}

static double measure_fleeing_course_deg(double distance_m) {
    simulation_fixture_t *fixture = fixture_open(
        "{duration_s: 55, target: {motion: flee, speed_kn: 0, north_m: 0, east_m: 0, "
        "heading_deg: 100}, vehicles: [{id: north, model: buoy, start: {north_m: %g}}, "
        "{id: east, model: buoy, start: {east_m: %g}}]}",
        distance_m, distance_m);
    fixture_run_until(fixture, 10);
    expect_between(
        rad_to_compass_deg(world_state_find_object(fixture->state, OBJECT_TARGET)->heading_rad),
        100 - 1e-9, 130 + 1e-9);
    fixture_run_to_end(fixture);
    return rad_to_compass_deg(world_state_find_object(fixture->state, OBJECT_TARGET)->heading_rad);
}

Test(objects, target_flees_through_the_widest_gap_between_vehicles_within_800_m) {
    expect_near(measure_fleeing_course_deg(799), 225, 1e-6);
    expect_near(measure_fleeing_course_deg(801), 100, 1e-6);
}

Test(objects, capture_and_surround_starts_match_the_benchmarks) {
    simulation_fixture_t *fixture = fixture_open_builtin("capture");
    for (uint64_t seed = 1; seed <= 50; seed++) {
        fixture_reset(fixture, seed);
        expect_between(vec_length(world_state_find_object(fixture->state, OBJECT_TARGET)->position),
                       1500, 2500);
    }
    static const vec_t expected_positions[] = {{-866, 0}, {866, 0}, {0, 500}, {0, -500}};
    const world_state_t *state = fixture_open_builtin("surround")->state;
    for (size_t index = 0; index < COUNT_OF(expected_positions); index++) {
        double nearest_m = INFINITY;
        for (size_t i = 0; i < state->vehicle_count; i++)
            nearest_m = min_double(
                nearest_m, vec_distance(state->bodies[i].position, expected_positions[index]));
        expect_between(nearest_m, 0, 0.1);
    }
}
