#include "core/os/process_pool.h"

#include "core/os/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    pid_t pid; // 0 after the child has exited
    int restart_count;
} child_t;

typedef struct {
    process_pool_options_t options;
    child_t *children;
    size_t running_count;
    bool is_stopping;
    int exit_status;
} process_pool_t;

// Without a launcher, the first call sends SIGTERM to allow a clean exit. Any other call sends
// SIGKILL.
static void stop_children(process_pool_t *pool) {
    int signal_number = pool->options.parent_pid || pool->is_stopping ? SIGKILL : SIGTERM;
    pool->is_stopping = true;
    for (const child_t *child = pool->children;
         child < pool->children + pool->options.process_count; child++)
        if (child->pid)
            kill(child->pid, signal_number);
}

// Returns true in the child.
static bool fork_child(process_pool_t *pool, child_t *child) {
    pid_t pid = fork();
    if (pid < 0) {
        error_info_t error;
        error_set_failure(&error, "cannot start a process: %s", strerror(errno));
        pool->exit_status = error_report(&error);
        stop_children(pool);
        return false;
    }
    child->pid = pid;
    pool->running_count++;
    return pid == 0;
}

// Collects the children that have exited. Returns true in a child forked to replace one of them.
static bool reap_children(process_pool_t *pool) {
    int wait_status;
    for (pid_t pid; (pid = waitpid(-1, &wait_status, WNOHANG)) > 0;) {
        child_t *child = pool->children, *end = child + pool->options.process_count;
        while (child < end && child->pid != pid)
            child++;
        if (child == end) // an adopted orphan, when this process is PID 1 of a container
            continue;
        child->pid = 0;
        pool->running_count--;
        if (!wait_status)
            continue;
        if (!pool->options.parent_pid) {
            pool->exit_status = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : EXIT_FAILURE;
            continue;
        }
        if (pool->is_stopping)
            continue;
        bool should_restart = process_should_restart(
            pool->options.child_name, &child->restart_count, WIFSIGNALED(wait_status));
        if (should_restart && fork_child(pool, child))
            return true;
    }
    return false;
}

static bool supervise_children(process_pool_t *pool, const sigset_t *signals) {
    for (size_t i = 0; i < pool->options.process_count && !pool->is_stopping; i++)
        if (fork_child(pool, &pool->children[i]))
            return true;
    while (pool->running_count) {
        int signal_number = sigwaitinfo(signals, NULL);
        if (signal_number == SIGTERM || signal_number == SIGINT) {
            pool->exit_status = EXIT_FAILURE; // so that the pool's own supervisor restarts it
            stop_children(pool);
        } else if (reap_children(pool)) {
            return true;
        }
    }
    return false;
}

bool process_pool_fork(process_pool_options_t options, int *exit_status) {
    sigset_t signals, previous_mask;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGTERM);
    if (!options.parent_pid)
        sigaddset(&signals, SIGINT);
    sigprocmask(SIG_BLOCK, &signals, &previous_mask);
    process_watch_parent(options.parent_pid);

    arena_t *arena = arena_new();
    process_pool_t pool = {.options = options,
                           .children = ARENA_NEW(arena, child_t, options.process_count)};
    bool is_child = supervise_children(&pool, &signals);
    arena_destroy(&arena);
    if (is_child)
        sigprocmask(SIG_SETMASK, &previous_mask, NULL);
    *exit_status = pool.exit_status;
    return is_child;
}
