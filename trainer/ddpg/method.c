// Trains the capture policy, with Shoal's recipe or that of the first paper.
//
// Training proceeds in rounds. The workers run one round's episodes with a copy of the actor while
// the trainer learns from the previous round, so an episode's weights never depend on timing.
#include "core/os/files.h"
#include "trainer/ddpg/recipe.h"
#include "trainer/experience.h"

#include <string.h>

enum {
    EPISODES_PER_ROUND = 4,
    UPDATES_PER_ROUND = 500,
    HELD_OUT_JOB_COUNT = 6,
    HELD_OUT_EPISODES_PER_JOB = 16,
    REPORT_COUNT = 12,
    REPLAY_CAPACITY = 400000,         // transitions, divided among the actors
    FROZEN_ACTOR_UPDATE_COUNT = 5000, // with --from, only the critics learn at first
    POLL_INTERVAL_UPDATES = 16,
    MAX_ACTORS = MISSION_MAX_TEAM_SIZE,
};

#define MAX_SAMPLE_GAP_S 61 // just above the maximum of capture.decide_every_s

static const char *const column_names[] = {"success",     "mean_time_s", "collided",
                                           "critic_loss", "episodes",    NULL};

typedef struct {
    uint64_t round_index;
    double critic_loss;
} ddpg_progress_t;

typedef struct {
    training_t *training;
    const ddpg_recipe_t *recipe;
    return_options_t return_options;
    size_t actor_count, variant_count;
    double duration_s;
    learner_t learners[MAX_ACTORS];
    replay_buffer_t *simulated_buffers[MAX_ACTORS]; // from the workers' episodes
    replay_buffer_t *stored_buffers[MAX_ACTORS];    // from experience files
    model_t *current_model;                         // the actors' latest weights
    model_t *rollout_model;                         // the weights that this round's episodes use
    ddpg_progress_t *progress;
    job_pool_t *pool;        // NULL when it learns from stored experience alone
    bool is_round_submitted; // the current round's jobs have been submitted
} ddpg_t;

static void *allocate_checkpointed(void *training, size_t count, size_t size) {
    return training_alloc_checkpointed(training, count, size);
}

static void copy_actors(model_t *destination, const model_t *source) {
    assert(source->n_networks > 0);
    for (size_t i = 0; i < destination->n_networks; i++)
        memcpy(destination->networks[i]->weights, source->networks[i % source->n_networks]->weights,
               destination->networks[i]->n_weights * sizeof(float));
}

static void create_actors(ddpg_t *ddpg) {
    training_t *training = ddpg->training;
    const learner_options_t *options = &ddpg->recipe->learner;
    rng_t rng = rng_create_stream(training->options.seed, "weights", "");
    ddpg->current_model =
        capture_policy_model_new(training->arena, options->head, ddpg->actor_count);
    ddpg->rollout_model =
        capture_policy_model_new(training->arena, options->head, ddpg->actor_count);
    for (size_t i = 0; i < ddpg->actor_count; i++) {
        learner_t *learner = &ddpg->learners[i];
        *learner =
            learner_new(training->arena, (checkpoint_allocator_t){training, allocate_checkpointed},
                        *options, &rng);
        assert(learner->actor);
        const mlp_t *network = &learner->actor_trainer.network;
        size_t weight_count = learner->actor->weight_count,
               capacity = REPLAY_CAPACITY / ddpg->actor_count;
        model_set_network(ddpg->current_model, i, network->layer_sizes, network->layer_count + 1,
                          learner->actor->weights, weight_count);
        model_set_network(ddpg->rollout_model, i, network->layer_sizes, network->layer_count + 1,
                          TRAINING_NEW_CHECKPOINTED(training, float, weight_count), weight_count);
        ddpg->simulated_buffers[i] = replay_buffer_init(
            training_alloc_checkpointed(training, 1, replay_buffer_get_size(capacity)), capacity);
    }
}

static bool load_initial_model(ddpg_t *ddpg, const char *path, error_info_t *error) {
    const model_t *model =
        model_read_file_or_builtin(ddpg->training->arena, path, files_path_exists(path), error);
    error_info_t validation_error;
    if (!model)
        return false;
    if (!capture_policy_check_model(model, &validation_error))
        return error_set_bad_input(error, "--from: %s is incompatible: %s", path,
                                   validation_error.message);
    const Shoal__Network *expected_network = ddpg->current_model->networks[0];
    for (size_t i = 0; i < model->n_networks; i++)
        if (capture_policy_get_method(model) != ddpg->recipe->learner.head ||
            model->networks[i]->n_sizes != expected_network->n_sizes ||
            memcmp(model->networks[i]->sizes, expected_network->sizes,
                   expected_network->n_sizes * sizeof *expected_network->sizes) != 0)
            return error_set_bad_input(error, "--from: %s was not made by this recipe", path);
    copy_actors(ddpg->current_model, model);
    for (size_t i = 0; i < ddpg->actor_count; i++)
        memcpy(ddpg->learners[i].target_actor, ddpg->learners[i].actor->weights,
               expected_network->n_weights * sizeof(float));
    return true;
}

