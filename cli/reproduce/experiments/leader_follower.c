// Experiment `follower`: the second paper's leader-follower formation, on both of its routes.
#include "cli/reproduce/experiment_models.h"
#include "cli/reproduce/map_plot.h"
#include "trainer/aeeo/paper_route.h"

// The desired range and bearing of the leader, relative to the follower's bow.
#define STATION_RANGE_M 3.0
#define STATION_BEARING_DEG (-60.0)

enum { LEADER_INDEX, FOLLOWER_INDEX };

typedef struct {
    const char *name;
    const char *const *overrides;
} route_setup_t;

// Both vehicles start on the course of the first leg.
static const route_setup_t route_setups[] = {
    {"learning", STRING_ARRAY(PAPER_ROUTE_OVERRIDE, "vehicles.0.start.heading_deg=46.8",
                              "vehicles.1.start.heading_deg=46.8")},
    {"testing", NULL}};

static const struct {
    const char *label, *published, *metric_name;
} error_metrics[] = {{"worst range error on straights (m)", "1.5", "straight_range_error_m"},
                     {"worst bearing error on straights (°)", "10", "straight_bearing_error_deg"},
                     {"worst range error in turns (m)", "12", "turn_range_error_m"},
                     {"worst bearing error in turns (°)", "50", "turn_bearing_error_deg"}};

static void plot_station_errors(experiment_context_t *context, const route_setup_t *route,
                                const trajectory_t trajectories[VARIANT_COUNT],
                                bool is_range_error) {
    plot_t *plot = experiment_add_figure(
        context,
        arena_printf(context->arena, "follower-%s-%s", route->name,
                     is_range_error ? "range" : "bearing"),
        arena_printf(context->arena, "The %s route, seed 1.", route->name),
        (plot_t){.x = {"Time (s)", .includes_zero = true},
                 .y = {is_range_error ? "Range error (m)" : "Bearing error (°)"},
                 .height_px = 230});
    for (variant_t variant = VARIANT_PAPER; variant < VARIANT_COUNT; variant++) {
        plot_series_t *series = experiment_add_series(plot, variant, PLOT_LINE);
        for (size_t i = 0; i < trajectories[variant].samples.count; i++) {
            const trajectory_sample_t *sample = &trajectories[variant].samples.items[i];
            vec_t offset = vec_sub(sample->poses[LEADER_INDEX].position,
                                   sample->poses[FOLLOWER_INDEX].position);
            double bearing_error_rad = vec_bearing(offset) -
                                       sample->poses[FOLLOWER_INDEX].heading_rad -
                                       radians(STATION_BEARING_DEG);
            plot_add_point(series, sample->time_s,
                           is_range_error ? vec_length(offset) - STATION_RANGE_M
                                          : degrees(wrap_rad(bearing_error_rad)));
        }
    }
}

static bool evaluate_route(experiment_context_t *context, const route_setup_t *route,
                           trajectory_t trajectories[VARIANT_COUNT]) {
    static const char *const scenarios[] = {"follow-paper", "follow-improved"};
    arena_t *arena = context->arena;
    batch_results_t results[VARIANT_COUNT];
    for (variant_t variant = VARIANT_PAPER; variant < VARIANT_COUNT; variant++) {
        experiment_setup_t setup =
            experiment_create_setup(context, scenarios[variant], route->overrides);
        const char *model_path =
            experiment_resolve_model(context, arena_printf(arena, "%s.model", scenarios[variant]));
        if (!model_path)
            return false;
        experiment_add_path_override(context, &setup, "follow.model", model_path);
        if (!experiment_run_batch(context, arena_printf(arena, "follower-%s", route->name), variant,
                                  &setup, NULL, &results[variant]) ||
            !trajectory_record(arena, &setup, 1, NULL, &trajectories[variant], context->error))
            return false;
    }
    const char *route_label = route->overrides ? "Learning route" : "Testing route";
    for (size_t i = 0; i < COUNT_OF(error_metrics); i++)
        experiment_add_batch_result(
            context, arena_printf(arena, "%s: %s", route_label, error_metrics[i].label),
            error_metrics[i].published, results, 0, error_metrics[i].metric_name)
            ->is_key_result = !route->overrides;
    experiment_add_batch_result(context,
                                arena_printf(arena, "%s: runs with a collision (%%)", route_label),
                                NULL, results, 0, MEASURE_COLLISION_RATE);

    map_plot_t map = map_plot_new(context, arena_printf(arena, "follower-%s", route->name),
                                  arena_printf(arena, "The %s route, seed 1.", route->name), 1);
    map.plot->height_px = 360;
    plot_series_t *leader_series =
        plot_add_series(map.plot, "Leader", PLOT_LINE | PLOT_DASHED | PLOT_END_MARKERS);
    leader_series->colour = PUBLISHED_COLOUR;
    map_plot_add_track(&map, leader_series, &trajectories[VARIANT_BEST], LEADER_INDEX, 0);
    for (variant_t variant = VARIANT_PAPER; variant < VARIANT_COUNT; variant++)
        map_plot_add_track(&map,
                           experiment_add_series(map.plot, variant, PLOT_LINE | PLOT_END_MARKERS),
                           &trajectories[variant], FOLLOWER_INDEX, 0);
    return true;
}

static bool run_follower_experiment(experiment_context_t *context) {
    trajectory_t trajectories[COUNT_OF(route_setups)][VARIANT_COUNT];
    for (size_t i = 0; i < COUNT_OF(route_setups); i++)
        if (!evaluate_route(context, &route_setups[i], trajectories[i]))
            return false;
    for (int is_range_error = 1; is_range_error >= 0; is_range_error--)
        for (size_t i = 0; i < COUNT_OF(route_setups); i++)
            plot_station_errors(context, &route_setups[i], trajectories[i], is_range_error);
    return true;
}

const experiment_t follower_experiment = {
    .name = "follower",
    .title = "The follower",
    .description =
        "The second paper, Figures 1 and 2: a cheap follower holds 3 m from its leader. The "
        "paper's method has one bow camera, dead reckoning and four inputs, and evolves on the "
        "learning route. Our best adopts the paper's own proposals, with three cameras, an EKF and "
        "a recurrent network of ten inputs, and was trained on neither route.",
    .assumptions = STRING_ARRAY(
        "The paper's figures are from example runs, and do not distinguish its routes. Ours are "
        "each run's worst true error from 30 s on, as a mean over the seeds. A turn is the 30 s "
        "after a waypoint.",
        "It gives only the limits of its sensors' errors. Ours are uniform within them.",
        "Bearings and the network's heading are relative to the follower's bow, and both vehicles "
        "start on the first leg's course.",
        "AEEO is our reconstruction from an abstract, and the paper does not specify its "
        "predictor."),
    .run = run_follower_experiment,
};
