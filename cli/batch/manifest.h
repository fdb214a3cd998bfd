// The output directory of a batch, and its manifest, batch.json, which identifies the sweep plan
// that the directory's results tables belong to.
#pragma once

#include "cli/batch/sweep_plan.h"
#include "core/os/output_directory.h"

enum { MAX_SHARDS = 1000 };

typedef struct {
    const char *signature;
    size_t run_count;
    size_t shard_count; // 0 if the batch is not sharded, and writes runs.csv directly.

    // These fields are used only by the report.
    const char *scenario, *scenario_text, *command;
    string_list_t overrides;
    bool allow_code;
} manifest_t;

manifest_t manifest_from_plan(arena_t *arena, const sweep_plan_t *plan, size_t shard_count);
bool manifest_read(arena_t *arena, const char *directory, manifest_t *manifest,
                   error_info_t *error);

// Returns whether `a` and `b` have the same signature and shard count.
bool manifest_is_equal(const manifest_t *a, const manifest_t *b);

// Fails if a file that a batch writes or removes in `directory` is one of `input_paths`.
bool manifest_check_inputs(arena_t *arena, const char *directory, const string_list_t *input_paths,
                           error_info_t *error);

// Writes `manifest` to `directory`, unless an equal one is there. Other results are an error
// unless `force` is set, which removes another plan's. The caller must hold the update lock.
bool manifest_claim_directory(arena_t *arena, const char *directory, const manifest_t *manifest,
                              bool force, error_info_t *error);

// Returns the path of the results table of shard `shard_number`, counted from 1, or of runs.csv if
// `shard_count` is 0.
const char *manifest_get_table_path(arena_t *arena, const char *directory, size_t shard_number,
                                    size_t shard_count);

// Locks the table at `path` until `descriptor` is closed. Fails if another batch holds the lock.
bool manifest_lock_table(int descriptor, const char *path, error_info_t *error);
