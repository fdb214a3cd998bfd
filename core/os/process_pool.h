// A pool of forked processes. They share memory pages, so they start faster than separately
// executed programs, use less memory, and share cached code and tables.
#pragma once

#include "core/error.h"

#include <sys/types.h>

typedef struct {
    size_t process_count;
    const char *child_name; // used in messages, as in "an agent"
    // The launcher's process id, or 0. With a launcher, a failed child is restarted, SIGINT is
    // ignored, and the launcher's exit or SIGTERM kills the children.
    pid_t parent_pid;
} process_pool_options_t;

// Forks `options.process_count` children and returns true in each. The parent waits for them all,
// sets `*exit_status` and returns false. The caller must have no other thread and no socket.
bool process_pool_fork(process_pool_options_t options, int *exit_status);
