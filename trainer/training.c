#include "trainer/training.h"

#include "core/os/files.h"
#include "core/os/output_directory.h"
#include "core/os/process.h"
#include "core/os/progress.h"
#include "core/rng.h"

#include "core/version.h"
#include "runner/scenario/input_paths.h"

#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>

#define CHECKPOINT_INTERVAL_S 10.0

enum { MAX_COLUMNS = 12, COMPARED_COLUMN_COUNT = 3, MAX_MODEL_BYTES = 1 << 20 };

// The part of a checkpoint that does not belong to the method.
struct training_record {
    uint64_t update_count;
    double elapsed_s;
    long curve_bytes;
    double latest_values[MAX_COLUMNS], best_values[MAX_COLUMNS], best_score;
    double first_values[MAX_COLUMNS], first_score;
    size_t best_model_size; // 0 before the first report
    uint8_t best_model[MAX_MODEL_BYTES];
};

void *training_alloc_checkpointed(training_t *training, size_t count, size_t size) {
    memory_region_t region = {arena_alloc(training->arena, count, size), count * size};
    *LIST_PUSH(training->arena, training->checkpoint.regions) = region;
    return region.data;
}

const scenario_t *training_add_scenario(training_t *training, model_t *model,
                                        const char *const *overrides, error_info_t *error) {
    scenario_source_t source = training->options.source;
    *LIST_PUSH(training->arena, source.models) = model;
    source.training_overrides = overrides;
    const scenario_t *scenario = scenario_load_with_overrides(&source, overrides, error);
    if (scenario)
        *LIST_PUSH(training->arena, training->scenarios) = scenario;
    return scenario;
}

job_pool_t *training_create_job_pool(training_t *training, int reserved_core_count,
                                     error_info_t *error) {
    const training_options_t *training_options = &training->options;
    int worker_count =
        training_options->worker_count >= 0
            ? training_options->worker_count
            : (int)max_double((int)uv_available_parallelism() - reserved_core_count, 1);
    if (!worker_count && !training_options->listen_endpoint) {
        error_set_bad_input(error, "there is no worker to run episodes; give --workers N, or "
                                   "--listen ENDPOINT for remote workers");
        return NULL;
    }
    job_pool_options_t options = {SHOAL__SETUP__INIT, (size_t)worker_count,
                                  training_options->listen_endpoint, training_options->key_path,
                                  &training->interrupted};
    model_list_t models = {0};
    options.setup.n_scenarios = training->scenarios.count;
    options.setup.scenarios = ARENA_NEW(training->arena, char *, training->scenarios.count);
    for (size_t i = 0; i < training->scenarios.count; i++) {
        const model_list_t *used_models = &training->scenarios.items[i]->models.loaded;
        options.setup.scenarios[i] =
            (char *)scenario_to_yaml(training->arena, training->scenarios.items[i]);
        for (size_t j = 0; j < used_models->count; j++)
            if (!model_list_find(&models, used_models->items[j]->purpose))
                *LIST_PUSH(training->arena, models) = used_models->items[j];
    }
    options.setup.models = models.items;
    options.setup.n_models = models.count;
    training->pool = job_pool_new(training->arena, &training->loop, options, error);
    return training->pool;
}

void training_poll_events(training_t *training) {
    uv_run(&training->loop, UV_RUN_NOWAIT);
}

uint64_t training_get_episode_seed(const training_t *training, uint64_t episode_index) {
    return (training->options.seed + 1) * 1000000000 + episode_index;
}

static double get_elapsed_s(const training_t *training) {
    return process_get_monotonic_time_s() - training->start_time_s;
}

bool training_is_report_due(const training_t *training, uint64_t updates_before,
                            uint64_t updates_after, uint64_t report_count) {
    return !updates_before || updates_before * report_count / training->total_update_count !=
                                  updates_after * report_count / training->total_update_count;
}

