#include "trainer/local_workers.h"

#include "core/os/files.h"
#include "core/os/process.h"

enum { MAX_RESTARTS = 100 };

struct local_workers {
    arena_t *arena;
    uv_loop_t *loop;
    error_info_t *async_error;
    const char *socket_directory, *endpoint;
    LIST_OF(uv_process_t *) processes; // including those that have exited
    size_t running_count, exit_count;
    bool is_stopping;
};

local_workers_t *local_workers_new(arena_t *arena, uv_loop_t *loop, error_info_t *async_error,
                                   error_info_t *error) {
    const char *socket_directory = files_make_temp_directory(arena, error);
    if (!socket_directory)
        return NULL;
    local_workers_t *workers = ARENA_NEW(arena, local_workers_t, 1);
    *workers =
        (local_workers_t){.arena = arena,
                          .loop = loop,
                          .async_error = async_error,
                          .socket_directory = socket_directory,
                          .endpoint = arena_printf(arena, "ipc://%s/trainer", socket_directory)};
    return workers;
}

const char *local_workers_get_endpoint(const local_workers_t *workers) {
    return workers->endpoint;
}

static void on_worker_exit(uv_process_t *process, int64_t exit_status, int signal_number) {
    (void)exit_status;
    (void)signal_number;
    local_workers_t *workers = process->data;
    workers->running_count--;
    uv_close((uv_handle_t *)process, NULL);
    if (workers->is_stopping)
        return;
    workers->exit_count++;
    if (workers->exit_count > MAX_RESTARTS)
        error_set_failure(workers->async_error, "the local workers exited more than %d times",
                          MAX_RESTARTS);
    else
        local_workers_start(workers, 1);
}

void local_workers_start(local_workers_t *workers, size_t worker_count) {
    const char *arguments[] = {"--connect", workers->endpoint, "--timeout-s=3600"};
    for (size_t i = 0; i < worker_count; i++) {
        uv_process_t *process = ARENA_NEW(workers->arena, uv_process_t, 1);
        process->data = workers;
        if (!process_spawn_role(workers->arena, workers->loop, process, "worker", arguments,
                                COUNT_OF(arguments), on_worker_exit, workers->async_error))
            return;
        *LIST_PUSH(workers->arena, workers->processes) = process;
        workers->running_count++;
    }
}

void local_workers_stop(local_workers_t **handle) {
    local_workers_t *workers = *handle;
    if (!workers)
        return;
    workers->is_stopping = true;
    for (size_t i = 0; i < workers->processes.count; i++)
        if (!uv_is_closing((uv_handle_t *)workers->processes.items[i]))
            uv_process_kill(workers->processes.items[i], SIGKILL);
    while (workers->running_count)
        uv_run(workers->loop, UV_RUN_ONCE);
    files_remove_temp_directory(workers->socket_directory);
    *handle = NULL;
}
