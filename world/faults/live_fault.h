// Parses a live fault, which an operator injects into a run as a list of KEY=VALUE settings.
#pragma once

#include "world/faults/fault.h"

// Returns the fault that `intervention` describes, or NULL and sets `error` if it is not valid for
// `vehicles` and `stages`.
const fault_t *live_fault_parse(arena_t *arena, const vehicle_list_t *vehicles,
                                const stage_list_t *stages, const Shoal__Intervention *intervention,
                                error_info_t *error);