void training_report_score(training_t *training, const model_t *model, double score,
                           const double *values) {
    struct training_record *record = training->record;
    learning_curve_append_row(&training->curve, training->update_count, get_elapsed_s(training),
                              values);
    memcpy(record->latest_values, values, training->curve.column_count * sizeof *values);
    if (!record->best_model_size) {
        memcpy(record->first_values, record->latest_values, sizeof record->first_values);
        record->first_score = score;
    }
    if (record->best_model_size && !(score > record->best_score))
        return;
    assert(protobuf_c_message_get_packed_size(&model->base) <= MAX_MODEL_BYTES);
    record->best_model_size = protobuf_c_message_pack(&model->base, record->best_model);
    record->best_score = score;
    memcpy(record->best_values, record->latest_values, sizeof record->best_values);
}

static void print_values(FILE *stream, const training_method_t *method, const double *values,
                         size_t max_column_count) {
    for (size_t i = 0; method->column_names[i] && i < max_column_count; i++)
        if (!isnan(values[i]))
            fprintf(stream, "%s %s %.4g", i ? "," : "", method->column_names[i], values[i]);
}

static void draw_progress(const training_t *training, progress_bar_t *bar) {
    double fraction = (double)training->update_count / (double)training->total_update_count;
    if (training->options.time_limit_minutes > 0)
        fraction = max_double(fraction, get_elapsed_s(training) /
                                            (60 * training->options.time_limit_minutes));
    char text[128];
    FILE *stream = fmemopen(text, sizeof text, "w");
    fprintf(stream, "%4.0f s", get_elapsed_s(training));
    if (training->record->best_model_size)
        print_values(stream, training->options.method, training->record->latest_values, 2);
    fclose(stream);
    progress_draw(bar, fraction, text);
}

// Returns a command line with only the options that affect the result. It is stored in the model,
// and the same training must produce the same file on any machine.
static const char *format_command_line(const training_t *training) {
    const training_options_t *options = &training->options;
    const char *text = arena_printf(
        training->arena, "shoal train %s %s --recipe %s --seed %" PRIu64 " --updates %" PRIu64,
        options->method->name, options->source.name,
        options->method->recipe_names[options->recipe_index], options->seed,
        training->total_update_count);
    for (size_t i = 0; i < options->source.overrides.count; i++)
        text = arena_printf(training->arena, "%s --set '%s'", text,
                            options->source.overrides.items[i]);
    const char *const flags[][2] = {{"from", options->initial_model_path},
                                    {"experience", options->experience_path},
                                    {"connect", options->world_endpoint}};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (flags[i][1])
            text = arena_printf(training->arena, "%s --%s '%s'", text, flags[i][0], flags[i][1]);
    return text;
}

static uint64_t compute_signature(const training_t *training) {
    const char *text =
        arena_printf(training->arena, "%s %s", SHOAL_VERSION, training->command_line);
    uint64_t hash = XXH3_64bits(text, strlen(text));
    for (size_t i = 0; i < training->scenarios.count; i++) {
        const scenario_t *scenario = training->scenarios.items[i];
        text = scenario_to_yaml(training->arena, scenario);
        hash = XXH3_64bits_withSeed(text, strlen(text), hash);
        for (size_t j = 0; j < scenario->models.loaded.count; j++)
            hash = rng_mix(hash ^
                           model_compute_hash(training->arena, scenario->models.loaded.items[j]));
    }
    return hash;
}

// Loads the checkpoint of an interrupted training if there is one, and opens the learning curve.
static bool start_or_resume(training_t *training, error_info_t *error) {
    const training_options_t *options = &training->options;
    training->command_line = format_command_line(training);
    training->checkpoint.signature = compute_signature(training);
    bool is_resuming = files_path_exists(training->checkpoint.path) && !options->force;
    if (is_resuming && !checkpoint_load(&training->checkpoint, error))
        return false;
    training->update_count = training->record->update_count;
    training->start_time_s = process_get_monotonic_time_s() - training->record->elapsed_s;
    if (is_resuming)
        printf("resuming after %" PRIu64 " of %" PRIu64 " updates\n", training->update_count,
               training->total_update_count);
    if (options->listen_endpoint)
        printf("listening on %s\n", options->listen_endpoint);
    fflush(stdout);
    const char *curve_path = arena_printf(training->arena, "%s.csv", options->output_path);
    return learning_curve_open(&training->curve, curve_path, options->method->column_names,
                               is_resuming ? training->record->curve_bytes : 0, error);
}