// Adds the transitions of `samples` to `buffers`. Ignores vehicles after the first
// MISSION_MAX_VEHICLES, since no mission has more.
static void add_samples(const ddpg_t *ddpg, Shoal__Sample *const *samples, size_t sample_count,
                        replay_buffer_t *const *buffers) {
    return_accumulator_t accumulators[MISSION_MAX_VEHICLES];
    uint32_t vehicles[MISSION_MAX_VEHICLES];
    size_t vehicle_count = 0;
    for (size_t i = 0; i < sample_count; i++) {
        size_t index = 0;
        while (index < vehicle_count && vehicles[index] != samples[i]->vehicle)
            index++;
        if (index == MISSION_MAX_VEHICLES)
            continue;
        if (index == vehicle_count) {
            vehicles[vehicle_count++] = samples[i]->vehicle;
            accumulators[index] = (return_accumulator_t){0};
        }
        return_accumulator_add_sample(&accumulators[index], &ddpg->return_options, samples[i],
                                      buffers[samples[i]->vehicle % ddpg->actor_count]);
    }
}

static bool load_experience(ddpg_t *ddpg, error_info_t *error) {
    training_t *training = ddpg->training;
    const training_options_t *options = &training->options;
    const char *live_path = options->world_endpoint ? arena_printf(training->arena, "%s.experience",
                                                                   options->output_path)
                                                    : NULL;
    bool is_resuming = files_path_exists(training->checkpoint.path) && !options->force;
    sample_list_t samples = {0};
    if (live_path && !is_resuming && !experience_collect(training, live_path, error))
        return false;
    if (live_path && !experience_read(training->arena, live_path, &samples, error))
        return false;
    if (options->experience_path &&
        !experience_read(training->arena, options->experience_path, &samples, error))
        return false;
    size_t transition_count = 0;
    for (size_t i = 0; i < ddpg->actor_count; i++)
        ddpg->stored_buffers[i] = replay_buffer_init(
            arena_alloc(training->arena, 1, replay_buffer_get_size(samples.count + 1)),
            samples.count + 1);
    add_samples(ddpg, samples.items, samples.count, ddpg->stored_buffers);
    for (size_t i = 0; i < ddpg->actor_count; i++)
        transition_count += replay_buffer_get_count(ddpg->stored_buffers[i]);
    if (live_path || options->experience_path)
        printf("learning from %zu stored transitions\n", transition_count);
    training->finished = (live_path || options->experience_path) && !transition_count;
    return true;
}

static void *create_ddpg(training_t *training, error_info_t *error) {
    const training_options_t *options = &training->options;
    ddpg_t *ddpg = ARENA_NEW(training->arena, ddpg_t, 1);
    const ddpg_recipe_t *recipe = &ddpg_recipes[options->recipe_index];
    *ddpg = (ddpg_t){.training = training,
                     .recipe = recipe,
                     .return_options = recipe->return_options,
                     .variant_count = ddpg_recipe_get_variant_count(recipe),
                     .actor_count = recipe->has_actor_per_vehicle ? OPTIMISED_FORMATION_SIZE : 1,
                     .progress = TRAINING_NEW_CHECKPOINTED(training, ddpg_progress_t, 1)};
    create_actors(ddpg);
    if (options->initial_model_path &&
        !load_initial_model(ddpg, options->initial_model_path, error))
        return NULL;
    copy_actors(ddpg->rollout_model, ddpg->current_model);
    const scenario_t *base_scenario =
        ddpg_recipe_add_scenarios(recipe, training, ddpg->rollout_model, error);
    if (!base_scenario)
        return NULL;
    ddpg->duration_s = base_scenario->world->duration_s;
    if (base_scenario->world->goal.kind == GOAL(SURROUND))
        ddpg->return_options.discount = recipe->surround_discount;
    ddpg->return_options.action_count = capture_policy_count_actions(recipe->learner.head);
    ddpg->return_options.max_sample_gap_s = MAX_SAMPLE_GAP_S;
    if (!training->total_update_count)
        training->total_update_count = recipe->update_count;
    if (!load_experience(ddpg, error))
        return NULL;
    backprop_init();
    bool is_offline = (options->world_endpoint || options->experience_path) &&
                      !options->worker_count && !options->listen_endpoint;
    if (is_offline || training->finished)
        return ddpg;
    ddpg->pool = training_create_job_pool(training, 0, error);
    return ddpg->pool ? ddpg : NULL;
}

