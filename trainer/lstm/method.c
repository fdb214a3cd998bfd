// Trains the target predictor, with Shoal's recipe or that of the first paper.
#include "agents/tracking/innovation_lstm.h"
#include "agents/tracking/window_lstm.h"
#include "trainer/backprop/lstm_trainer.h"
#include "trainer/backprop/matmul.h"
#include "trainer/backprop/optimiser.h"
#include "trainer/lstm/scoring.h"
#include "trainer/training.h"

enum { REPORT_COUNT = 25, UPDATES_PER_ROUND = 10 };

// The paper's data is one set of tracks, of which a fifth is held out whole.
enum { HELD_OUT_TRACK_COUNT = 100, PAPER_TRACK_COUNT = 4 * HELD_OUT_TRACK_COUNT };

#define PAPER_TURN_DEG 90.0
#define TRACK_SIMULATION_STEP_S 1.0 // enough for a target, which has no dynamics
#define MAX_GRADIENT_NORM 1.0
#define WARM_UP_UPDATE_COUNT 50.0

static const char *const recipe_names[] = {"best", "paper", NULL};
static const char *const column_names[] = {"error_5s_m",   "error_60s_m", "kalman_5s_m",
                                           "kalman_60s_m", "loss",        NULL};

typedef struct lstm_training lstm_training_t;

typedef struct {
    const predictor_method_t *method;
    lstm_shape_t shape;
    size_t step_count, row_count, first_output_step;
    uint64_t update_count;
    double learning_rate;
    // Fills the inputs of `row`, and stores its regression targets in `output_deltas`.
    void (*fill_row)(lstm_training_t *lstm, size_t row, uint64_t sequence_index);
    // Replaces the `error` of one output pair with its delta, and returns its loss.
    double (*compute_loss)(const lstm_training_t *lstm, size_t pair_index, vec_t *error);
} lstm_recipe_t;

struct lstm_training {
    training_t *training;
    const lstm_recipe_t *recipe;
    const world_config_t *world_config;
    lstm_trainer_t trainer;
    adam_t *adam;
    float *gradient;
    double *row_weights;
    target_track_t *held_out_tracks, *paper_tracks;
    prediction_errors_t kalman_errors;
    model_t *model;
};

// Draws standard parameters for 70% of the tracks. The rest cover the wider range of speed, noise
// and loss that occurs in a mission.
static target_track_parameters_t draw_track_parameters(rng_t *rng) {
    target_track_parameters_t parameters = target_track_draw_standard_parameters(
        rng, rng_uniform_range(rng, 10, 100), TRACK_SIMULATION_STEP_S);
    if (rng_bernoulli(rng, 0.3)) {
        parameters.speed_kn = rng_uniform_range(rng, 2, 11);
        parameters.noise_sd_m = 2 * maths_exp(rng_uniform_range(rng, 0, 3.2));
        parameters.loss_probability = rng_uniform_range(rng, 0, 0.6);
        parameters.gap_probability = 0.01;
    }
    return parameters;
}

static void store_vector(float *destination, vec_t vector) {
    destination[0] = (float)vector.north;
    destination[1] = (float)vector.east;
}

static void fill_innovations_row(lstm_training_t *lstm, size_t row, uint64_t sequence_index) {
    uint64_t seed = training_get_episode_seed(lstm->training, sequence_index);
    rng_t rng = rng_create_stream(seed, "kind", "");
    target_track_parameters_t parameters = draw_track_parameters(&rng);
    target_track_t track;
    target_track_generate(&track, lstm->world_config, parameters, seed);
    feature_filter_t filter = {0};
    for (size_t step = 0; step < TRACK_STEP_COUNT; step++) {
        feature_filter_step(&filter, target_track_get_fix(&track, step),
                            lstm_trainer_get_inputs(&lstm->trainer, step, row));
        float *targets =
            lstm->trainer.output_deltas + lstm_trainer_get_output_index(&lstm->trainer, step, row);
        for (size_t horizon_index = 0; horizon_index < HORIZON_COUNT; horizon_index++)
            store_vector(targets + 2 * horizon_index,
                         feature_filter_encode_target(
                             &filter, horizon_index,
                             target_track_get_true_position(&track, step, horizon_index)));
    }

    // Tracks with gentle turns and low noise have small errors, so they are weighted up.
    lstm->row_weights[row] =
        1 / ((0.5 + parameters.turn_deg / 100) * (0.5 + parameters.noise_sd_m / 20));
}

