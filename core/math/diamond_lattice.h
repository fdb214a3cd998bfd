// Formation slots for any number of vehicles on a diamond lattice.
#pragma once

#include "core/math/geometry.h"

#include <stddef.h>

// Fills `count` `offsets` with (ahead, to starboard) from the centroid, at a spacing of `side_m`.
// Slot 0 is the rear corner, whose angle is `rear_angle_rad`. The other slots run from front to
// rear, the order in which a column of vehicles arrives.
void diamond_lattice_compute_offsets(vec_t *offsets, size_t count, double side_m,
                                     double rear_angle_rad);