static void submit_job(ddpg_t *ddpg, model_t *model, uint32_t scenario_index, uint64_t first_seed,
                       size_t episode_count) {
    uint64_t seeds[HELD_OUT_EPISODES_PER_JOB];
    for (size_t i = 0; i < episode_count; i++)
        seeds[i] = first_seed + i;
    Shoal__Job job = SHOAL__JOB__INIT;
    job.scenario = scenario_index;
    job.seeds = seeds;
    job.n_seeds = episode_count;
    job.model = model;
    job.wants_samples = scenario_index >= ddpg->variant_count;
    job_pool_submit(ddpg->pool, job);
}

static uint64_t count_updates_before_round(const ddpg_t *ddpg, uint64_t round_index) {
    return round_index * UPDATES_PER_ROUND < ddpg->training->total_update_count
               ? round_index * UPDATES_PER_ROUND
               : ddpg->training->total_update_count;
}

// Returns whether a round's weights are also scored on the held-out episodes: those of round 0, and
// then about REPORT_COUNT times at regular intervals.
static bool is_evaluation_round(const ddpg_t *ddpg, uint64_t round_index) {
    return !round_index || (round_index > 2 &&
                            training_is_report_due(
                                ddpg->training, count_updates_before_round(ddpg, round_index - 2),
                                count_updates_before_round(ddpg, round_index - 1), REPORT_COUNT));
}

static void submit_evaluation(ddpg_t *ddpg, model_t *model) {
    for (size_t job_index = 0; job_index < HELD_OUT_JOB_COUNT; job_index++)
        submit_job(ddpg, model, (uint32_t)(job_index % ddpg->variant_count),
                   HELD_OUT_SEED + job_index * HELD_OUT_EPISODES_PER_JOB,
                   HELD_OUT_EPISODES_PER_JOB);
}

static void submit_round(ddpg_t *ddpg, uint64_t round_index, model_t *model) {
    if (is_evaluation_round(ddpg, round_index))
        submit_evaluation(ddpg, model);
    for (uint64_t episode_index = round_index * EPISODES_PER_ROUND;
         episode_index < (round_index + 1) * EPISODES_PER_ROUND; episode_index++)
        submit_job(ddpg, model,
                   (uint32_t)(ddpg->variant_count + episode_index % ddpg->variant_count),
                   training_get_episode_seed(ddpg->training, episode_index), 1);
}

typedef struct {
    double success_rate, mean_time_s, collision_rate; // a failure counts as the whole duration
} evaluation_result_t;

static bool collect_evaluation(ddpg_t *ddpg, evaluation_result_t *result, error_info_t *error) {
    const double weight = 1.0 / (HELD_OUT_JOB_COUNT * HELD_OUT_EPISODES_PER_JOB);
    *result = (evaluation_result_t){0};
    for (size_t job_index = 0; job_index < HELD_OUT_JOB_COUNT; job_index++) {
        const Shoal__JobResult *job_result = job_pool_pop_result(ddpg->pool, error);
        if (!job_result)
            return false;
        for (size_t i = 0; i < job_result->n_episodes; i++) {
            const Shoal__Episode *episode = job_result->episodes[i];
            result->success_rate += weight * episode->success;
            result->mean_time_s +=
                weight * (episode->success ? episode->sim_time_s : ddpg->duration_s);
            result->collision_rate += weight * (episode->collisions > 0);
        }
    }
    return true;
}

static void report_evaluation(const ddpg_t *ddpg, const model_t *model,
                              evaluation_result_t result) {
    double score = ddpg->pool ? result.success_rate - result.collision_rate -
                                    result.mean_time_s / (ddpg->duration_s + 1)
                              : (double)ddpg->training->update_count;
    double episode_count =
        ddpg->pool ? (double)(ddpg->progress->round_index * EPISODES_PER_ROUND) : 0;
    training_report_score(ddpg->training, model, score,
                          (const double[]){result.success_rate, result.mean_time_s,
                                           result.collision_rate, ddpg->progress->critic_loss,
                                           episode_count});
}