// The loss is the distance, smoothed near zero, since predictors are scored by mean distance.
static double compute_distance_loss(const lstm_training_t *lstm, size_t pair_index, vec_t *error) {
    static const double horizon_weights[HORIZON_COUNT] = {0.3, 1, 0.4, 1, 0.3};
    double weight = horizon_weights[pair_index % HORIZON_COUNT] *
                    lstm->row_weights[pair_index / HORIZON_COUNT % lstm->recipe->row_count];
    double distance = sqrt(vec_dot(*error, *error) + 1e-3);
    *error = vec_scale(*error, weight / distance);
    return weight * distance;
}

static void fill_window_row(lstm_training_t *lstm, size_t row, uint64_t sequence_index) {
    rng_t rng =
        rng_create_stream(training_get_episode_seed(lstm->training, sequence_index), "window", "");
    const target_track_t *track =
        &lstm->paper_tracks[(size_t)rng_uniform_range(&rng, 0, PAPER_TRACK_COUNT)];
    const sighting_t *fixes =
        &track->fixes[(size_t)rng_uniform_range(&rng, 0, TRACK_STEP_COUNT - WINDOW_LENGTH - 1)];
    for (size_t step = 0; step <= WINDOW_LENGTH; step++) {
        float *destination = step < WINDOW_LENGTH
                                 ? lstm_trainer_get_inputs(&lstm->trainer, step, row)
                                 : lstm->trainer.output_deltas + 2 * row;
        store_vector(destination, vec_scale(vec_sub(fixes[step + 1].position, fixes[step].position),
                                            1 / WINDOW_SCALE_M));
    }
}

static double compute_squared_loss(const lstm_training_t *lstm, size_t pair_index, vec_t *error) {
    (void)lstm;
    (void)pair_index;
    return vec_dot(*error, *error) / 2;
}

static const lstm_recipe_t recipes[] = {
    {.method = &innovation_lstm_method,
     .shape = {INNOVATION_INPUT_COUNT, 64, INNOVATION_OUTPUT_COUNT},
     .step_count = TRACK_STEP_COUNT,
     .row_count = 32,
     .first_output_step = 0,
     .update_count = 15000,
     .learning_rate = 1e-2,
     .fill_row = fill_innovations_row,
     .compute_loss = compute_distance_loss},
    {.method = &window_lstm_method,
     .shape = {2, 32, 2},
     .step_count = WINDOW_LENGTH,
     .row_count = 128,
     .first_output_step = WINDOW_LENGTH - 1,
     .update_count = 20000,
     .learning_rate = 3e-3,
     .fill_row = fill_window_row,
     .compute_loss = compute_squared_loss},
};

static target_track_t *generate_tracks(const lstm_training_t *lstm, size_t track_count,
                                       uint64_t first_seed, bool is_paper_recipe) {
    target_track_t *tracks = ARENA_NEW(lstm->training->arena, target_track_t, track_count);
    for (size_t i = 0; i < track_count; i++) {
        rng_t rng = rng_create_stream(first_seed + i, "kind", "");
        target_track_parameters_t parameters = target_track_draw_standard_parameters(
            &rng, is_paper_recipe ? PAPER_TURN_DEG : rng_uniform_range(&rng, 10, 100),
            TRACK_SIMULATION_STEP_S);
        target_track_generate(&tracks[i], lstm->world_config, parameters, first_seed + i);
    }
    return tracks;
}

