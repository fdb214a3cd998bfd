// Generates a JSON Schema of the scenario keys, for completion and validation in editors.
#pragma once

#include "core/arena.h"

// Prints the schema on standard output.
void scenario_schema_print(arena_t *arena);
