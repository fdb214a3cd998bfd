#include "trainer/worker/job_executor.h"

#include <string.h>

typedef struct {
    arena_t *arena;
    LIST_OF(Shoal__Sample *) samples;
} sample_collector_t;

void job_executor_close(job_executor_t *executor) {
    for (size_t i = 0; executor->setup && i < executor->setup->n_scenarios; i++)
        scenario_destroy(&executor->scenarios[i]);
    arena_destroy(&executor->arena);
    executor->setup = NULL;
}

void job_executor_configure(job_executor_t *executor, const Shoal__Setup *setup) {
    job_executor_close(executor);
    executor->arena = arena_new();
    executor->setup = message_copy(executor->arena, setup);
    executor->scenarios = ARENA_NEW(executor->arena, const scenario_t *, setup->n_scenarios);
}

static const scenario_t *get_job_scenario(job_executor_t *executor, const Shoal__Job *job,
                                          error_info_t *error) {
    const Shoal__Setup *setup = executor->setup;
    if (!setup || job->scenario >= setup->n_scenarios) {
        error_set_failure(error, "job %llu names scenario %u, which was not set up",
                          (unsigned long long)job->number, job->scenario);
        return NULL;
    }
    const scenario_t **scenario = &executor->scenarios[job->scenario];
    const char *text = setup->scenarios[job->scenario];
    scenario_source_t source = {.path = "the trainer's scenario",
                                .text = text,
                                .size = strlen(text),
                                .is_resolved = true,
                                .models = {setup->models, setup->n_models, 0}};
    if (!*scenario)
        *scenario = scenario_load(&source, error);
    return *scenario;
}

static void collect_sample(void *context, const Shoal__Sample *sample) {
    sample_collector_t *collector = context;
    Shoal__Sample *copy = arena_copy(collector->arena, sample, sizeof *sample);
    *LIST_PUSH(collector->arena, collector->samples) = copy;
    if (!sample->experience)
        return;
    Shoal__Experience *experience =
        arena_copy(collector->arena, sample->experience, sizeof *experience);
    copy->experience = experience;
    experience->inputs =
        arena_copy(collector->arena, experience->inputs, experience->n_inputs * sizeof(float));
    experience->actions =
        arena_copy(collector->arena, experience->actions, experience->n_actions * sizeof(float));
}

static Shoal__Episode *run_episode(arena_t *arena, const scenario_t *scenario,
                                   const Shoal__Job *job, uint64_t seed, error_info_t *error) {
    runner_t runner = {.scenario = scenario};
    sample_collector_t collector = {.arena = arena};
    if (!runner_reset(&runner, seed, error))
        return NULL;
    if (job->model)
        episode_override_model(runner.episode, job->model);
    if (job->wants_samples)
        world_set_sample_sink(runner.episode->world, (sample_sink_t){&collector, collect_sample});
    runner_advance_to_seat(&runner, NO_SEAT);
    run_result_t result = runner_finish(&runner);
    runner_close(&runner);

    Shoal__Episode episode = SHOAL__EPISODE__INIT;
    episode.success = result.score.is_goal_met;
    episode.sim_time_s = result.sim_time_s;
    episode.collisions = (uint32_t)result.score.collision_count;
    episode.n_metrics = metric_get_names().count;
    episode.metrics =
        arena_copy(arena, result.score.metrics, episode.n_metrics * sizeof *episode.metrics);
    episode.samples = collector.samples.items;
    episode.n_samples = collector.samples.count;
    return arena_copy(arena, &episode, sizeof episode);
}

Shoal__JobResult *job_executor_run(job_executor_t *executor, arena_t *arena, const Shoal__Job *job,
                                   error_info_t *error) {
    const scenario_t *scenario = get_job_scenario(executor, job, error);
    if (!scenario)
        return NULL;
    Shoal__JobResult result = SHOAL__JOB_RESULT__INIT;
    result.training_id = executor->setup->training_id;
    result.number = job->number;
    result.episodes = ARENA_NEW(arena, Shoal__Episode *, job->n_seeds);
    result.n_episodes = job->n_seeds;
    for (size_t i = 0; i < job->n_seeds; i++) {
        result.episodes[i] = run_episode(arena, scenario, job, job->seeds[i], error);
        if (!result.episodes[i])
            return NULL;
    }
    return arena_copy(arena, &result, sizeof result);
}
