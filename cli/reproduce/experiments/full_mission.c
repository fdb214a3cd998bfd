// Experiment `mission`: all four stages of the mission, end to end.
#include "cli/reproduce/experiment_models.h"
#include "cli/reproduce/map_plot.h"

#define FINAL_WINDOW_S 600

static bool run_mission_experiment(experiment_context_t *context) {
    experiment_setup_t setups[] = {
        experiment_create_setup(context, "mission",
                                STRING_ARRAY("ferry.tries=1", "search.planner=entropy")),
        experiment_create_setup(context, "mission", NULL)};
    batch_results_t results[VARIANT_COUNT];
    trajectory_t trajectories[VARIANT_COUNT];
    for (variant_t variant = VARIANT_PAPER; variant < VARIANT_COUNT; variant++) {
        trajectory_t *trajectory = &trajectories[variant];
        if (!experiment_set_capture_models(context, &setups[variant], variant) ||
            !experiment_run_batch(context, "mission", variant, &setups[variant], NULL,
                                  &results[variant]) ||
            !trajectory_record(context->arena, &setups[variant], 1, NULL, trajectory,
                               context->error))
            return false;
        map_plot_t map = map_plot_new(
            context, arena_printf(context->arena, "mission-%s", variant_names[variant]),
            arena_printf(context->arena, "Seed 1: %s after %.0f min.",
                         results[variant].records.items->outcome,
                         trajectory->samples.items[trajectory->samples.count - 1].time_s / 60),
            1000);
        map_plot_add_obstacles(&map, &trajectory->chart);
        map_plot_add_fleet(&map, trajectory, variant, 0);
    }
    for (variant_t variant = VARIANT_PAPER; variant < VARIANT_COUNT; variant++) {
        const trajectory_t *trajectory = &trajectories[variant];
        map_plot_t map = map_plot_new(
            context, arena_printf(context->arena, "mission-end-%s", variant_names[variant]),
            arena_printf(context->arena, "Its last %d s.", FINAL_WINDOW_S), 1000);
        map_plot_add_fleet(&map, trajectory, variant,
                           trajectory->samples.items[trajectory->samples.count - 1].time_s -
                               FINAL_WINDOW_S);
    }
    experiment_add_batch_result(context, "Goal met (%)", NULL, results, 0, MEASURE_GOAL_RATE)
        ->is_key_result = true;
    experiment_add_batch_result(context, "Success (%)", NULL, results, 0, MEASURE_SUCCESS_RATE)
        ->is_key_result = true;
    experiment_add_batch_result(context, "Runs with a collision (%)", NULL, results, 0,
                                MEASURE_COLLISION_RATE)
        ->is_key_result = true;
    experiment_add_batch_result(context, "Time to detect, if it does (s)", NULL, results, 0,
                                "time_to_detect_s");
    experiment_add_batch_result(context, "Time to capture, if it does (s)", NULL, results, 0,
                                MEASURE_GOAL_TIME);
    return true;
}

const experiment_t mission_experiment = {
    .name = "mission",
    .title = "The whole mission",
    .description = "Wen et al., Algorithm 1: ferry, search, track and capture. The paper tests "
                   "each stage alone, and gives no rate for the whole. Each variant combines its "
                   "own route planner, search planner, predictor and policy.",
    .assumptions = STRING_ARRAY(
        "The goal is three vehicles within 200 m of the target within 30,000 s. The paper's limit "
        "of 10,000 has no unit.",
        "The paper's link is a range of 2000 m. In both variants ours is an acoustic channel rated "
        "for that range, at 640 bit/s, with delay, fading and collisions, and the messages sent "
        "over it are our design.",
        "Two vehicles within 10 m, or one in an obstacle, are a collision. The run continues, "
        "and may meet its goal, but is not a success."),
    .run = run_mission_experiment,
};
