// The noise that the noise sources add at a modem or a sonar.
#pragma once

#include "world/state.h"

// Returns the noise power at `receiver`, as a multiple of the ambient noise. A source contributes
// by its slant range, unless land or an obstacle lies between it and `receiver`.
double noise_compute_ratio(const world_state_t *state, const body_t *receiver);

// Returns true only if nothing on `chart` blocks sound between two points of its search area.
bool noise_is_search_area_open(const chart_t *chart);
