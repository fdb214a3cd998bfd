// Runs a trainer's jobs with the in-process runner. It performs no I/O.
#pragma once

#include "proto/training.pb-c.h"
#include "runner/runner.h"

typedef struct {
    arena_t *arena; // owns `setup`
    const Shoal__Setup *setup;
    const scenario_t **scenarios; // each loaded when a job first needs it
} job_executor_t;

// Replaces any earlier setup with a copy of `setup`.
void job_executor_configure(job_executor_t *executor, const Shoal__Setup *setup);
void job_executor_close(job_executor_t *executor);

// Runs the episodes of `job`, and returns a result allocated in `arena`, or NULL on error.
Shoal__JobResult *job_executor_run(job_executor_t *executor, arena_t *arena, const Shoal__Job *job,
                                   error_info_t *error);
