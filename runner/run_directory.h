// Creates and clears a run's output directory.
#pragma once

#include "core/os/output_directory.h"

#define OUT_OPTION(variable)                                                                       \
    { "out", "RUN", "the output directory (a new runs/NAME-N)", .string = &(variable) }
#define FORCE_OPTION(variable)                                                                     \
    { "force", NULL, "replace existing results in the output directory", .flag = &(variable) }

// Writes scenario.yaml for a new run in `directory`, whose owner lock the caller holds. Existing
// results are an error unless `force` is set, which removes those of a run. None of `input_paths`
// is ever replaced.
bool run_directory_begin_run(arena_t *arena, const char *directory, bool force,
                             const char *scenario_yaml, const string_list_t *input_paths,
                             error_info_t *error);

// Creates runs/NAME-N with the lowest unused N, and returns its path.
const char *run_directory_create_numbered(arena_t *arena, const char *name, error_info_t *error);

// Removes a run's output files, and its recording if `include_recording` is set. The caller holds
// the owner lock of `directory`.
bool run_directory_clear(arena_t *arena, const char *directory, bool include_recording,
                         error_info_t *error);
