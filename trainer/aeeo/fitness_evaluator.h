// Computes the fitness of follower networks by running episodes on the workers. The episodes never
// use the scenario's own route.
#pragma once

#include "agents/policies/evolved_policy.h"
#include "trainer/training.h"

// Means over the episodes that a network has run.
typedef struct {
    double episode_count;
    double fitness; // the selection criterion
    double paper_fitness, straight_error_m, straight_error_deg, turn_error_m, turn_error_deg;
} fitness_result_t;

typedef struct {
    job_pool_t *pool;
    evolved_config_t network_config;
    model_t *model; // its weights point to `matrix`
    float matrix[NDM_MAX_CELLS];
    double max_error_m, straight_weight;
} fitness_evaluator_t;

// With `use_paper_fitness`, episodes use the paper's learning route and fitness. Otherwise they use
// random routes, and the fitness also penalises the errors on straight legs.
fitness_evaluator_t *fitness_evaluator_new(training_t *training, bool use_paper_fitness,
                                           error_info_t *error);

// Returns `matrix` as a model, valid until the next call of this function or
// fitness_evaluator_submit.
const model_t *fitness_evaluator_build_model(fitness_evaluator_t *evaluator, const float *matrix);

// Submits one job that runs `matrix` with `seed_count` consecutive seeds from `first_seed`.
void fitness_evaluator_submit(fitness_evaluator_t *evaluator, const float *matrix,
                              uint64_t first_seed, size_t seed_count);

// Waits for the oldest job, and adds its episodes to the running means in `mean`.
bool fitness_evaluator_collect(fitness_evaluator_t *evaluator, fitness_result_t *mean,
                               error_info_t *error);
