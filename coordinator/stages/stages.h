// The registry of the mission's stages.
#pragma once

#include "coordinator/stage.h"

extern const mission_stage_t ferry_stage, search_stage, track_stage, capture_stage;

// The stages in order, NULL-terminated. Vehicles interpret a task order's stage index as a value of
// `Stage` in wire.proto, so the two orders must match.
extern const mission_stage_t *const mission_stages[];

// Returns the name of stage `stage_index`, counting from 1, or NULL if there is no such stage.
const char *mission_stages_get_name(uint32_t stage_index);
