// Starts Shoal's child processes and handles their stop signals.
#pragma once

#include "core/arena.h"

#include <uv.h>

// The --parent row of an option table; process_spawn_role passes this option.
#define PARENT_OPTION(variable)                                                                    \
    {                                                                                              \
        "parent", "PID", "exit when the parent process PID exits, and ignore Ctrl-C",              \
            .number = &(variable), .min = 1, .max = 1 << 30, .is_integer = true                    \
    }

// Requests SIGTERM when `parent_pid` exits, and ignores SIGINT so that the parent can shut the run
// down cleanly. Does nothing if `parent_pid` is 0.
void process_watch_parent(pid_t parent_pid);

// Calls `handler`, with `context` as the handle's data, on SIGTERM, and on SIGINT if `parent_pid`
// is 0. Also calls process_watch_parent.
void process_catch_stop_signals(uv_loop_t *loop, uv_signal_t handles[2], uv_signal_cb handler,
                                void *context, pid_t parent_pid);

// Starts libexec/shoal-ROLE with `arguments`, as a child that stops when this process exits.
bool process_spawn_role(arena_t *arena, uv_loop_t *loop, uv_process_t *process, const char *role,
                        const char *const *arguments, size_t argument_count, uv_exit_cb on_exit,
                        error_info_t *error);

// Counts a failure of the child `name` in `*restart_count`. Below the restart limit, prints a
// restart message and returns true.
bool process_should_restart(const char *name, int *restart_count, bool was_killed);

// Returns the time on a monotonic clock, in seconds from an arbitrary origin.
static inline double process_get_monotonic_time_s(void) {
    return (double)uv_hrtime() * 1e-9;
}
