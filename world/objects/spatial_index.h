// Finds the vehicles near a position, so that the cost of a ping or a packet depends on the number
// of neighbours and not on the size of the fleet.
#pragma once

#include "world/state.h"

spatial_index_t *spatial_index_new(arena_t *arena, const world_state_t *state);

// Stores vehicle addresses in ascending order in `*addresses`, valid until the next call, and
// returns their count. They include every vehicle that was within `radius_m` during the last tick,
// and every immobilised one. An infinite `radius_m` selects all vehicles.
size_t spatial_index_query_radius(spatial_index_t *grid, vec_t position, double radius_m,
                                  const uint32_t **addresses);