static bool save_checkpoint(training_t *training, error_info_t *error) {
    training->record->update_count = training->update_count;
    training->record->elapsed_s = get_elapsed_s(training);
    training->record->curve_bytes = learning_curve_flush(&training->curve);
    return checkpoint_save(&training->checkpoint, error);
}

static bool is_training_done(const training_t *training) {
    bool is_time_limit_reached =
        training->options.time_limit_minutes > 0 &&
        get_elapsed_s(training) >= 60 * training->options.time_limit_minutes;
    return training->finished || training->update_count >= training->total_update_count ||
           (is_time_limit_reached && training->record->best_model_size);
}

static bool run_training_loop(training_t *training, void *state, error_info_t *error) {
    bool ok = true;
    progress_bar_t bar = progress_begin();
    double last_checkpoint_s = get_elapsed_s(training);
    // At least one round runs, even from a complete checkpoint, so that the last score is reported.
    bool is_round_due = !training->finished;
    while (is_round_due && !training->interrupted) {
        ok = training->options.method->step(state, error);
        training_poll_events(training);
        if (progress_is_redraw_due(&bar))
            draw_progress(training, &bar);
        if (ok && !is_training_done(training) &&
            get_elapsed_s(training) - last_checkpoint_s > CHECKPOINT_INTERVAL_S) {
            ok = save_checkpoint(training, error);
            last_checkpoint_s = get_elapsed_s(training);
        }
        is_round_due = ok && !is_training_done(training);
    }
    progress_end(&bar);
    if (ok && is_training_done(training))
        return true;
    if (training->interrupted && save_checkpoint(training, error))
        error_set_failure(
            error, "interrupted after %" PRIu64 " updates; the same command resumes from there",
            training->update_count);
    return false;
}

// With workers, the first report is that of the model that --from names.
static void print_comparison_with_initial_model(const training_t *training) {
    const struct training_record *record = training->record;
    const char *initial_model_path = training->options.initial_model_path;
    if (!training->pool) {
        printf("without workers, the result was not compared with %s\n", initial_model_path);
    } else if (record->best_score > record->first_score) {
        printf("improved on %s, which has", initial_model_path);
        print_values(stdout, training->options.method, record->first_values, COMPARED_COLUMN_COUNT);
        putchar('\n');
    } else {
        printf("kept the weights of %s, since no update scored better\n", initial_model_path);
    }
}

static bool save_model(training_t *training, error_info_t *error) {
    struct training_record *record = training->record;
    const char *output_path = training->options.output_path;
    if (record->best_model_size) {
        model_t *model = message_buffer_unpack(
            &(message_buffer_t){0}, training->arena, &shoal__model__descriptor,
            (bytes_t){record->best_model_size, record->best_model});
        model->command = (char *)training->command_line;
        if (!model_write_file(training->arena, model, output_path, error))
            return false;
        printf("%" PRIu64 " updates in %.1f s; the best has", training->update_count,
               get_elapsed_s(training));
        print_values(stdout, training->options.method, record->best_values, MAX_COLUMNS);
        putchar('\n');
        if (training->options.initial_model_path)
            print_comparison_with_initial_model(training);
        printf("model: %s\nlearning curve: %s.csv\n", output_path, output_path);
    } else {
        puts("there was no experience to learn from, so there is no model");
    }
    unlink(training->checkpoint.path);
    return true;
}

