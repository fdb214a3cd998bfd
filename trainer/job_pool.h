// Distributes numbered jobs to workers, and returns the results in submission order. A lost or
// overdue job is reissued, so workers may join, exit or lag without affecting the results.
#pragma once

#include "proto/training.pb-c.h"
#include "proto/transport/message_socket.h"

enum { JOB_POOL_CAPACITY = 4096 }; // jobs submitted and not yet popped

typedef struct job_pool job_pool_t;

typedef struct {
    Shoal__Setup setup;
    size_t local_worker_count;       // started on this machine, and restarted if they exit
    const char *endpoint, *key_path; // for remote workers; may be NULL
    const bool *interrupted;         // aborts any wait when it becomes true
} job_pool_options_t;

job_pool_t *job_pool_new(arena_t *arena, uv_loop_t *loop, job_pool_options_t options,
                         error_info_t *error);

// Makes the remote workers exit: with status 0 if `failure` is empty, and otherwise with that
// error.
void job_pool_dismiss_workers(job_pool_t *pool, const char *failure);

// Stops the local workers and sets `*pool` to NULL.
void job_pool_close(job_pool_t **pool);

// Numbers `job` and queues a copy of it.
void job_pool_submit(job_pool_t *pool, Shoal__Job job);

// Waits until the oldest `job_count` jobs are done, so that popping their results cannot fail.
bool job_pool_wait_for_results(job_pool_t *pool, size_t job_count, error_info_t *error);

// Waits for the oldest job and returns its result, which is valid until the next call. Returns NULL
// if the wait is interrupted or a worker reports a failure.
const Shoal__JobResult *job_pool_pop_result(job_pool_t *pool, error_info_t *error);
