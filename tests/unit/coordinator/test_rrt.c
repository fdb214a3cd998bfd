// Tests the RRT planner of the transit route.
#include "agents/planning/mission/formation_plan.h"
#include "coordinator/planning/rrt.h"
#include "tests/support/simulation_fixture.h"

static void expect_feasible_route(const simulation_fixture_t *fixture, double max_length_m) {
    const mission_t *mission = fixture_build_mission(fixture);
    const chart_t *chart = &fixture->state->chart;
    pose_t pose = navigation_to_pose(mission->briefing->team_launch);
    leg_list_t route = rrt_plan_route(get_test_arena(), mission, pose, 500,
                                      formation_get_transit_radius_m(mission));
    cr_assert(route.count);
    double clearance_m = INFINITY, length_m = 0;
    for (const leg_t *leg = route.items; leg < route.items + route.count; leg++) {
        expect_near(vec_distance(leg->start.position, pose.position), 0, 1e-6);
        expect_near(wrap_rad(leg->start.heading_rad - pose.heading_rad), 0, 1e-9);
        cr_expect_geq(leg->radius_m, 108);
        for (int along_m = 0; along_m < leg_get_length_m(leg); along_m += 20) {
            vec_t position = leg_get_pose(leg, along_m).position;
            for (size_t i = 0; i < chart->obstacle_count; i++)
                clearance_m =
                    min_double(clearance_m, vec_distance(position, chart->obstacles[i].position) -
                                                chart->obstacles[i].radius_m);
        }
        length_m += leg_get_length_m(leg);
        pose = leg_get_end_pose(leg);
    }
    expect_between(clearance_m, 90, INFINITY);
    expect_between(length_m, 0, max_length_m);
    expect_near(box_distance(chart->search_area, pose.position), 0, 1e-3);
}

Test(rrt, transit_route_is_feasible_and_within_10_percent_of_direct) {
    simulation_fixture_t *fixture = fixture_open_builtin("mission");
    for (uint64_t seed = 1; seed <= 20; seed++) {
        fixture_reset(fixture, seed);
        expect_feasible_route(fixture, 1.1 * 35000 * sqrt(2));
    }
}

Test(rrt, transit_route_escapes_a_bay) {
    const char *obstacles_yaml = "";
    for (int bearing_deg = -60; bearing_deg <= 150; bearing_deg += 15) {
        vec_t position =
            vec_add_scaled((vec_t){10000, 10000}, vec_from_heading(radians(bearing_deg)), 4000);
        obstacles_yaml = FORMAT("%s{north_m: %g, east_m: %g, radius_m: 800},", obstacles_yaml,
                                position.north, position.east);
    }
    expect_feasible_route(
        fixture_open_builtin("mission", FORMAT("obstacles={list: [%s]}", obstacles_yaml),
                             "vehicles.0.start.north_m=10000", "vehicles.0.start.east_m=10000"),
        55000);
}

// The only way through a wall of land is 60 m wide, and a random tree seldom finds it.
Test(rrt, transit_route_passes_a_narrow_strait) {
    enum { GRID_SIZE = 400 };
    simulation_fixture_t *fixture = fixture_open_builtin(
        "coastal", "ferry={clearance_m: 20, samples: 10}", "vehicles.0.start.heading_deg=0");
    mission_t *mission = fixture_build_mission(fixture);
    float *depth_m = ARENA_NEW(get_test_arena(), float, (size_t)GRID_SIZE *GRID_SIZE);
    for (int i = 0; i < GRID_SIZE * GRID_SIZE; i++)
        depth_m[i] = i / GRID_SIZE / 10 == 16 && i % GRID_SIZE / 3 != 90 ? -5 : 50;
    mission->chart.seabed = (seabed_t){{{-4000, -4000}, 20, GRID_SIZE, GRID_SIZE}, depth_m};
    leg_list_t route = rrt_plan_route(get_test_arena(), mission,
                                      navigation_to_pose(mission->briefing->team_launch), 100, 37);
    cr_assert(route.count);
    for (const leg_t *leg = route.items; leg < route.items + route.count; leg++)
        for (int along_m = 0; along_m < leg_get_length_m(leg); along_m++)
            cr_assert(seabed_get_depth_m(&mission->chart.seabed,
                                         leg_get_pose(leg, along_m).position) > 12);
    expect_near(box_distance(mission->chart.search_area,
                             leg_get_end_pose(&route.items[route.count - 1]).position),
                0, 1e-6);
}
