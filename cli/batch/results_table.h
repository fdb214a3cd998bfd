// The CSV table that a batch or a shard writes. Rows are in plan order, and each is flushed as it
// is appended, so the file alone determines where to resume.
#pragma once

#include "cli/batch/sweep_plan.h"

typedef struct {
    run_result_t result; // Of its pointers, only score.reason.category is valid.
    bool is_valid;
    char *reason; // Why the run is not a success. Heap-allocated; may be NULL.
} results_row_t;

// Runs are assigned to shards round-robin, which spreads slow conditions evenly.
typedef struct {
    size_t number, count; // Numbered from 1. An unsharded batch is shard 1 of 1.
} shard_t;

static inline size_t shard_get_run_count(shard_t shard, size_t run_count) {
    return (run_count + shard.count - shard.number) / shard.count;
}

static inline size_t shard_get_run_index(shard_t shard, size_t row_index) {
    return row_index * shard.count + shard.number - 1;
}

typedef struct {
    const sweep_plan_t *plan;
    shard_t shard;
    const char *path;
    FILE *out;
    size_t row_count, success_count;

    // The last existing row that has a digest. A resumed batch repeats this run to verify it.
    size_t reference_run_index;
    char reference_digest[DIGEST_TEXT_BYTES]; // Empty if there is no such row.
} results_table_t;

// Opens and locks `table->path` to append after its last complete row, or truncates it if
// `overwrite` is set. The caller sets `plan`, `shard` and `path` first.
bool results_table_open(results_table_t *table, arena_t *arena, bool overwrite,
                        error_info_t *error);

// Appends `row` as the shard's next run, and flushes the file.
bool results_table_append_row(results_table_t *table, const results_row_t *row,
                              error_info_t *error);
void results_table_close(results_table_t *table);
