// Starts, restarts and stops the worker processes on the trainer's own machine.
#pragma once

#include "core/arena.h"

#include <uv.h>

typedef struct local_workers local_workers_t;

// Creates an empty set of workers. `async_error` is set later if they fail to start or exit too
// often.
local_workers_t *local_workers_new(arena_t *arena, uv_loop_t *loop, error_info_t *async_error,
                                   error_info_t *error);

// Returns the endpoint that the workers connect to: a socket in a private directory.
const char *local_workers_get_endpoint(const local_workers_t *workers);

void local_workers_start(local_workers_t *workers, size_t worker_count);

// Kills the workers, waits for them to exit and sets `*workers` to NULL.
void local_workers_stop(local_workers_t **workers);
