// Experiment `formation`: the optimisation of a search formation, Table 1 of Wen et al.
#include "cli/report/markup.h"
#include "cli/reproduce/map_plot.h"
#include "coordinator/planning/formation_optimiser.h"

enum { MAX_SEED_COUNT = 20 };

static const formation_problem_t paper_problem = {
    .sonar_range_m = 1320, .sonar_sector_deg = 120, .max_link_m = 2000};

static const struct {
    const char *name;
    double inertia; // The inertia weight of PSO; 0 selects the GA.
    double objective, variables[FORMATION_VARIABLE_COUNT];
} published_results[] = {
    {"PSO, w = 0.4", 0.4, -0.80, {0.69, 1358.97, 2.37, 1294.73, 2.27, 1529.89}},
    {"PSO, w = 1", 1, -1.46, {-0.87, 2000, 4.01, 2000, 4.01, 2000}},
    {"PSO, w = 2", 2, -1.47, {-0.87, 2000, 4.01, 2000, 4.01, 2000}},
    {"GA", 0, -1.37, {-0.86, 1865.29, 4.01, 1870.17, 4.01, 1860.75}},
};

static formation_score_t optimise_formation(double inertia, uint64_t seed) {
    formation_optimiser_options_t options = formation_get_default_options(seed);
    options.inertia = inertia;
    return inertia > 0 ? formation_optimise_pso(&paper_problem, options)
                       : formation_optimise_ga(&paper_problem, options);
}

static interval_estimate_t estimate_mean_objective(const experiment_context_t *context,
                                                   double inertia) {
    sample_stats_t stats = {0};
    for (uint64_t seed = 1; seed <= context->seed_count && seed <= MAX_SEED_COUNT; seed++)
        sample_stats_add(&stats, optimise_formation(inertia, seed).objective);
    return estimate_mean(&stats);
}

static void plot_formation(const map_plot_t *map, const formation_score_t *score, const char *name,
                           const char *colour, double east_m) {
    const vec_t leader = {0, east_m};
    const vec_t ring[] = {leader, vec_add(leader, score->follower_offsets[0]),
                          vec_add(leader, score->follower_offsets[2]),
                          vec_add(leader, score->follower_offsets[1]), leader};
    plot_series_t *sonar_series = plot_add_series(map->plot, NULL, PLOT_AREA),
                  *link_series = plot_add_series(map->plot, name, PLOT_LINE | PLOT_MARKERS);
    sonar_series->colour = link_series->colour = colour;
    for (size_t i = 0; i < COUNT_OF(ring); i++) {
        map_plot_add_point(map, link_series, ring[i]);
        if (i)
            map_plot_add_sector(map, sonar_series, ring[i], paper_problem.sonar_range_m,
                                radians(paper_problem.sonar_sector_deg));
    }
}

static bool run_formation_experiment(experiment_context_t *context) {
    double default_inertia = formation_get_default_options(1).inertia;
    interval_estimate_t best = estimate_mean_objective(context, default_inertia);
    plot_t *plot = experiment_add_figure(context, "formation-objective",
                                         "The objective after 10,000 evaluations; lower is better.",
                                         (plot_t){.y = {"Objective (equation 11)"}});
    plot_series_t *published_series = plot_add_series(plot, "As published", PLOT_MARKERS),
                  *rescored_series =
                      plot_add_series(plot, "Its variables, scored here", PLOT_MARKERS),
                  *paper_series = experiment_add_series(plot, VARIANT_PAPER, PLOT_MARKERS),
                  *best_series = experiment_add_series(plot, VARIANT_BEST, PLOT_LINE | PLOT_DASHED);
    published_series->colour = PUBLISHED_COLOUR;
    rescored_series->colour = PLOT_GREY;
    plot_add_point(best_series, -0.5, best.value);
    for (size_t i = 0; i < COUNT_OF(published_results); i++) {
        interval_estimate_t reproduced =
            estimate_mean_objective(context, published_results[i].inertia);
        experiment_add_result(
            context, arena_printf(context->arena, "Objective of %s", published_results[i].name),
            markup_format_fixed(context->arena, published_results[i].objective, 2), reproduced,
            best)
            ->is_key_result = i == 1;
        *LIST_PUSH(context->arena, plot->x.categories) = published_results[i].name;
        plot_add_point(published_series, (double)i, published_results[i].objective);
        plot_add_point(
            rescored_series, (double)i,
            formation_evaluate(&paper_problem, published_results[i].variables).objective);
        plot_add_estimate(paper_series, (double)i, reproduced);
    }
    plot_add_point(best_series, (double)plot->x.categories.count - 0.5, best.value);
    map_plot_t map = map_plot_new(
        context, "formation-shape",
        "Links and sonars, heading north: the paper's best variables, and ours on seed 1.", 1000);
    map.plot->height_px = 0;
    formation_score_t published_score =
                          formation_evaluate(&paper_problem, published_results[1].variables),
                      reproduced = optimise_formation(default_inertia, 1);
    plot_formation(&map, &published_score, "As published", PUBLISHED_COLOUR, -2800);
    plot_formation(&map, &reproduced, variant_titles[VARIANT_BEST], plot_get_colour(0), 2800);
    return true;
}

const experiment_t formation_experiment = {
    .name = "formation",
    .title = "Formation optimisation",
    .description = "Wen et al., section 3.3 and Table 1: four vehicles placed for sonar coverage "
                   "and even links, on up to 20 seeds. The paper's method is each row's optimiser; "
                   "our best is PSO with w = 0.7.",
    .assumptions =
        STRING_ARRAY("The links are the ring 0-1-3-2. The printed list includes both diagonals, "
                     "and makes every row of Table 1 infeasible.",
                     "The paper gives no sonar parameters. Ours, 1320 m by 120°, is calibrated to "
                     "the table's second row, so agreement with that row is no evidence. With it, "
                     "no formation can score below −1.460.",
                     "Areas come from a fixed lattice. The paper's 1000 random samples are noisy "
                     "enough to explain why it prints two objectives for the same variables.",
                     "It gives only the inertia weight. Our optimisers have a population of 50, "
                     "and a particle follows the best of its two neighbours."),
    .run = run_formation_experiment,
};
