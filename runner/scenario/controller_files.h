// Hashes the files of a scenario's user controllers: each plugin, and each file that a `command`
// names. A batch and a resumed run use the hashes to reject a controller that has changed.
#pragma once

#include "runner/scenario/scenario.h"

// Appends the files to `scenario->artifact_hashes`. An unreadable file is skipped here, and
// reported when its controller starts.
void controller_files_collect(scenario_t *scenario);

// Returns whether `input` is a controller's file, as opposed to a model or an ocean file.
bool controller_files_is_controller_input(const Shoal__Input *input);

// Fails if a controller's file among `inputs` is missing or no longer has its hash.
bool controller_files_verify(const input_list_t *inputs, error_info_t *error);
