#include "cli/supervisor.h"

#include "core/os/process.h"
#include "core/os/stop_reason.h"
#include "proto/transport/message_socket.h"

#include <stdlib.h>
#include <string.h>

enum { WORLD_SAVE_TIMEOUT_MS = 20000, CHILD_EXIT_TIMEOUT_MS = 500, KILL_TIMEOUT_MS = 5000 };

typedef struct supervisor supervisor_t;

typedef struct {
    uv_process_t *process;
    supervisor_t *supervisor;
    const child_spec_t *spec;
    int restart_count;
    bool is_running;
} child_t;

struct supervisor {
    arena_t *arena;
    uv_loop_t loop;
    uv_timer_t timer;
    uv_signal_t signals[2];
    child_t *children;
    size_t child_count, running_count;
    bool is_stopping, has_sent_sigterm;
    error_info_t *error;
};

// Kills every running child. A process pool first gets SIGTERM, so that it can stop and reap its
// own children, and gets SIGKILL only after KILL_TIMEOUT_MS.
static void kill_children(uv_timer_t *timer) {
    supervisor_t *supervisor = timer->data;
    bool is_first_attempt = !supervisor->has_sent_sigterm;
    supervisor->is_stopping = supervisor->has_sent_sigterm = true;
    if (is_first_attempt)
        uv_timer_start(timer, kill_children, KILL_TIMEOUT_MS, 0);
    for (child_t *child = supervisor->children;
         child < supervisor->children + supervisor->child_count; child++)
        if (child->is_running)
            uv_process_kill(child->process,
                            is_first_attempt && child->spec->is_process_pool ? SIGTERM : SIGKILL);
}

// Sends SIGTERM to the world, and allows it WORLD_SAVE_TIMEOUT_MS to save the run.
static void stop_world(uv_timer_t *timer) {
    supervisor_t *supervisor = timer->data;
    supervisor->is_stopping = true;
    if (supervisor->children->is_running) {
        uv_process_kill(supervisor->children->process, SIGTERM);
        uv_timer_start(timer, kill_children, WORLD_SAVE_TIMEOUT_MS, 0);
    }
}

static void on_signal(uv_signal_t *signal, int signal_number) {
    supervisor_t *supervisor = signal->data;
    if (signal_number == SIGINT)
        stop_reason_write("interrupted");
    if (!supervisor->is_stopping)
        stop_world(&supervisor->timer);
}

static void spawn_child(child_t *child);

static void on_child_exit(uv_process_t *process, int64_t status, int signal) {
    child_t *child = process->data;
    supervisor_t *supervisor = child->supervisor;
    error_info_t *error = supervisor->error;
    child->is_running = false;
    uv_close((uv_handle_t *)process, NULL);
    if (child == supervisor->children) {
        if (signal)
            error_set_failure(error,
                              "the world died: %s; `shoal run --resume RUN` finishes the run",
                              strsignal(signal));
        if (!*error->message)
            error->exit_status = (int)status;
        supervisor->is_stopping = true;
        uv_timer_start(&supervisor->timer, kill_children,
                       error->exit_status ? 0 : CHILD_EXIT_TIMEOUT_MS, 0);
    } else if ((signal || status) && signal != SIGKILL && signal != SIGTERM &&
               child->spec->has_user_controller && !supervisor->is_stopping) {
        error_set_failure(error, "the controller of %s %s%s", child->spec->name,
                          signal ? "crashed: " : "failed", signal ? strsignal(signal) : "");
        stop_reason_write(error->message); // the agent's own message takes precedence
        stop_world(&supervisor->timer);
    } else if ((signal || status) && !supervisor->is_stopping &&
               process_should_restart(child->spec->name, &child->restart_count, signal)) {
        spawn_child(child);
    }
    supervisor->running_count--;
    if (supervisor->running_count == 0)
        uv_stop(&supervisor->loop);
}

// Starts the process of `child`. If that fails, stops the run.
static void spawn_child(child_t *child) {
    supervisor_t *supervisor = child->supervisor;
    const child_spec_t *spec = child->spec;
    child->process = ARENA_NEW(supervisor->arena, uv_process_t, 1);
    child->process->data = child;
    child->is_running = process_spawn_role(supervisor->arena, &supervisor->loop, child->process,
                                           spec->role, spec->arguments.items, spec->arguments.count,
                                           on_child_exit, supervisor->error);
    if (child->is_running)
        supervisor->running_count++;
    else
        stop_world(&supervisor->timer);
}

bool supervisor_run(arena_t *arena, const child_spec_t *specs, size_t child_count,
                    const char *private_directory, error_info_t *error) {
    supervisor_t supervisor = {.arena = arena,
                               .children = ARENA_NEW(arena, child_t, child_count),
                               .child_count = child_count,
                               .error = error};
    *error = (error_info_t){0};
    stop_reason_set_path(arena_printf(arena, "%s/stop-reason", private_directory));
    uv_loop_init(&supervisor.loop);
    supervisor.timer.data = &supervisor;
    uv_timer_init(&supervisor.loop, &supervisor.timer);
    process_catch_stop_signals(&supervisor.loop, supervisor.signals, on_signal, &supervisor, 0);

    // Starting a large fleet takes time, so the loop runs after each spawn to handle signals.
    for (size_t i = 0; i < child_count && !supervisor.is_stopping; i++) {
        supervisor.children[i] = (child_t){.supervisor = &supervisor, .spec = &specs[i]};
        spawn_child(&supervisor.children[i]);
        uv_run(&supervisor.loop, UV_RUN_NOWAIT);
    }
    if (supervisor.running_count)
        uv_run(&supervisor.loop, UV_RUN_DEFAULT);
    message_socket_shutdown_loop(&supervisor.loop);
    return error->exit_status == EXIT_SUCCESS;
}
