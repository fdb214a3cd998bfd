// Experiment `routes`: the RRT routes of the ferry stage, measured on the vehicles' true tracks.
#include "cli/reproduce/map_plot.h"

typedef struct {
    size_t success_count;
    sample_stats_t length_km, detour_pct, clearance_m, time_s;
} route_stats_t;

static double compute_min_clearance_m(const trajectory_t *trajectory) {
    double min_clearance_m = INFINITY;
    for (size_t i = 0; i < trajectory->samples.count; i++)
        for (size_t j = 0; j < trajectory->vehicle_count; j++)
            for (size_t k = 0; k < trajectory->chart.obstacle_count; k++) {
                const obstacle_t *obstacle = &trajectory->chart.obstacles[k];
                min_clearance_m = min_double(
                    min_clearance_m, vec_distance(trajectory->samples.items[i].poses[j].position,
                                                  obstacle->position) -
                                         obstacle->radius_m);
            }
    return min_clearance_m;
}

// Adds one run to `stats`. The formation stops short of the search area to spread out, so the
// remaining distance to the area is added to the route's length.
static void accumulate_route_stats(const trajectory_t *trajectory, route_stats_t *stats) {
    const trajectory_sample_t *first = trajectory->samples.items,
                              *last = first + trajectory->samples.count - 1;
    double length_m = box_distance(trajectory->chart.search_area, last->poses->position),
           clearance_m = compute_min_clearance_m(trajectory);
    for (const trajectory_sample_t *sample = first; sample < last; sample++)
        length_m += vec_distance(sample[0].poses->position, sample[1].poses->position);
    stats->success_count += trajectory->has_reached_stop_stage && clearance_m > 0;
    sample_stats_add(&stats->length_km, length_m / 1000);
    sample_stats_add(
        &stats->detour_pct,
        100 * (length_m / box_distance(trajectory->chart.search_area, first->poses->position) - 1));
    sample_stats_add(&stats->clearance_m, clearance_m);
    sample_stats_add(&stats->time_s, last->time_s);
}

static bool plot_routes(experiment_context_t *context,
                        const experiment_setup_t setups[VARIANT_COUNT], uint64_t seed) {
    map_plot_t map = map_plot_new(
        context, arena_printf(context->arena, "routes-seed-%d", (int)seed),
        arena_printf(context->arena, "The leader's ferry on seed %d.", (int)seed), 1000);
    for (variant_t variant = VARIANT_PAPER; variant < VARIANT_COUNT; variant++) {
        trajectory_t trajectory;
        if (!trajectory_record(context->arena, &setups[variant], seed, "search", &trajectory,
                               context->error))
            return false;
        if (variant == VARIANT_PAPER) {
            map_plot_add_obstacles(&map, &trajectory.chart);
            map_plot_add_search_area(&map, &trajectory.chart);
        }
        map_plot_add_track(&map,
                           experiment_add_series(map.plot, variant, PLOT_LINE | PLOT_END_MARKERS),
                           &trajectory, 0, 0);
    }
    return true;
}

static bool run_routes_experiment(experiment_context_t *context) {
    const experiment_setup_t setups[] = {
        experiment_create_setup(context, "mission", STRING_ARRAY("ferry.tries=1")),
        experiment_create_setup(context, "mission", NULL)};
    route_stats_t stats[VARIANT_COUNT] = {0}, *paper = &stats[VARIANT_PAPER],
                  *best = &stats[VARIANT_BEST];
    bool ok = true;
    for (variant_t variant = VARIANT_PAPER; variant < VARIANT_COUNT; variant++)
        for (uint64_t seed = 1; ok && seed <= context->seed_count; seed++) {
            arena_t *arena = arena_new();
            trajectory_t trajectory;
            ok = trajectory_record(arena, &setups[variant], seed, "search", &trajectory,
                                   context->error);
            if (ok)
                accumulate_route_stats(&trajectory, &stats[variant]);
            arena_destroy(&arena);
        }
    experiment_add_result(context, "Arrived, clear of every obstacle (%)", "One route, shown",
                          estimate_proportion(paper->success_count, context->seed_count),
                          estimate_proportion(best->success_count, context->seed_count));
    experiment_add_result(context, "Length (km)", NULL, estimate_mean(&paper->length_km),
                          estimate_mean(&best->length_km));
    experiment_add_result(context, "Longer than the straight line by (%)", NULL,
                          estimate_mean(&paper->detour_pct), estimate_mean(&best->detour_pct))
        ->is_key_result = true;
    experiment_add_result(context, "Least clearance of any vehicle (m)", NULL,
                          estimate_mean(&paper->clearance_m), estimate_mean(&best->clearance_m));
    experiment_add_result(context, "Time (s)", NULL, estimate_mean(&paper->time_s),
                          estimate_mean(&best->time_s));
    return ok && plot_routes(context, setups, 1) && plot_routes(context, setups, 2);
}

const experiment_t routes_experiment = {
    .name = "routes",
    .title = "RRT routes",
    .description = "Wen et al., section 3.2 and Figure 14: a ferry across 50 km of obstacles. The "
                   "paper's method is the first tree that gives a route; our best is the shortest "
                   "route of eight trees.",
    .assumptions = STRING_ARRAY(
        "The paper gives no RRT settings. Ours are branches of 1000 m, a tenth of the samples at "
        "the goal, and a clearance of 200 to 300 m, by the obstacle's weight.",
        "Its route is smooth, and it does not say how. In both variants we shortcut the path, and "
        "round its corners into arcs that the vehicle can follow.",
        "Obstacles of both its weights are impassable. Each seed generates 24, of 500 to 2000 m in "
        "radius, with three or more across the straight line."),
    .run = run_routes_experiment,
};
