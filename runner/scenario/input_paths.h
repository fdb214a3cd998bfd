// Lists the files that a scenario reads, so that no output replaces one.
#pragma once

#include "runner/scenario/scenario.h"

// Appends copies of the paths of the ocean files, models and controller files of `scenario`.
void input_paths_add_scenario(arena_t *arena, string_list_t *paths, const scenario_t *scenario);
