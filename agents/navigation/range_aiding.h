// Range-aided navigation, which bounds dead-reckoning drift. One vehicle broadcasts its position,
// and the others correct theirs with the ranges that their modems measure to it.
#pragma once

#include "agents/network/network.h"

typedef struct range_aiding range_aiding_t;

// Returns NULL if the vehicle neither drifts nor sends fixes.
range_aiding_t *range_aiding_new(arena_t *arena, const briefing_t *briefing);

// Sends or applies position fixes; call it after network_receive. Returns `observation`, or a copy
// with a corrected position that is valid until the next call.
const observation_t *range_aiding_correct_position(range_aiding_t *aiding,
                                                   const observation_t *observation,
                                                   network_t *network, command_builder_t *builder);
