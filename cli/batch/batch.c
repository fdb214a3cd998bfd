#include "cli/batch/batch.h"

#include "cli/batch/results_table.h"
#include "cli/batch/scenario_cache.h"
#include "core/os/process.h"
#include "core/os/progress.h"
#include "runner/runner.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The maximum number of rows by which the workers may run ahead of the first unwritten row.
enum { REORDER_WINDOW_ROWS = 4096 };

typedef struct {
    results_table_t table;
    scenario_cache_t *scenarios;
    size_t run_count, claimed_count;       // Rows in this shard, and rows given to workers.
    size_t resumed_count, completed_count; // Rows found on resuming, and all finished rows.
    results_row_t rows[REORDER_WINDOW_ROWS];
    bool is_row_ready[REORDER_WINDOW_ROWS];
    bool failed;
    error_info_t *error;
    progress_bar_t progress_bar;
    double start_time_s;
    uv_mutex_t mutex;
    uv_cond_t window_available;
} work_queue_t;

// The state of one thread. It holds the scenario of its latest run's condition.
typedef struct {
    runner_t runner;
    scenario_cache_t *scenarios;
    const cached_scenario_t *cached_scenario;
    error_info_t error;
    bool controller_failed; // A user controller failed, which aborts the batch.
} worker_t;

// Simulates run `run_index` of `plan`. A run that cannot start gives an invalid row with a reason.
static results_row_t simulate_run(worker_t *worker, const sweep_plan_t *plan, size_t run_index) {
    runner_t *runner = &worker->runner;
    scenario_cache_select(worker->scenarios, &worker->cached_scenario,
                          sweep_plan_get_condition_index(plan, run_index));
    runner->scenario = worker->cached_scenario->scenario;
    if (!runner->scenario)
        return (results_row_t){.reason = strdup(worker->cached_scenario->error.message)};
    if (!runner_reset(runner, sweep_plan_get_seed(plan, run_index), &worker->error))
        return (results_row_t){.reason = strdup(worker->error.message)};
    runner_advance_to_seat(runner, NO_SEAT);
    results_row_t row = {.result = runner_finish(runner), .is_valid = true};
    worker->controller_failed = runner->episode->error.exit_status != 0;
    if (worker->controller_failed)
        error_set_failure(&worker->error, "seed %" PRIu64 ": %s",
                          sweep_plan_get_seed(plan, run_index), runner->episode->error.message);
    if (row.result.score.reason.text)
        row.reason = strdup(row.result.score.reason.text);
    runner_close(runner);
    return row;
}

// Waits for space in the reorder window, and sets `row_index` to the next row to simulate. Returns
// false if no row remains or the batch has failed.
static bool claim_next_row(work_queue_t *queue, size_t *row_index) {
    uv_mutex_lock(&queue->mutex);
    while (!queue->failed && queue->claimed_count >= queue->table.row_count + REORDER_WINDOW_ROWS)
        uv_cond_wait(&queue->window_available, &queue->mutex);
    bool has_row = !queue->failed && queue->claimed_count < queue->run_count;
    *row_index = queue->claimed_count;
    if (has_row)
        queue->claimed_count++;
    uv_mutex_unlock(&queue->mutex);
    return has_row;
}

static void draw_progress(work_queue_t *queue) {
    double remaining_s = (process_get_monotonic_time_s() - queue->start_time_s) *
                         (double)(queue->run_count - queue->completed_count) /
                         (double)(queue->completed_count - queue->resumed_count);
    long seconds = lround(remaining_s);
    char text[128];
    snprintf(text, sizeof text, "%zu of %zu runs, %zu unsuccessful, %ld:%02ld:%02ld left",
             queue->completed_count, queue->run_count,
             queue->table.row_count - queue->table.success_count, seconds / 3600, seconds / 60 % 60,
             seconds % 60);
    progress_draw(&queue->progress_bar, (double)queue->completed_count / (double)queue->run_count,
                  text);
}

// Stores `row` in the reorder window, then appends to the table every row that is next in order.
static void submit_row(work_queue_t *queue, size_t row_index, results_row_t row) {
    uv_mutex_lock(&queue->mutex);
    queue->rows[row_index % REORDER_WINDOW_ROWS] = row;
    queue->is_row_ready[row_index % REORDER_WINDOW_ROWS] = true;
    queue->completed_count++;
    while (!queue->failed) {
        size_t slot = queue->table.row_count % REORDER_WINDOW_ROWS;
        if (!queue->is_row_ready[slot])
            break;
        queue->failed = !results_table_append_row(&queue->table, &queue->rows[slot], queue->error);
        free(queue->rows[slot].reason);
        queue->is_row_ready[slot] = false;
    }
    if (progress_is_redraw_due(&queue->progress_bar))
        draw_progress(queue);
    uv_cond_broadcast(&queue->window_available);
    uv_mutex_unlock(&queue->mutex);
}

static void abort_batch(work_queue_t *queue, const error_info_t *error) {
    uv_mutex_lock(&queue->mutex);
    if (!queue->failed)
        *queue->error = *error;
    queue->failed = true;
    uv_cond_broadcast(&queue->window_available);
    uv_mutex_unlock(&queue->mutex);
}

static void run_worker(void *context) {
    work_queue_t *queue = context;
    worker_t worker = {.scenarios = queue->scenarios};
    for (size_t row_index; claim_next_row(queue, &row_index);) {
        results_row_t row = simulate_run(&worker, queue->table.plan,
                                         shard_get_run_index(queue->table.shard, row_index));
        if (worker.controller_failed) {
            free(row.reason);
            abort_batch(queue, &worker.error);
        } else {
            submit_row(queue, row_index, row);
        }
    }
    scenario_cache_release(worker.scenarios, &worker.cached_scenario);
}

