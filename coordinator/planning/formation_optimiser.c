#include "coordinator/planning/formation_optimiser.h"

#include "core/rng.h"

#include <string.h>

enum { POPULATION_SIZE = 50 };

#define CONVERGENCE_TOLERANCE 2e-3 // In the objective; equal to a 2 m difference between links.

// The optimisers work in the unit cube.
typedef struct {
    double genes[FORMATION_VARIABLE_COUNT];
    formation_score_t score;
} individual_t;

static void evaluate_individual(const formation_problem_t *problem, individual_t *individual) {
    double variables[FORMATION_VARIABLE_COUNT];
    for (int i = 0; i < FORMATION_VARIABLE_COUNT; i++) {
        double gene = clamp(individual->genes[i], 0, 1);
        individual->genes[i] = gene;
        bool is_length = i % 2;
        double min_angle_deg = i == 0 ? -50 : 130;
        variables[i] =
            is_length ? FORMATION_MIN_LINK_M + gene * (problem->max_link_m - FORMATION_MIN_LINK_M)
                      : radians(min_angle_deg + 100 * gene);
    }
    individual->score = formation_evaluate(problem, variables);
}

// Any feasible formation is fitter than any infeasible one.
static bool is_fitter(const individual_t *a, const individual_t *b) {
    if (a->score.violation > 0 || b->score.violation > 0)
        return a->score.violation < b->score.violation;
    return a->score.objective < b->score.objective;
}

// Fills `population` with random individuals, and returns the fittest.
static individual_t init_population(const formation_problem_t *problem, individual_t *population,
                                    rng_t *rng) {
    const individual_t *best = population;
    for (individual_t *individual = population; individual < population + POPULATION_SIZE;
         individual++) {
        for (int i = 0; i < FORMATION_VARIABLE_COUNT; i++)
            individual->genes[i] = rng_uniform(rng);
        evaluate_individual(problem, individual);
        if (is_fitter(individual, best))
            best = individual;
    }
    return *best;
}

formation_optimiser_options_t formation_get_default_options(uint64_t seed) {
    return (formation_optimiser_options_t){.evaluation_count = 10000, .inertia = 0.7, .seed = seed};
}

// Each particle follows the best of its neighbours in a ring topology. With a global best, the
// swarm converges on the first formation with equal links, however much its sonar sectors overlap.
static const individual_t *find_neighbourhood_best(const individual_t *personal_best,
                                                   size_t particle_index) {
    const individual_t *previous =
        &personal_best[(particle_index + POPULATION_SIZE - 1) % POPULATION_SIZE];
    const individual_t *next = &personal_best[(particle_index + 1) % POPULATION_SIZE];
    const individual_t *best = is_fitter(previous, next) ? previous : next;
    return is_fitter(best, &personal_best[particle_index]) ? best : &personal_best[particle_index];
}

formation_score_t formation_optimise_pso(const formation_problem_t *problem,
                                         formation_optimiser_options_t options) {
    const double acceleration = 1.5, max_velocity = 0.3;
    rng_t rng = rng_create_stream(options.seed, "pso", "");
    individual_t swarm[POPULATION_SIZE], personal_best[POPULATION_SIZE];
    individual_t best = init_population(problem, swarm, &rng);
    double velocities[POPULATION_SIZE][FORMATION_VARIABLE_COUNT] = {{0}};
    memcpy(personal_best, swarm, sizeof swarm);
    for (size_t evaluation = POPULATION_SIZE; evaluation < options.evaluation_count; evaluation++) {
        size_t particle_index = evaluation % POPULATION_SIZE;
        const individual_t *local_best = find_neighbourhood_best(personal_best, particle_index);
        for (int i = 0; i < FORMATION_VARIABLE_COUNT; i++) {
            double *velocity = &velocities[particle_index][i],
                   gene = swarm[particle_index].genes[i];
            *velocity =
                options.inertia * *velocity +
                acceleration * rng_uniform(&rng) * (personal_best[particle_index].genes[i] - gene);
            *velocity =
                clamp(*velocity + acceleration * rng_uniform(&rng) * (local_best->genes[i] - gene),
                      -max_velocity, max_velocity);
            swarm[particle_index].genes[i] += *velocity;
        }
        evaluate_individual(problem, &swarm[particle_index]);
        if (is_fitter(&swarm[particle_index], &personal_best[particle_index]))
            personal_best[particle_index] = swarm[particle_index];
        if (is_fitter(&swarm[particle_index], &best))
            best = swarm[particle_index];
    }
    return best.score;
}

static individual_t *select_by_tournament(individual_t *population, rng_t *rng,
                                          bool select_winner) {
    individual_t *a = &population[(int)rng_uniform_range(rng, 0, POPULATION_SIZE)];
    individual_t *b = &population[(int)rng_uniform_range(rng, 0, POPULATION_SIZE)];
    return is_fitter(a, b) == select_winner ? a : b;
}

static bool has_converged(const individual_t *population) {
    size_t converged_count = 0;
    for (size_t i = 0; i < POPULATION_SIZE; i++)
        converged_count += fabs(population[i].score.objective - population->score.objective) <
                           CONVERGENCE_TOLERANCE;
    return converged_count == POPULATION_SIZE;
}

// A steady-state algorithm: a mutated blend of two tournament winners replaces a tournament loser
// if it is fitter. A population that has converged, possibly on a local optimum, is reinitialised.
formation_score_t formation_optimise_ga(const formation_problem_t *problem,
                                        formation_optimiser_options_t options) {
    const double mutation_probability = 0.1, mutation_sd = 0.05;
    rng_t rng = rng_create_stream(options.seed, "ga", "");
    individual_t population[POPULATION_SIZE], best = init_population(problem, population, &rng);
    for (size_t evaluation = POPULATION_SIZE; evaluation < options.evaluation_count; evaluation++) {
        if (evaluation + POPULATION_SIZE < options.evaluation_count && has_converged(population)) {
            individual_t restart_best = init_population(problem, population, &rng);
            best = is_fitter(&restart_best, &best) ? restart_best : best;
            evaluation += POPULATION_SIZE;
        }
        const individual_t *first_parent = select_by_tournament(population, &rng, true),
                           *second_parent = select_by_tournament(population, &rng, true);
        individual_t child;
        double blend = rng_uniform_range(&rng, -1, 2);
        for (int i = 0; i < FORMATION_VARIABLE_COUNT; i++) {
            child.genes[i] =
                first_parent->genes[i] + blend * (second_parent->genes[i] - first_parent->genes[i]);
            if (rng_bernoulli(&rng, mutation_probability))
                child.genes[i] += mutation_sd * rng_normal_pair(&rng).north;
        }
        evaluate_individual(problem, &child);
        individual_t *loser = select_by_tournament(population, &rng, false);
        if (is_fitter(&child, loser))
            *loser = child;
        if (is_fitter(&child, &best))
            best = child;
    }
    return best.score;
}