static void *create_lstm(training_t *training, error_info_t *error) {
    const lstm_recipe_t *recipe = &recipes[training->options.recipe_index];
    size_t weight_count = lstm_count_weights(recipe->shape);
    lstm_training_t *lstm = ARENA_NEW(training->arena, lstm_training_t, 1);
    *lstm = (lstm_training_t){
        .training = training,
        .recipe = recipe,
        .adam = adam_init(training_alloc_checkpointed(training, 1, adam_get_size(weight_count)),
                          weight_count),
        .trainer = lstm_trainer_new(training->arena, recipe->shape, recipe->step_count,
                                    recipe->row_count, recipe->first_output_step),
        .gradient = ARENA_NEW(training->arena, float, weight_count),
        .row_weights = ARENA_NEW(training->arena, double, recipe->row_count),
        .model = model_new(training->arena, PREDICTOR_PURPOSE, recipe->method->name,
                           recipe->method->input_names, recipe->method->output_names, 1)};
    const uint32_t sizes[] = {recipe->shape.input_count, recipe->shape.unit_count,
                              recipe->shape.output_count};
    model_set_network(lstm->model, 0, arena_copy(training->arena, sizes, sizeof sizes),
                      COUNT_OF(sizes), lstm->adam->weights, weight_count);
    rng_t rng = rng_create_stream(training->options.seed, "weights", "");
    lstm_randomise_weights(recipe->shape, lstm->adam->weights, &rng);
    if (!training->total_update_count)
        training->total_update_count = recipe->update_count;

    const char *const overrides[] = {"capture.policy=guidance", NULL};
    const scenario_t *scenario = training_add_scenario(training, lstm->model, overrides, error);
    if (!scenario)
        return NULL;
    backprop_init();
    bool is_paper_recipe = recipe->method == &window_lstm_method;
    lstm->world_config = scenario->world;
    lstm->held_out_tracks =
        generate_tracks(lstm, HELD_OUT_TRACK_COUNT, HELD_OUT_SEED, is_paper_recipe);
    lstm->paper_tracks =
        is_paper_recipe
            ? generate_tracks(lstm, PAPER_TRACK_COUNT, training_get_episode_seed(training, 0), true)
            : NULL;
    lstm->kalman_errors =
        scoring_evaluate_kalman(scoring_tune_kalman(lstm->held_out_tracks, HELD_OUT_TRACK_COUNT),
                                lstm->held_out_tracks, HELD_OUT_TRACK_COUNT);
    return lstm;
}

// Performs one gradient update, and returns the batch's mean loss.
static double update_weights(lstm_training_t *lstm) {
    const lstm_recipe_t *recipe = lstm->recipe;
    const lstm_trainer_t *trainer = &lstm->trainer;
    training_t *training = lstm->training;
    for (size_t row = 0; row < recipe->row_count; row++)
        recipe->fill_row(lstm, row, training->update_count * recipe->row_count + row);
    lstm_trainer_forward(trainer, lstm->adam->weights);

    size_t pair_count = lstm_trainer_get_output_index(trainer, recipe->step_count, 0) / 2;
    double loss = 0;
    for (size_t i = 0; i < pair_count; i++) {
        float *delta = &trainer->output_deltas[2 * i];
        vec_t error = {trainer->outputs[2 * i] - delta[0], trainer->outputs[2 * i + 1] - delta[1]};
        loss += recipe->compute_loss(lstm, i, &error) / (double)pair_count;
        store_vector(delta, vec_scale(error, 1 / (double)pair_count));
    }
    lstm_trainer_backward(trainer, lstm->adam->weights, lstm->gradient);
    gradient_clip_norm(lstm->gradient, lstm->adam->weight_count, MAX_GRADIENT_NORM);
    double remaining_fraction =
        1 - (double)training->update_count / (double)training->total_update_count;
    training->update_count++;
    adam_step(lstm->adam, lstm->gradient,
              recipe->learning_rate * remaining_fraction *
                  min_double((double)training->update_count / WARM_UP_UPDATE_COUNT, 1));
    return loss;
}

static bool step_lstm(void *state, error_info_t *error) {
    (void)error;
    lstm_training_t *lstm = state;
    training_t *training = lstm->training;
    uint64_t updates_before = training->update_count;
    double loss = 0;
    for (int i = 0; i < UPDATES_PER_ROUND && training->update_count < training->total_update_count;
         i++)
        loss += update_weights(lstm);
    if (training_is_report_due(training, updates_before, training->update_count, REPORT_COUNT)) {
        lstm_predictor_t predictor = lstm_predictor_from_model(lstm->model);
        prediction_errors_t errors =
            scoring_evaluate_predictor(&predictor, lstm->held_out_tracks, HELD_OUT_TRACK_COUNT);
        prediction_errors_t baseline = lstm->kalman_errors;
        training_report_score(
            training, lstm->model, -errors.near_m / baseline.near_m - errors.far_m / baseline.far_m,
            (const double[]){errors.near_m, errors.far_m, baseline.near_m, baseline.far_m,
                             loss / (double)(training->update_count - updates_before)});
    }
    return true;
}

const training_method_t lstm_method = {.name = "lstm",
                                       .recipe_names = recipe_names,
                                       .column_names = column_names,
                                       .create = create_lstm,
                                       .step = step_lstm};
