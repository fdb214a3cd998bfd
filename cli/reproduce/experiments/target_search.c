// Experiment `search`: the time that each search planner takes to detect the target.
#include "cli/reproduce/map_plot.h"

#include <stdlib.h>

enum { MAX_DURATION_MIN = 240, PLOT_INTERVAL_MIN = 2 };

static size_t find_detection_time_index(const batch_results_t *results) {
    return string_list_find(&results->measures, "time_to_detect_s");
}

static interval_estimate_t estimate_detection_rate(const batch_results_t *results, double minutes) {
    size_t measure_index = find_detection_time_index(results), detected_count = 0;
    for (size_t i = 0; i < results->records.count; i++)
        detected_count += results->records.items[i].measures[measure_index] <= 60 * minutes;
    return estimate_proportion(detected_count, results->records.count);
}

static int compare_times(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

// Returns the seed with the median detection time. A run without a detection counts as infinitely
// long.
static uint64_t find_median_seed(arena_t *arena, const batch_results_t *results) {
    size_t measure_index = find_detection_time_index(results), run_count = results->records.count;
    struct {
        double time_s;
        uint64_t seed;
    } *runs = arena_alloc(arena, run_count, sizeof *runs);
    for (size_t i = 0; i < run_count; i++) {
        runs[i].time_s = fmin(results->records.items[i].measures[measure_index], INFINITY);
        runs[i].seed = i + 1;
    }
    qsort(runs, run_count, sizeof *runs, compare_times);
    return runs[run_count / 2].seed;
}

static bool run_search_experiment(experiment_context_t *context) {
    static const char *const planners[] = {"search.planner=entropy", "search.planner=sweep"};
    batch_results_t results[VARIANT_COUNT];
    plot_t *plot = experiment_add_figure(
        context, "search-time", "The proportion of searches that have found the target.",
        (plot_t){.x = {"Time (min)", .includes_zero = true},
                 .y = {"Found (%)", .high = 100, .includes_zero = true},
                 .width_px = 956});
    for (variant_t variant = VARIANT_PAPER; variant < VARIANT_COUNT; variant++) {
        // The formation starts where the ferry stage would end, and the capture uses the guidance
        // law, which needs no trained model.
        experiment_setup_t setup = experiment_create_setup(
            context, "mission",
            STRING_ARRAY(planners[variant], "mission.first_stage=search",
                         "vehicles.0.start.north_m=36000", "vehicles.0.start.east_m=36000",
                         "obstacles.random={count: 0, across_route: 0}",
                         "capture={policy: guidance, predictor: kalman}",
                         arena_printf(context->arena, "duration_s=%d", 60 * MAX_DURATION_MIN)));
        if (!experiment_run_batch(context, "search", variant, &setup, NULL, &results[variant]))
            return false;
        trajectory_t trajectory;
        uint64_t seed = find_median_seed(context->arena, &results[variant]);
        if (!trajectory_record(context->arena, &setup, seed, "track", &trajectory, context->error))
            return false;
        plot_series_t *series = experiment_add_series(plot, variant, PLOT_LINE | PLOT_BAND);
        for (int minutes = 0; minutes <= MAX_DURATION_MIN; minutes += PLOT_INTERVAL_MIN)
            plot_add_estimate(series, minutes, estimate_detection_rate(&results[variant], minutes));
        double end_s = trajectory.samples.items[trajectory.samples.count - 1].time_s;
        map_plot_t map = map_plot_new(
            context, arena_printf(context->arena, "search-%s", variant_names[variant]),
            arena_printf(context->arena, "The search of median length: seed %d, %.0f min.",
                         (int)seed, end_s / 60),
            1000);
        map_plot_add_search_area(&map, &trajectory.chart);
        map_plot_add_fleet(&map, &trajectory, variant, 0);
    }
    for (int minutes = 30; minutes <= MAX_DURATION_MIN; minutes *= 2)
        experiment_add_result(context,
                              arena_printf(context->arena, "Found within %d min (%%)", minutes),
                              NULL, estimate_detection_rate(&results[VARIANT_PAPER], minutes),
                              estimate_detection_rate(&results[VARIANT_BEST], minutes))
            ->is_key_result = minutes == 60;
    experiment_add_batch_result(context, "Runs with a collision (%)", NULL, results, 0,
                                MEASURE_COLLISION_RATE);
    return true;
}

const experiment_t search_experiment = {
    .name = "search",
    .title = "Search",
    .description = "Wen et al., sections 2.4 and 3.4, and Figure 20, which shows one search and "
                   "gives no figures. The paper's method picks one of eight directions at random, "
                   "and on it the cell of highest entropy; our best looks three legs ahead to "
                   "maximise the detection probability.",
    .assumptions =
        STRING_ARRAY("The area is 10 by 10 km, with six moving noise sources and a target that "
                     "zigzags at 6 knots.",
                     "A ping every 5 s detects with probability 0.8, and one in 100 gives a false "
                     "alarm. The target counts as found when a sonar first returns it.",
                     "The paper gives no rule for updating its grid. Ours starts at one half; a "
                     "sweep lowers a cell's odds, and they spread as the target may have moved."),
    .run = run_search_experiment,
};
