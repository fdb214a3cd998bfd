// Experiment `bearing`: capture success against the target's bearing, for four goal radii.
#include "cli/reproduce/experiment_models.h"

enum { BEARING_COUNT = 8 };

// Plots `measure` against the bearing, with a line for each goal radius.
static void plot_measure_by_bearing(experiment_context_t *context, const batch_results_t *results,
                                    variant_t variant, const char *measure, const char *name,
                                    plot_axis_t y_axis) {
    plot_t *plot = experiment_add_figure(
        context, arena_printf(context->arena, "bearing-%s-%s", name, variant_names[variant]),
        arena_printf(context->arena, "%s.", variant_titles[variant]),
        (plot_t){.x = {"The target's bearing from the bow (°)"},
                 .y = y_axis,
                 .legend_title = "Radius (m)",
                 .staggered = true});
    plot_series_t *series = NULL;
    for (size_t i = 0; i < results->conditions.count; i++) {
        const condition_summary_t *condition = &results->conditions.items[i];
        if (i % BEARING_COUNT == 0)
            series = plot_add_series(plot, condition->values[0], PLOT_LINE | PLOT_MARKERS);
        if (i < BEARING_COUNT)
            *LIST_PUSH(context->arena, plot->x.categories) = condition->values[1];
        plot_add_estimate(series, (double)(i % BEARING_COUNT),
                          results_estimate_measure(results, condition, measure));
    }
}

// Returns the minimum (`sign` -1) or the maximum (`sign` 1) of `measure` over the bearings of one
// radius, whose conditions begin at `first_index`.
static interval_estimate_t find_extreme_estimate(const batch_results_t *results, size_t first_index,
                                                 const char *measure, double sign) {
    interval_estimate_t extremum =
        results_estimate_measure(results, &results->conditions.items[first_index], measure);
    for (size_t i = first_index + 1; i < first_index + BEARING_COUNT; i++) {
        interval_estimate_t candidate =
            results_estimate_measure(results, &results->conditions.items[i], measure);
        if (sign * candidate.value > sign * extremum.value || isnan(extremum.value))
            extremum = candidate;
    }
    return extremum;
}

static bool run_bearing_experiment(experiment_context_t *context) {
    batch_results_t results[VARIANT_COUNT];
    double max_time_s = 0;
    for (variant_t variant = VARIANT_PAPER; variant < VARIANT_COUNT; variant++) {
        experiment_setup_t setup = experiment_create_setup(
            context, "capture", STRING_ARRAY("vehicles.0.count=3", "capture.ring_m=120"));
        if (!experiment_set_capture_models(context, &setup, variant) ||
            !experiment_run_batch(context, "bearing", variant, &setup,
                                  STRING_ARRAY("goal.radius_m=450,600,750,900",
                                               "target.bearing_deg=0,45,90,135,180,225,270,315"),
                                  &results[variant]))
            return false;
        max_time_s = fmax(max_time_s,
                          find_extreme_estimate(&results[variant], 0, MEASURE_GOAL_TIME, 1).high);
        plot_measure_by_bearing(context, &results[variant], variant, MEASURE_GOAL_RATE, "success",
                                (plot_axis_t){"Goal met (%)", .high = 100, .includes_zero = true});
    }
    for (variant_t variant = VARIANT_PAPER; variant < VARIANT_COUNT; variant++)
        plot_measure_by_bearing(
            context, &results[variant], variant, MEASURE_GOAL_TIME, "time",
            (plot_axis_t){"Time to capture (s)", .high = max_time_s, .includes_zero = true});
    for (size_t first_index = 0, condition_count = results->conditions.count;
         first_index < condition_count; first_index += BEARING_COUNT) {
        bool is_largest_radius = first_index + BEARING_COUNT == condition_count;
        experiment_add_result(
            context,
            arena_printf(context->arena, "Goal met within %s m, at the worst bearing (%%)",
                         results->conditions.items[first_index].values[0]),
            is_largest_radius ? "“High” at every bearing" : NULL,
            find_extreme_estimate(&results[VARIANT_PAPER], first_index, MEASURE_GOAL_RATE, -1),
            find_extreme_estimate(&results[VARIANT_BEST], first_index, MEASURE_GOAL_RATE, -1))
            ->is_key_result = is_largest_radius;
        experiment_add_result(
            context,
            arena_printf(context->arena, "Success within %s m, at the worst bearing (%%)",
                         results->conditions.items[first_index].values[0]),
            NULL,
            find_extreme_estimate(&results[VARIANT_PAPER], first_index, MEASURE_SUCCESS_RATE, -1),
            find_extreme_estimate(&results[VARIANT_BEST], first_index, MEASURE_SUCCESS_RATE, -1))
            ->is_key_result = is_largest_radius;
    }
    for (size_t first_index = 0; first_index < results->conditions.count;
         first_index += BEARING_COUNT)
        experiment_add_result(
            context,
            arena_printf(context->arena, "Time to %s m, at the slowest bearing (s)",
                         results->conditions.items[first_index].values[0]),
            NULL, find_extreme_estimate(&results[VARIANT_PAPER], first_index, MEASURE_GOAL_TIME, 1),
            find_extreme_estimate(&results[VARIANT_BEST], first_index, MEASURE_GOAL_TIME, 1));
    return true;
}

const experiment_t bearing_experiment = {
    .name = "bearing",
    .title = "Capture by the target's bearing",
    .description =
        "Wen et al., section 3.6 and Figure 22: three vehicles must come within a radius of the "
        "target at once. The two variants use the policies and predictors of Table 2.",
    .assumptions = STRING_ARRAY(
        "The paper's rates are given only in a figure, and we had its text without the figures.",
        "The target starts 1500 to 2500 m away on any course, and zigzags by 90° at 8 knots. The "
        "time limit is 2400 s.",
        "Both policies were trained with four vehicles and a radius of 200 m. Whatever the radius, "
        "each vehicle steers for a point 120 m from the target."),
    .run = run_bearing_experiment,
};
