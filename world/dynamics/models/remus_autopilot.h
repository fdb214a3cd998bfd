// The heading, depth and speed autopilots of the REMUS 100, in the units of the unscaled vehicle.
#pragma once

#include "core/math/simd.h"
#include "world/dynamics/models/remus.h"

#define RPM_LIMIT 1525.0
#define MAX_SPEED 2.554 // m/s, at RPM_LIMIT

// The actuator commands. The fin angles are in radians.
typedef struct {
    simd_double_t rudder, stern_plane, rpm;
} controls_t;

// Returns the actuator commands, within their limits, for the motion state `x`, and advances the
// autopilot's own rows by `h` seconds. An axis that is not in AUTO passes its command through.
// `time_scale` is the Froude time scale of the vehicle in `rows`.
controls_t SIMD_NAME(remus_run_autopilot)(row_view_t rows, const simd_double_t *x, double h,
                                          double time_scale);
