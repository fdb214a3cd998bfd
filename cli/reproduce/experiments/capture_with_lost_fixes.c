// Experiment `table2`: capture success with lost fixes, with and without the LSTM predictor.
#include "cli/reproduce/experiment_models.h"

enum { CASE_COUNT = 9, HARDEST_CASE_INDEX = CASE_COUNT - 1 };

// The published success rates, in sweep order: by predictor, then speed, then turn angle.
static const struct {
    const char *name, *description;
    int success_pct[CASE_COUNT];
} published_results[] = {
    {"lstm", "with the LSTM", {100, 100, 84, 98, 100, 79, 98, 100, 72}},
    {"zeros", "with zeros for lost fixes", {84, 77, 74, 80, 72, 23, 79, 79, 23}}};

static plot_t *add_case_figure(experiment_context_t *context, const batch_results_t *results,
                               const char *name, const char *caption, const char *y_label) {
    plot_t *plot = experiment_add_figure(context, name, caption,
                                         (plot_t){.x = {"The target's speed and turns"},
                                                  .y = {y_label},
                                                  .width_px = 956,
                                                  .height_px = 240});
    for (size_t i = 0; i < CASE_COUNT; i++)
        *LIST_PUSH(context->arena, plot->x.categories) =
            arena_printf(context->arena, "%s kn, %s°", results->conditions.items[i].values[1],
                         results->conditions.items[i].values[2]);
    return plot;
}

static void add_bars(plot_t *plot, const batch_results_t results[VARIANT_COUNT], size_t first_index,
                     const char *measure) {
    for (variant_t variant = VARIANT_PAPER; variant < VARIANT_COUNT; variant++) {
        plot_series_t *series = experiment_add_series(plot, variant, PLOT_BARS);
        for (size_t i = 0; i < CASE_COUNT; i++)
            plot_add_estimate(series, (double)i,
                              results_estimate_measure(
                                  &results[variant],
                                  &results[variant].conditions.items[first_index + i], measure));
    }
}

static bool run_table2_experiment(experiment_context_t *context) {
    arena_t *arena = context->arena;
    batch_results_t results[VARIANT_COUNT];
    for (variant_t variant = VARIANT_PAPER; variant < VARIANT_COUNT; variant++) {
        experiment_setup_t setup = experiment_create_setup(context, "capture", NULL);
        if (!experiment_set_capture_models(context, &setup, variant) ||
            !experiment_run_batch(context, "table2", variant, &setup,
                                  STRING_ARRAY("capture.predictor=lstm,zero",
                                               "target.speed_kn=6,8,10",
                                               "target.turn_deg=90,60,45"),
                                  &results[variant]))
            return false;
    }
    for (size_t predictor_index = 0; predictor_index < COUNT_OF(published_results);
         predictor_index++) {
        plot_t *plot = add_case_figure(
            context, results,
            arena_printf(arena, "table2-%s", published_results[predictor_index].name),
            arena_printf(arena, "Runs that met the goal %s, which is what the paper counts.",
                         published_results[predictor_index].description),
            "Goal met (%)");
        plot_series_t *published_series = plot_add_series(plot, "As published", PLOT_BARS);
        published_series->colour = PLOT_GREY;
        add_bars(plot, results, predictor_index * CASE_COUNT, MEASURE_GOAL_RATE);
        for (size_t i = 0; i < CASE_COUNT; i++) {
            plot_add_point(published_series, (double)i,
                           published_results[predictor_index].success_pct[i]);
            experiment_add_batch_result(
                context,
                arena_printf(arena, "Goal met at %s, %s (%%)", plot->x.categories.items[i],
                             published_results[predictor_index].description),
                arena_printf(arena, "%d", published_results[predictor_index].success_pct[i]),
                results, predictor_index * CASE_COUNT + i, MEASURE_GOAL_RATE)
                ->is_key_result = i == HARDEST_CASE_INDEX;
            experiment_add_batch_result(
                context,
                arena_printf(arena, "Success at %s, %s (%%)", plot->x.categories.items[i],
                             published_results[predictor_index].description),
                NULL, results, predictor_index * CASE_COUNT + i, MEASURE_SUCCESS_RATE)
                ->is_key_result = i == HARDEST_CASE_INDEX;
        }
    }
    add_bars(add_case_figure(context, results, "table2-time",
                             "The mean time of the runs that met the goal, with the LSTM.",
                             "Time to capture (s)"),
             results, 0, MEASURE_GOAL_TIME);
    add_bars(add_case_figure(context, results, "table2-collisions",
                             "Collisions with the LSTM, which the paper does not count.",
                             "Runs with a collision (%)"),
             results, 0, MEASURE_COLLISION_RATE);
    return true;
}

const experiment_t table2_experiment = {
    .name = "table2",
    .title = "Table 2: capture with lost fixes",
    .description = "Wen et al., section 3.7 and Table 2, with 100 runs a case. The paper's method "
                   "is an actor for each vehicle that sets the rudder, trained by its Algorithm 2 "
                   "and equation 8, with its LSTM. Our best is one shared actor with twin critics "
                   "that steers through a potential field, with our LSTM. Where zeros replace lost "
                   "fixes, the same actors run without a predictor.",
    .assumptions = STRING_ARRAY(
        "“More than two” is read as three of the four within 200 m at once.",
        "The paper gives no vehicle, speed or time limit, and these decide the rate. Ours is a "
        "REMUS 100 scaled to 12 knots, with 2400 s to close on a target 1500 to 2500 m away.",
        "Each vehicle gets a fix every 5 s, with noise of 2% of the range, and loses it with "
        "probability 0.3.",
        "Equation 8's constants are ours: λ = 0.1, α = β = 1/km and θ = 30°. Its penalty applies "
        "to fast turns, as its text intends, and Algorithm 2 gets a discount of 0.99."),
    .run = run_table2_experiment,
};
