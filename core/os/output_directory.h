// Protects an output directory against concurrent writers, and against the replacement of results
// and inputs.
#pragma once

#include "core/os/file_lock.h"
#include "core/string_list.h"

// Creates `directory` and takes its owner lock, which a command holds for as long as it produces
// results there. Fails at once if another command holds it, unless both set `is_shared`, as the
// shards of a batch do.
bool output_directory_lock_owner(file_lock_t *lock, arena_t *arena, const char *directory,
                                 bool is_shared, error_info_t *error);

// Creates `directory` and waits for its update lock, which a command holds while it derives files
// from the results there, or removes results. Take it after the owner lock.
bool output_directory_lock_update(file_lock_t *lock, arena_t *arena, const char *directory,
                                  error_info_t *error);

// Fails if `path` exists and `force` is not set.
bool output_check_absent(const char *path, bool force, error_info_t *error);

// Fails if `directory` holds a run, a batch or a report, and `force` is not set.
bool output_directory_check_unused(arena_t *arena, const char *directory, bool force,
                                   error_info_t *error);

// Fails if `path` is the same file as one of `input_paths`, whose items may be NULL.
bool output_check_not_input(const char *path, const string_list_t *input_paths,
                            error_info_t *error);