// Simulates the remaining rows on up to `job_count` threads, including the calling thread.
static bool run_workers(arena_t *arena, work_queue_t *queue, size_t job_count) {
    uv_thread_t *threads = ARENA_NEW(arena, uv_thread_t, job_count);
    size_t thread_count = 0;
    queue->claimed_count = queue->resumed_count = queue->completed_count = queue->table.row_count;
    queue->progress_bar = progress_begin();
    queue->start_time_s = process_get_monotonic_time_s();
    queue->scenarios = scenario_cache_new(queue->table.plan);
    uv_mutex_init(&queue->mutex);
    uv_cond_init(&queue->window_available);
    while (thread_count + 1 < job_count &&
           thread_count + 1 < queue->run_count - queue->resumed_count &&
           uv_thread_create(&threads[thread_count], run_worker, queue) == 0)
        thread_count++;
    run_worker(queue);
    for (size_t i = 0; i < thread_count; i++)
        uv_thread_join(&threads[i]);
    uv_cond_destroy(&queue->window_available);
    uv_mutex_destroy(&queue->mutex);
    scenario_cache_destroy(&queue->scenarios);
    progress_end(&queue->progress_bar);
    return !queue->failed;
}

// Repeats one finished run and compares its digest. This detects a rebuilt Shoal, or an edited
// module that a controller imports, which the plan's signature does not cover.
static bool verify_reproducibility(const results_table_t *table, error_info_t *error) {
    if (!*table->reference_digest)
        return true;
    worker_t worker = {.scenarios = scenario_cache_new(table->plan)};
    results_row_t row = simulate_run(&worker, table->plan, table->reference_run_index);
    scenario_cache_release(worker.scenarios, &worker.cached_scenario);
    scenario_cache_destroy(&worker.scenarios);
    free(row.reason);
    if (worker.controller_failed)
        return error_set_failure(error, "%s", worker.error.message);
    if (strcmp(row.result.digest, table->reference_digest) == 0)
        return true;
    return error_set_bad_input(
        error,
        "seed %" PRIu64 " no longer gives its digest in %s, so a controller, an "
        "input or Shoal has changed; choose another --out, or add --force to "
        "restart",
        sweep_plan_get_seed(table->plan, table->reference_run_index), table->path);
}

static bool open_results_table(arena_t *arena, const batch_t *batch, results_table_t *table,
                               error_info_t *error) {
    manifest_t manifest = manifest_from_plan(arena, &batch->plan, batch->shard_count);
    file_lock_t lock = {0};
    if (!manifest_check_inputs(arena, batch->output_directory, &batch->plan.input_paths, error) ||
        !output_directory_lock_update(&lock, arena, batch->output_directory, error))
        return false;
    bool ok =
        manifest_claim_directory(arena, batch->output_directory, &manifest, batch->force, error) &&
        results_table_open(table, arena, batch->force, error);
    if (ok && batch->force)
        unlink(arena_printf(arena, "%s/report.html", batch->output_directory));
    file_lock_release(&lock);
    return ok;
}

static bool prepare_resume(const batch_t *batch, const work_queue_t *queue, error_info_t *error) {
    const results_table_t *table = &queue->table;
    if (table->row_count == queue->run_count && !batch->allow_complete)
        return error_set_bad_input(
            error, "%s exists, and is complete; choose another --out, or add --force to replace it",
            table->path);
    if (!verify_reproducibility(table, error))
        return false;
    if (table->row_count && table->row_count < queue->run_count)
        printf("resuming after %zu of %zu runs\n", table->row_count, queue->run_count);
    fflush(stdout);
    return true;
}

bool batch_run(arena_t *arena, batch_t *batch, error_info_t *error) {
    if (!sweep_plan_build(arena, &batch->plan, error))
        return false;
    work_queue_t *queue = ARENA_NEW(arena, work_queue_t, 1);
    shard_t shard =
        batch->shard_count ? (shard_t){batch->shard_number, batch->shard_count} : (shard_t){1, 1};
    queue->table =
        (results_table_t){&batch->plan, shard,
                          .path = manifest_get_table_path(arena, batch->output_directory,
                                                          batch->shard_number, batch->shard_count)};
    queue->run_count = shard_get_run_count(shard, batch->plan.run_count);
    queue->error = error;
    file_lock_t owner_lock = {0};
    bool ok =
        output_directory_lock_owner(&owner_lock, arena, batch->output_directory, true, error) &&
        open_results_table(arena, batch, &queue->table, error) &&
        prepare_resume(batch, queue, error) && run_workers(arena, queue, batch->job_count);
    results_table_close(&queue->table);
    batch->unsuccessful_count = queue->table.row_count - queue->table.success_count;
    file_lock_release(&owner_lock);
    return ok;
}

static char interrupt_message[PATH_MAX + 128];

static void on_stop_signal(int signal_number) {
    (void)signal_number;
    (void)!write(STDERR_FILENO, interrupt_message, strlen(interrupt_message));
    _exit(EXIT_FAILURE);
}

void batch_install_signal_handlers(const char *output_directory) {
    snprintf(
        interrupt_message, sizeof interrupt_message,
        "\nshoal: interrupted; to resume, repeat the command with --out %s and without --force\n",
        output_directory);
    signal(SIGINT, on_stop_signal);
    signal(SIGTERM, on_stop_signal);
    signal(SIGPIPE, SIG_IGN);
}
