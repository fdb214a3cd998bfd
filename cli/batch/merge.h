// Merges the results tables of shards into the runs.csv that an unsharded batch would write.
#pragma once

#include "cli/batch/manifest.h"

// Merges the rows that the shards in `directory` have written so far. Sets `incomplete_message` to
// a list of the missing and unfinished shards; if there are none, sets it to NULL and reports the
// results.
bool merge_available_shards(arena_t *arena, const char *directory, const char **incomplete_message,
                            error_info_t *error);

// Merges the shards in `directories` into `output_directory`, and reports the results. Writes
// nothing if a shard is missing or unfinished. `force` replaces the results of another batch.
bool merge_directories(arena_t *arena, const string_list_t *directories,
                       const char *output_directory, bool force, error_info_t *error);

// Prints the summary of the complete batch in `directory`, and writes its report.html.
bool merge_report_results(arena_t *arena, const char *directory, error_info_t *error);
