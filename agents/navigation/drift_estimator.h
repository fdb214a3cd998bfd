// Estimates the error of a dead-reckoned position from ranges to known points.
#pragma once

#include "core/arena.h"
#include "core/math/geometry.h"

typedef struct drift_estimator drift_estimator_t;

// The error grows with time, because of the current, and with distance travelled, because of
// compass and speed-log errors. `drift_sd_mps` and `distance_sd_fraction` are the per-axis standard
// deviations of these two rates.
drift_estimator_t *drift_estimator_new(arena_t *arena, double drift_sd_mps,
                                       double distance_sd_fraction);

// Accounts for a dead-reckoned `displacement` over `elapsed_s`.
void drift_estimator_advance(drift_estimator_t *estimator, vec_t displacement, double elapsed_s);

// Applies a measured slant range with `variance` in square metres. `offset` points from the known
// point to the dead-reckoned position, which is `depth_difference_m` deeper.
void drift_estimator_update_range(drift_estimator_t *estimator, vec_t offset,
                                  double depth_difference_m, double range_m, double variance);

// Returns the offset to add to the dead-reckoned position, in metres.
vec_t drift_estimator_get_correction(const drift_estimator_t *estimator);
