// Starts and supervises the processes of a run, and ensures that none outlives the run.
#pragma once

#include "core/config/settings.h"

typedef struct {
    const char *name;
    const char *role; // The executable is libexec/shoal-ROLE.
    string_list_t arguments;
    bool has_user_controller; // The child runs user code, so a restart would fail again.
    bool is_process_pool;     // The child forks a process pool, and stops it on SIGTERM.
} child_spec_t;

// Starts the `child_count` processes of `specs` and waits for them. `specs[0]` is the world, whose
// exit status is the result; SIGINT and SIGTERM are forwarded to it so that it can save the run.
// Any other child that fails is restarted, unless its user controller failed, which ends the run.
// The reason for stopping the world is passed through a file in `private_directory`.
bool supervisor_run(arena_t *arena, const child_spec_t *specs, size_t child_count,
                    const char *private_directory, error_info_t *error);
