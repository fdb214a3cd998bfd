// Reads the header of a run's recording, and rebuilds the run's scenario source from it.
#pragma once

#include "proto/storage/mcap.h"
#include "runner/scenario/scenario.h"

// Returns the recording's first message, or NULL if it is missing or its format is too new.
const Shoal__Run *recorded_run_read(arena_t *arena, mcap_reader_t *reader, const char *path,
                                    error_info_t *error);

// Returns a source with the scenario, models and ocean files of the `run` stored in `directory`.
scenario_source_t recorded_run_to_scenario_source(arena_t *arena, const Shoal__Run *run,
                                                  const char *directory);

// What the whole of a recording says about its run.
typedef struct {
    const Shoal__Summary *summary; // NULL if the recording ends before it
    const char *final_outcome;     // NULL unless the run has finished; an aborted run has not
    LIST_OF(uint32_t) failsafe_seats;
} recorded_run_status_t;

// Reads the whole recording at `path`. Fails if it is corrupt; a truncated recording is valid.
bool recorded_run_read_status(arena_t *arena, const char *path, recorded_run_status_t *status,
                              error_info_t *error);

// Fills `source` from the recording in `directory`. Rejects a recording from another version of
// Shoal, which might simulate it differently.
bool recorded_run_load_scenario_source(arena_t *arena, const char *directory,
                                       scenario_source_t *source, error_info_t *error);

// Returns the text of the run's scenario.yaml.
const char *recorded_run_get_editable_yaml(const Shoal__Run *run);
