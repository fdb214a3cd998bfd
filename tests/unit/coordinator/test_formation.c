// Tests the first paper's formation optimisation problem and its optimisers.
#include "coordinator/planning/formation_optimiser.h"
#include "tests/support/expect.h"

static const formation_problem_t paper_problem = {1320, 120, 2000};

// The objective of four disjoint sectors, each weighted by a fifth of its area.
#define OBJECTIVE_LOWER_BOUND (-0.8e-6 * PI * 1320 * 1320 / 3)

// The paper's Table 1, whose third row repeats its second, scored with exact areas.
Test(formation, published_formations_match_exact_objectives) {
    static const struct {
        double variables[FORMATION_VARIABLE_COUNT], objective;
    } cases[] = {{{0.69, 1358.97, 2.37, 1294.73, 2.27, 1529.89}, -1.220},
                 {{-0.87, 2000, 4.01, 2000, 4.01, 2000}, -1.460},
                 {{-0.86, 1865.29, 4.01, 1870.17, 4.01, 1860.75}, -1.450}};
    for (size_t i = 0; i < 3; i++) {
        formation_score_t score = formation_evaluate(&paper_problem, cases[i].variables);
        cr_expect_eq(score.violation, 0);
        expect_near(score.objective, cases[i].objective, 0.001);
        cr_expect_gt(score.follower_offsets[2].north, 0, "the leader is not at the rear");
        cr_log_info("formation %zu: %.4f", i + 1, score.objective);
    }
}

Test(formation, long_link_or_sharp_corner_is_infeasible) {
    static const double infeasible_cases[][FORMATION_VARIABLE_COUNT] = {
        {-0.87, 2001, 4.01, 2000, 4.01, 2000},
        {0.2, 1500, PI - 0.2, 1500, PI - 0.2, 1500},
        {1.2, 1500, PI - 1.2, 1500, PI - 1.2, 1500}};
    for (size_t i = 0; i < 3; i++) {
        formation_score_t score = formation_evaluate(&paper_problem, infeasible_cases[i]);
        cr_expect(score.violation > 0 && isnan(score.objective), "formation %zu", i);
    }
}

// Four coincident sectors count as 1 - 0.8^4 of the area of one.
Test(formation, overlapping_sectors_have_diminishing_value) {
    formation_problem_t long_range_problem = {1e6, 120, 2000};
    formation_score_t score =
        formation_evaluate(&long_range_problem, (double[]){0.5, 50, PI - 0.5, 50, PI - 0.5, 50});
    expect_near(score.area_m2 / (PI * 1e12 / 3), 0.5904, 1e-3);
}

static void expect_near_lower_bound(const char *name,
                                    formation_score_t (*optimise)(const formation_problem_t *,
                                                                  formation_optimiser_options_t)) {
    for (uint64_t seed = 1; seed <= 5; seed++) {
        formation_score_t best = optimise(&paper_problem, formation_get_default_options(seed));
        cr_expect_eq(formation_evaluate(&paper_problem, best.variables).objective, best.objective);
        expect_between(best.objective, OBJECTIVE_LOWER_BOUND - 1e-9, OBJECTIVE_LOWER_BOUND + 0.01);
        for (int i = 0; i < 4; i++)
            expect_between(best.links_m[i], 50, 2000 + 1e-6);
        cr_log_info("%s, seed %d: %.4f against %.4f", name, (int)seed, best.objective,
                    OBJECTIVE_LOWER_BOUND);
    }
}

Test(formation, pso_approaches_the_lower_bound) {
    expect_near_lower_bound("PSO", formation_optimise_pso);
}

Test(formation, ga_approaches_the_lower_bound) {
    expect_near_lower_bound("GA", formation_optimise_ga);
}
