#include "trainer/aeeo/fitness_evaluator.h"

#include "agents/policies/follower_settings.h"
#include "proto/briefing.h"
#include "trainer/aeeo/paper_route.h"

#include <string.h>

enum { MAX_SEEDS = 64 };

#define STRAIGHT_WEIGHT 2.0

static const char *const paper_route_overrides[] = {
    "follow.policy=aeeo", "follow.random_route={legs: 0}", PAPER_ROUTE_OVERRIDE, NULL};

// The legs are short, since turns provide most of the learning signal.
static const char *const random_route_overrides[] = {
    "follow.policy=aeeo", "follow.random_route={legs: 4, shortest_m: 30, longest_m: 45}",
    "follow.route=[]", NULL};

// Reads the network configuration, which is needed to build a replacement model. The scenario is
// loaded with the `pid` policy, which requires no model.
static bool read_network_config(training_t *training, fitness_evaluator_t *evaluator,
                                error_info_t *error) {
    scenario_source_t source = training->options.source;
    source.training_overrides = (const char *[]){"follow.policy=pid", NULL};
    const scenario_t *scenario =
        scenario_load_with_overrides(&source, source.training_overrides, error);
    if (!scenario)
        return false;
    const leader_follower_settings_t *formation = &scenario->world->follow;
    bool ok = formation->followers.count > 0;
    if (!ok) {
        error_set_bad_input(
            error, "aeeo needs a scenario with `behaviour: follow`, such as follow; %s has none",
            training->options.source.name);
    } else {
        settings_scope_t *scope = briefing_open_settings(
            training->arena, &scenario->briefings[formation->followers.items[0]], error);
        const follow_config_t *settings = settings_bind(scope, follow_keys, sizeof *settings);
        evaluator->network_config = settings->follow.network;
        evaluator->max_error_m = formation->max_error_m;
    }
    scenario_destroy(&scenario);
    return ok;
}

fitness_evaluator_t *fitness_evaluator_new(training_t *training, bool use_paper_fitness,
                                           error_info_t *error) {
    fitness_evaluator_t *evaluator = ARENA_NEW(training->arena, fitness_evaluator_t, 1);
    if (!read_network_config(training, evaluator, error))
        return NULL;
    evaluator->straight_weight = use_paper_fitness ? 0 : STRAIGHT_WEIGHT;
    evaluator->model =
        evolved_policy_model_new(training->arena, &evaluator->network_config, evaluator->matrix);

    // The scenario's model keeps zero weights, since it is part of the checkpoint's signature.
    model_t *placeholder_model =
        evolved_policy_model_new(training->arena, &evaluator->network_config,
                                 ARENA_NEW(training->arena, float, NDM_MAX_CELLS));
    if (!training_add_scenario(training, placeholder_model,
                               use_paper_fitness ? paper_route_overrides : random_route_overrides,
                               error))
        return NULL;
    evaluator->pool = training_create_job_pool(training, 0, error);
    return evaluator->pool ? evaluator : NULL;
}

const model_t *fitness_evaluator_build_model(fitness_evaluator_t *evaluator, const float *matrix) {
    memcpy(evaluator->matrix, matrix,
           ndm_get_cell_count(evolved_config_get_shape(&evaluator->network_config)) *
               sizeof *matrix);
    return evaluator->model;
}

void fitness_evaluator_submit(fitness_evaluator_t *evaluator, const float *matrix,
                              uint64_t first_seed, size_t seed_count) {
    assert(seed_count <= MAX_SEEDS);
    uint64_t seeds[MAX_SEEDS];
    for (size_t i = 0; i < seed_count; i++)
        seeds[i] = first_seed + i;
    Shoal__Job job = SHOAL__JOB__INIT;
    job.model = (model_t *)fitness_evaluator_build_model(evaluator, matrix);
    job.seeds = seeds;
    job.n_seeds = seed_count;
    job_pool_submit(evaluator->pool, job);
}

// Returns an error metric, or 0 if the episode did not measure it (NaN).
static double get_error_metric(const Shoal__Episode *episode, const char *metric_name) {
    return fmax(episode->metrics[metric_get_index(metric_name)], 0);
}

static fitness_result_t compute_episode_fitness(const fitness_evaluator_t *evaluator,
                                                const Shoal__Episode *episode) {
    fitness_result_t episode_fitness = {
        .paper_fitness = get_error_metric(episode, "formation_fitness"),
        .straight_error_m = get_error_metric(episode, "straight_range_error_m"),
        .straight_error_deg = get_error_metric(episode, "straight_bearing_error_deg"),
        .turn_error_m = get_error_metric(episode, "turn_range_error_m"),
        .turn_error_deg = get_error_metric(episode, "turn_bearing_error_deg")};
    double straight_error = episode_fitness.straight_error_m / evaluator->max_error_m +
                            episode_fitness.straight_error_deg / 180;
    episode_fitness.fitness =
        episode_fitness.paper_fitness /
        (1 + episode_fitness.paper_fitness * evaluator->straight_weight * straight_error);
    return episode_fitness;
}

bool fitness_evaluator_collect(fitness_evaluator_t *evaluator, fitness_result_t *mean,
                               error_info_t *error) {
    const Shoal__JobResult *result = job_pool_pop_result(evaluator->pool, error);
    for (size_t i = 0; result && i < result->n_episodes; i++) {
        fitness_result_t episode_fitness = compute_episode_fitness(evaluator, result->episodes[i]);
        mean->episode_count++;
        double weight = 1 / mean->episode_count;
        mean->fitness += weight * (episode_fitness.fitness - mean->fitness);
        mean->paper_fitness += weight * (episode_fitness.paper_fitness - mean->paper_fitness);
        mean->straight_error_m +=
            weight * (episode_fitness.straight_error_m - mean->straight_error_m);
        mean->straight_error_deg +=
            weight * (episode_fitness.straight_error_deg - mean->straight_error_deg);
        mean->turn_error_m += weight * (episode_fitness.turn_error_m - mean->turn_error_m);
        mean->turn_error_deg += weight * (episode_fitness.turn_error_deg - mean->turn_error_deg);
    }
    return result;
}