// Fails if the model or a file beside it is an input, of the command or of a scenario loaded so
// far.
static bool check_outputs_not_inputs(const training_t *training, error_info_t *error) {
    arena_t *arena = training->arena;
    const training_options_t *options = &training->options;
    string_list_t input_paths = {0};
    for (size_t i = 0; i < training->scenarios.count; i++)
        input_paths_add_scenario(arena, &input_paths, training->scenarios.items[i]);
    *LIST_PUSH(arena, input_paths) = options->source.path;
    *LIST_PUSH(arena, input_paths) = options->initial_model_path;
    *LIST_PUSH(arena, input_paths) = options->experience_path;
    *LIST_PUSH(arena, input_paths) = options->key_path;
    const char *const suffixes[] = {"", ".csv", ".checkpoint",
                                    options->world_endpoint ? ".experience" : NULL};
    for (size_t i = 0; i < COUNT_OF(suffixes) && suffixes[i]; i++)
        if (!output_check_not_input(arena_printf(arena, "%s%s", options->output_path, suffixes[i]),
                                    &input_paths, error))
            return false;
    return true;
}

static bool prepare_output_path(const training_t *training, file_lock_t *lock,
                                error_info_t *error) {
    arena_t *arena = training->arena;
    const char *output_path = training->options.output_path;
    if (files_is_directory(output_path))
        return error_set_bad_input(error, "%s is a directory; --out must name the model file",
                                   output_path);
    const char *busy_message = arena_printf(
        arena, "another training is still writing %s; wait for it, or choose another --out",
        output_path);
    if (!check_outputs_not_inputs(training, error) ||
        !files_make_directories(dirname(arena_printf(arena, "%s", output_path)), error) ||
        !file_lock_acquire(lock, arena_printf(arena, "%s.train-lock", output_path),
                           LOCK_EX | LOCK_NB, busy_message, error))
        return false;

    // A training that was killed before its first checkpoint leaves only its learning curve.
    bool may_replace = training->options.force || files_path_exists(training->checkpoint.path);
    const char *curve_path = arena_printf(arena, "%s.csv", output_path);
    return output_check_absent(output_path, may_replace, error) &&
           output_check_absent(curve_path, may_replace || learning_curve_is_curve_file(curve_path),
                               error);
}

static void on_signal(uv_signal_t *signal, int signal_number) {
    (void)signal_number;
    ((training_t *)signal->data)->interrupted = true;
}

int training_run(arena_t *arena, training_options_t options) {
    training_t training = {
        .arena = arena,
        .options = options,
        .total_update_count = options.total_update_count,
        .checkpoint = {.arena = arena,
                       .path = arena_printf(arena, "%s.checkpoint", options.output_path)}};
    uv_signal_t signals[2];
    uv_loop_init(&training.loop);
    process_catch_stop_signals(&training.loop, signals, on_signal, &training, 0);
    training.record = TRAINING_NEW_CHECKPOINTED(&training, struct training_record, 1);

    error_info_t error;
    file_lock_t lock = {0};
    bool is_ready = scenario_read(arena, &training.options.source, &error) &&
                    prepare_output_path(&training, &lock, &error);
    void *state = is_ready ? options.method->create(&training, &error) : NULL;
    bool ok = state && check_outputs_not_inputs(&training, &error) &&
              start_or_resume(&training, &error) && run_training_loop(&training, state, &error) &&
              save_model(&training, &error);

    if (state && options.method->destroy)
        options.method->destroy(state);

    // After a signal the workers wait for the resumed trainer, as they do after a crash.
    if (training.pool && (ok || !training.interrupted))
        job_pool_dismiss_workers(training.pool, ok ? "" : error.message);
    job_pool_close(&training.pool);
    message_socket_shutdown_loop(&training.loop);
    learning_curve_close(&training.curve);
    file_lock_release(&lock);
    for (size_t i = 0; i < training.scenarios.count; i++)
        scenario_destroy(&training.scenarios.items[i]);
    return ok ? EXIT_SUCCESS : error_report(&error);
}
