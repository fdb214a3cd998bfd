// Runs a batch, or one shard of it, on a pool of threads. The rows depend neither on the number of
// threads nor on how often the batch was interrupted.
#pragma once

#include "cli/batch/manifest.h"

#define JOBS_OPTION(variable)                                                                      \
    {                                                                                              \
        "jobs", "N", "concurrent runs (one per core)", .number = &(variable), .min = 1,            \
                                                       .max = 1024, .is_integer = true             \
    }

typedef struct {
    sweep_plan_t plan;
    const char *output_directory;
    size_t shard_number, shard_count; // Numbered from 1; both are 0 if not sharded.
    size_t job_count;
    bool force;
    bool allow_complete;       // A table that is already complete is not an error.
    size_t unsuccessful_count; // Set by batch_run: the rows of its table that are not a success.
} batch_t;

// Builds `batch->plan`, and appends the missing rows to the results table in
// `batch->output_directory`.
bool batch_run(arena_t *arena, batch_t *batch, error_info_t *error);

// Makes SIGINT and SIGTERM exit the process immediately, with a message on how to resume from
// `output_directory`. Ignores SIGPIPE.
void batch_install_signal_handlers(const char *output_directory);
