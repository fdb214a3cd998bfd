// Experiment `prediction`: the predictors' errors on held-out zigzag tracks. The baseline is a
// Kalman filter tuned, for each turn angle and horizon, on the same tracks that it is scored on.
#include "cli/reproduce/experiment_models.h"
#include "trainer/lstm/scoring.h"

enum {
    TRACKS_PER_SEED = 5,
    MAX_TRACK_COUNT = 10000,
    KALMAN_INDEX = VARIANT_COUNT,
    HORIZON_NEAR = 0,
    HORIZON_FAR = 1
};

typedef struct {
    sample_stats_t horizons[2];
} error_stats_t;

// Returns the errors of `predictor` on `tracks`, or those of the tuned Kalman filter if it is NULL.
static error_stats_t compute_error_stats(const lstm_predictor_t *predictor,
                                         const target_track_t *tracks, size_t track_count) {
    horizon_process_noise_t process_noises =
        predictor ? (horizon_process_noise_t){0} : scoring_tune_kalman(tracks, track_count);
    error_stats_t stats = {0};
    for (const target_track_t *track = tracks; track < tracks + track_count; track++) {
        prediction_errors_t errors = predictor ? scoring_evaluate_predictor(predictor, track, 1)
                                               : scoring_evaluate_kalman(process_noises, track, 1);
        sample_stats_add(&stats.horizons[HORIZON_NEAR], errors.near_m);
        sample_stats_add(&stats.horizons[HORIZON_FAR], errors.far_m);
    }
    return stats;
}

static void compare_predictors(experiment_context_t *context, const world_config_t *world,
                               const lstm_predictor_t predictors[VARIANT_COUNT]) {
    static const int turns_deg[] = {15, 30, 60, 90}, horizons_s[] = {5, 60};
    arena_t *arena = context->arena;
    size_t track_count =
        (size_t)min_double((double)(TRACKS_PER_SEED * context->seed_count), MAX_TRACK_COUNT);
    target_track_t *tracks = ARENA_NEW(arena, target_track_t, track_count);
    error_stats_t stats[COUNT_OF(turns_deg)][VARIANT_COUNT + 1];
    for (size_t turn_index = 0; turn_index < COUNT_OF(turns_deg); turn_index++) {
        for (size_t i = 0; i < track_count; i++) {
            rng_t rng = rng_create_stream(i + 1, "kind", "");
            target_track_generate(
                &tracks[i], world,
                target_track_draw_standard_parameters(&rng, turns_deg[turn_index], world->step_s),
                i + 1);
        }
        for (int i = 0; i <= KALMAN_INDEX; i++)
            stats[turn_index][i] =
                compute_error_stats(i == KALMAN_INDEX ? NULL : &predictors[i], tracks, track_count);
    }
    for (int horizon = HORIZON_NEAR; horizon <= HORIZON_FAR; horizon++) {
        plot_t *plot = experiment_add_figure(
            context, arena_printf(arena, "prediction-%ds", horizons_s[horizon]),
            arena_printf(arena, "The error %d s ahead, over %zu tracks for each turn.",
                         horizons_s[horizon], track_count),
            (plot_t){.x = {"The target's turns (°)"},
                     .y = {"Mean error (m)", .includes_zero = true}});
        plot_series_t *series[VARIANT_COUNT + 1];
        for (variant_t variant = VARIANT_PAPER; variant < VARIANT_COUNT; variant++)
            series[variant] = experiment_add_series(plot, variant, PLOT_LINE | PLOT_MARKERS);
        series[KALMAN_INDEX] =
            plot_add_series(plot, "Kalman filter", PLOT_LINE | PLOT_MARKERS | PLOT_DASHED);
        series[KALMAN_INDEX]->colour = PLOT_GREY;
        for (size_t turn_index = 0; turn_index < COUNT_OF(turns_deg); turn_index++) {
            interval_estimate_t errors[VARIANT_COUNT + 1];
            for (int i = 0; i <= KALMAN_INDEX; i++) {
                errors[i] = estimate_mean(&stats[turn_index][i].horizons[horizon]);
                plot_add_estimate(series[i], turns_deg[turn_index], errors[i]);
            }
            bool is_published = turns_deg[turn_index] == 90 && horizon == HORIZON_NEAR;
            experiment_add_result(context,
                                  arena_printf(arena, "Error %d s ahead, turns of %d° (m)",
                                               horizons_s[horizon], turns_deg[turn_index]),
                                  is_published ? "19.4 ± 7.2, at an unstated horizon" : NULL,
                                  errors[VARIANT_PAPER], errors[VARIANT_BEST])
                ->is_key_result = is_published;
        }
    }
}

static bool run_prediction_experiment(experiment_context_t *context) {
    lstm_predictor_t predictors[VARIANT_COUNT];
    for (variant_t variant = VARIANT_PAPER; variant < VARIANT_COUNT; variant++) {
        const char *path = experiment_resolve_model(context, variant_predictor_models[variant]);
        const model_t *model = path ? model_read_file(context->arena, path, context->error) : NULL;
        if (!model || !lstm_predictor_check_model(model, context->error))
            return false;
        predictors[variant] = lstm_predictor_from_model(model);
    }
    scenario_source_t source = {.name = "capture"};
    const scenario_t *scenario = scenario_read(context->arena, &source, context->error)
                                     ? scenario_load(&source, context->error)
                                     : NULL;
    if (!scenario)
        return false;
    compare_predictors(context, scenario->world, predictors);
    scenario_destroy(&scenario);
    return true;
}

const experiment_t prediction_experiment = {
    .name = "prediction",
    .title = "Prediction",
    .description =
        "Wen et al., section 3.5 and Figure 21. The paper's method is an LSTM that maps ten "
        "displacements to the next, trained on turns of 90°; our best is a stateful LSTM that "
        "corrects a Kalman filter, trained on turns of 10° to 100°. The filter in the figures has "
        "constant velocity, and is tuned on the scored tracks.",
    .assumptions = STRING_ARRAY("The paper gives neither its time step nor its horizon, so its "
                                "error cannot be compared with ours as a ratio.",
                                "Its manoeuvre angle is read as each turn of a zigzag: 3°/s, after "
                                "legs of 60 to 180 s, at 6 to 10 knots.",
                                "A fix arrives every 5 s with 10 m of noise on each axis, and 30% "
                                "are lost. Errors are measured from 200 s into a track."),
    .run = run_prediction_experiment,
};
