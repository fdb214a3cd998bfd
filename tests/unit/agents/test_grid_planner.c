// Tests route planning around shallows and obstacles.
#include "agents/planning/grid_planner.h"
#include "tests/support/simulation_fixture.h"

enum { GRID_SIZE = 40 };

#define CELL_M 10.0

static float *depths_m;

static chart_t create_open_water_chart(void) {
    depths_m = ARENA_NEW(get_test_arena(), float, (size_t)GRID_SIZE *GRID_SIZE);
    for (int i = 0; i < GRID_SIZE * GRID_SIZE; i++)
        depths_m[i] = 30;
    return (chart_t){.seabed = {{{0, 0}, CELL_M, GRID_SIZE, GRID_SIZE}, depths_m},
                     .clearance_m = 2};
}

static double compute_route_length_m(const chart_t *chart, clearance_t clearance, vec_t from,
                                     vec_t to) {
    path_t path = grid_planner_find_route(get_test_arena(), chart, clearance, from, to);
    double length_m = path.count ? 0 : INFINITY;
    for (size_t i = 0; i < path.count; from = path.items[i++]) {
        cr_expect(chart_is_navigable(chart, clearance, from, path.items[i]));
        length_m += vec_distance(from, path.items[i]);
    }
    cr_expect(!path.count || vec_distance(from, to) == 0);
    return length_m;
}

Test(grid_planner, route_uses_reef_gap_only_when_needed_and_wide_enough) {
    chart_t chart = create_open_water_chart();
    for (int column = 0; column < GRID_SIZE; column++)
        depths_m[20 * GRID_SIZE + column] = column >= 30 && column < 35 ? 30 : 8;
    vec_t from = {105, 105}, to = {305, 105};
    double via_corners_m =
        vec_distance(from, (vec_t){200, 300}) + 10 + vec_distance((vec_t){210, 300}, to);
    expect_near(compute_route_length_m(&chart, (clearance_t){5, 12}, from, to), 200, 1e-9);
    expect_between(compute_route_length_m(&chart, (clearance_t){7, 12}, from, to), via_corners_m,
                   1.15 * via_corners_m);
    cr_expect(isinf(compute_route_length_m(&chart, (clearance_t){7, 26}, from, to)));
}

Test(grid_planner, route_around_obstacle_is_near_shortest) {
    chart_t chart = {.obstacles = &(obstacle_t){{0, 0}, 450, 1}, .obstacle_count = 1};
    double shortest_m = 2 * sqrt(1e6 - 25e4) + 500 * PI / 3;
    expect_between(
        compute_route_length_m(&chart, (clearance_t){10, 50}, (vec_t){-1000, 0}, (vec_t){1000, 0}),
        shortest_m, 1.05 * shortest_m);
}

Test(grid_planner, nearest_navigable_point_is_off_the_nearest_shore) {
    chart_t chart = create_open_water_chart();
    for (int i = 0; i < 20 * GRID_SIZE; i++)
        depths_m[i] = -3;
    vec_t water_point;
    cr_assert(grid_planner_find_nearest_navigable(&chart, (clearance_t){10, 20}, (vec_t){150, 200},
                                                  100, &water_point));
    expect_between(vec_distance(water_point, (vec_t){150, 200}), 70, 76);
    cr_expect(!grid_planner_find_nearest_navigable(&chart, (clearance_t){10, 20}, (vec_t){150, 200},
                                                   60, &water_point));
}
