// Tests clearance queries on the seabed and the chart.
#include "agents/planning/grid_planner.h"
#include "core/rng.h"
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

// Returns the minimum distance from 1001 points along the segment to any cell shallower than
// `depth_m`.
static double compute_brute_force_clearance_m(vec_t from, vec_t to, double depth_m) {
    double distance_m = INFINITY;
    for (int row = 0; row < GRID_SIZE; row++)
        for (int column = 0; column < GRID_SIZE; column++) {
            vec_t cell_corner = {row * CELL_M, column * CELL_M};
            for (int i = 0; depths_m[row * GRID_SIZE + column] <= depth_m && i <= 1000; i++)
                distance_m = min_double(
                    distance_m, box_distance((box_t){cell_corner,
                                                     vec_add(cell_corner, (vec_t){CELL_M, CELL_M})},
                                             vec_add_scaled(from, vec_sub(to, from), i / 1000.0)));
        }
    return distance_m;
}

Test(seabed, segment_clearance_matches_brute_force) {
    chart_t chart = create_open_water_chart();
    rng_t rng = rng_create_stream(1, "test", "");
    for (int i = 0; i < 12; i++)
        depths_m[(int)rng_uniform_range(&rng, 0, GRID_SIZE * GRID_SIZE)] = 5;
    int crossing_count = 0;
    for (int i = 0; i < 300; i++) {
        box_t inner_box = {{100, 100}, {300, 300}};
        vec_t from = rng_uniform_in_box(&rng, inner_box),
              to = i % 5 ? rng_uniform_in_box(&rng, inner_box) : from, shallow_point;
        to.north = i % 7 ? to.north : from.north;
        double distance_m = compute_brute_force_clearance_m(from, to, 10);
        crossing_count += distance_m == 0;
        cr_expect(!seabed_is_segment_clear(&chart.seabed, from, to, 10, distance_m + 1e-6));
        cr_expect(distance_m < 0.2 || seabed_is_segment_clear(&chart.seabed, from, to, 10,
                                                              min_double(distance_m - 0.2, 99)));
        cr_expect(seabed_is_segment_clear(&chart.seabed, from, to, 4.9, 50));
        if (i % 5 == 0 && distance_m < 99) {
            cr_assert(seabed_find_nearest_shallow(&chart.seabed, from, 10, 99, &shallow_point));
            expect_near(vec_distance(shallow_point, from), distance_m, 1e-9);
        }
    }
    expect_between(crossing_count, 5, 250);
}

Test(seabed, no_path_passes_between_diagonal_land_cells) {
    chart_t chart = create_open_water_chart();
    for (int i = 0; i < GRID_SIZE; i++)
        depths_m[i * GRID_SIZE + i] = -1;
    cr_expect(chart_blocks_sound(&chart, (vec_t){150, 250}, (vec_t){250, 150}));
    cr_expect_eq(grid_planner_find_route(get_test_arena(), &chart, (clearance_t){0, 0},
                                         (vec_t){150, 250}, (vec_t){250, 150})
                     .count,
                 0);
}

Test(seabed, uncharted_water_is_not_navigable) {
    chart_t chart = create_open_water_chart();
    clearance_t clearance = {10, 0};
    depths_m[5 * GRID_SIZE + 5] = NAN;
    cr_expect(chart_is_navigable(&chart, clearance, (vec_t){100, 100}, (vec_t){100, 399}));
    cr_expect(!chart_is_navigable(&chart, clearance, (vec_t){100, 100}, (vec_t){100, 401}));
    cr_expect(!chart_is_navigable(&chart, clearance, (vec_t){55, 55}, (vec_t){55, 55}));
    cr_expect(
        !chart_is_navigable(&chart, (clearance_t){28, 0}, (vec_t){100, 100}, (vec_t){100, 100}));
}
