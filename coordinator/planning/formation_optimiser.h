// Optimises the search formation by particle swarm optimisation (PSO) or a genetic algorithm (GA).
#pragma once

#include "coordinator/planning/formation_objective.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t evaluation_count;
    double inertia; // Inertia weight of PSO.
    uint64_t seed;
} formation_optimiser_options_t;

formation_optimiser_options_t formation_get_default_options(uint64_t seed);

// Each returns the best formation found in `options.evaluation_count` evaluations.
formation_score_t formation_optimise_pso(const formation_problem_t *problem,
                                         formation_optimiser_options_t options);
formation_score_t formation_optimise_ga(const formation_problem_t *problem,
                                        formation_optimiser_options_t options);