// Submits the next round and collects the current one. No checkpointed memory changes until all of
// the current round's results have arrived.
static bool collect_round(ddpg_t *ddpg, error_info_t *error) {
    uint64_t round_index = ddpg->progress->round_index;
    if (!ddpg->is_round_submitted)
        submit_round(ddpg, round_index, ddpg->rollout_model);
    ddpg->is_round_submitted = true;
    bool is_last_round =
        count_updates_before_round(ddpg, round_index + 1) == ddpg->training->total_update_count;
    if (!is_last_round)
        submit_round(ddpg, round_index + 1, ddpg->current_model);

    evaluation_result_t result;
    if ((is_evaluation_round(ddpg, round_index) && !collect_evaluation(ddpg, &result, error)) ||
        !job_pool_wait_for_results(ddpg->pool, EPISODES_PER_ROUND, error))
        return false;
    if (is_evaluation_round(ddpg, round_index))
        report_evaluation(ddpg, ddpg->rollout_model, result);
    for (size_t i = 0; i < EPISODES_PER_ROUND; i++) {
        const Shoal__Episode *episode = job_pool_pop_result(ddpg->pool, error)->episodes[0];
        add_samples(ddpg, episode->samples, episode->n_samples, ddpg->simulated_buffers);
    }
    copy_actors(ddpg->rollout_model, ddpg->current_model);
    return true;
}

// Performs one update. Stored experience fills one row of the batch per 64 stored transitions, up
// to a quarter of the batch, or all rows if there is no simulated experience.
static void update_networks(ddpg_t *ddpg) {
    training_t *training = ddpg->training;
    size_t actor_index = training->update_count % ddpg->actor_count;
    uint64_t update_index = training->update_count / ddpg->actor_count;
    training->update_count++;
    learner_t *learner = &ddpg->learners[actor_index];
    size_t row_count = learner->options.batch_size,
           stored_count = replay_buffer_get_count(ddpg->stored_buffers[actor_index]),
           simulated_count = replay_buffer_get_count(ddpg->simulated_buffers[actor_index]);
    if (!stored_count && !simulated_count)
        return;
    size_t stored_row_count =
        simulated_count ? (size_t)min_double(ceil((double)stored_count / 64), (double)row_count / 4)
                        : row_count;
    rng_t rng =
        rng_fork(rng_create_stream(training->options.seed, "update", ""), training->update_count);
    replay_buffer_sample_batch(ddpg->stored_buffers[actor_index], learner, 0, stored_row_count,
                               &rng);
    replay_buffer_sample_batch(ddpg->simulated_buffers[actor_index], learner, stored_row_count,
                               row_count, &rng);

    double learning_rate_scale =
        ddpg->recipe->anneals_learning_rate
            ? 1 - (double)(training->update_count - 1) / (double)training->total_update_count
            : 1;
    double critic_loss = learner_update_critics(learner, learning_rate_scale, &rng);
    ddpg->progress->critic_loss += (critic_loss - ddpg->progress->critic_loss) / 100;
    if (update_index % learner->options.actor_update_interval)
        return;
    if (!training->options.initial_model_path ||
        (double)training->update_count >
            min_double(FROZEN_ACTOR_UPDATE_COUNT, (double)training->total_update_count / 2))
        learner_update_actor(learner, learning_rate_scale);
    learner_update_targets(learner);
}

static bool step_ddpg(void *state, error_info_t *error) {
    ddpg_t *ddpg = state;
    training_t *training = ddpg->training;
    uint64_t updates_before = training->update_count;
    if (updates_before < training->total_update_count) {
        if (ddpg->pool && !collect_round(ddpg, error))
            return false;
        ddpg->progress->round_index++;
        uint64_t updates_after = count_updates_before_round(ddpg, ddpg->progress->round_index);
        while (training->update_count < updates_after) {
            update_networks(ddpg);
            if (training->update_count % POLL_INTERVAL_UPDATES == 0)
                training_poll_events(training);
        }
    }
    evaluation_result_t result = {NAN, NAN, NAN};
    if (ddpg->pool && training->update_count == training->total_update_count) {
        submit_evaluation(ddpg, ddpg->current_model);
        if (!collect_evaluation(ddpg, &result, error))
            return false;
    }
    bool is_report_due = ddpg->pool ? training->update_count == training->total_update_count
                                    : training_is_report_due(training, updates_before,
                                                             training->update_count, REPORT_COUNT);
    if (is_report_due)
        report_evaluation(ddpg, ddpg->current_model, result);
    return true;
}

const training_method_t ddpg_method = {.name = "ddpg",
                                       .recipe_names = ddpg_recipe_names,
                                       .column_names = column_names,
                                       .create = create_ddpg,
                                       .step = step_ddpg,
                                       .accepts_experience = true};
