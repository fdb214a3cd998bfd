// Tests the search map and the planners that choose the next search leg.
#include "coordinator/planning/search_planner.h"
#include "tests/support/simulation_fixture.h"

Test(search_planner, entropy_is_one_bit_at_even_odds_and_none_at_certainty) {
    expect_near(odds_to_entropy(1), 1, 1e-12);
    expect_near(odds_to_entropy(0.25), 0.721928094887, 1e-11);
    expect_near(odds_to_entropy(4), 0.721928094887, 1e-11);
    cr_expect(odds_to_entropy(0) == 0 && odds_to_entropy(1e300) == 0);
}

static double get_odds(const search_map_t *map, double north_m, double east_m) {
    size_t cell_index = 0;
    cr_assert(raster_find_cell(&map->raster, (vec_t){north_m, east_m}, &cell_index));
    return map->odds[cell_index];
}

Test(search_planner, empty_ping_multiplies_the_odds_by_the_miss_probability) {
    search_map_t map =
        search_map_new(get_test_arena(), fixture_build_mission(fixture_open_builtin("mission")));
    vehicle_report_t earlier = {.time_s = 100, .pose = {{42000, 42000}, 0}, .sonar_on = true},
                     later = earlier;
    later.time_s = 110;
    search_map_fuse_report(&map, &earlier, &later);
    expect_near(get_odds(&map, 42800, 42000), 0.2 * 0.2, 1e-12);
    cr_expect_eq(get_odds(&map, 41200, 42000), 1);
    cr_expect_eq(get_odds(&map, 44000, 42000), 1);

    // No ping counts twice.
    search_map_fuse_report(&map, &later, &later);
    expect_near(get_odds(&map, 42800, 42000), 0.2 * 0.2, 1e-12);

    later.fix_count = 1;
    later.fixes[0].position = (vec_t){42800, 42000};
    search_map_fuse_report(&map, NULL, &later);
    cr_expect_gt(get_odds(&map, 42800, 42000), 1);
}

Test(search_planner, search_map_diffuses_and_returns_to_its_prior) {
    search_map_t map =
        search_map_new(get_test_arena(), fixture_build_mission(fixture_open_builtin("mission")));
    search_map_reset_to_gaussian(&map, (vec_t){42000, 42000}, 300);
    double peak_odds = get_odds(&map, 42000, 42000), neighbour_odds = get_odds(&map, 43500, 42000);
    search_map_predict(&map, 300);
    cr_expect_lt(get_odds(&map, 42000, 42000), peak_odds / 2);
    cr_expect_gt(get_odds(&map, 43500, 42000), 2 * neighbour_odds);
    for (int time_s = 600; time_s <= 60000; time_s += 300)
        search_map_predict(&map, time_s);
    expect_near(get_odds(&map, 42000, 42000), 1, 1e-3);
    expect_near(get_odds(&map, 37001, 46999), 1, 1e-3);
}

// Returns the end of the next leg, relative to a start at the centre of the search area heading
// north.
static vec_t plan_next_goal(const search_map_t *map, uint64_t seed) {
    formation_plan_t plan;
    formation_plan_init(&plan, map->mission);
    search_planner_t planner =
        search_planner_new(get_test_arena(), map, &plan, rng_create_stream(seed, "search", ""));
    timed_leg_t previous_leg = formation_plan_schedule_leg(
        &plan, (leg_t){{{41990, 42000}, 0}, plan.formation.turn_radius_m, 0, 10}, 0, true, false);
    leg_t leg = search_planner_plan_next_leg(&planner, &previous_leg, 1, previous_leg.end_s);
    return vec_sub(leg_get_end_pose(&leg).position, (vec_t){42000, 42000});
}

Test(search_planner, entropy_planner_chooses_the_furthest_cell_of_one_of_eight_rays) {
    search_map_t map = search_map_new(get_test_arena(), fixture_build_mission(fixture_open_builtin(
                                                            "mission", "search.planner=entropy")));
    unsigned ray_mask = 0;
    for (uint64_t seed = 1; seed <= 80; seed++) {
        vec_t goal = plan_next_goal(&map, seed);
        double ray = rad_to_compass_deg(vec_bearing(goal)) / 45;
        expect_near(ray, round(ray), 0.06);
        expect_between(max_double(fabs(goal.north), fabs(goal.east)), 4500, 5000);
        ray_mask |= 1U << ((int)round(ray) % 8);
    }
    cr_expect_eq(ray_mask, 0xff);
}

Test(search_planner, entropy_planner_prefers_uncertainty_to_distance) {
    search_map_t map = search_map_new(get_test_arena(), fixture_build_mission(fixture_open_builtin(
                                                            "mission", "search.planner=entropy")));
    for (size_t cell_index = 0; cell_index < raster_get_cell_count(&map.raster); cell_index++) {
        double distance_m =
            vec_distance(raster_get_cell_centre(&map.raster, cell_index), (vec_t){42000, 42000});
        map.odds[cell_index] = distance_m < 2700 ? 50 : distance_m < 3500 ? 1 : 0.02;
    }
    for (uint64_t seed = 1; seed <= 20; seed++)
        expect_between(vec_length(plan_next_goal(&map, seed)), 2700, 3500);
}

Test(search_planner, sweep_planner_turns_towards_high_odds) {
    search_map_t map = search_map_new(get_test_arena(), fixture_build_mission(fixture_open_builtin(
                                                            "mission", "search.planner=sweep")));
    for (int side = -1; side <= 1; side += 2) {
        search_map_reset_to_gaussian(&map, (vec_t){44000, 42000 + side * 4000}, 400);
        cr_expect_gt(side * plan_next_goal(&map, 1).east, 100);
    }
}
