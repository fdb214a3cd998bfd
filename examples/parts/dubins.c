// An example vehicle model: a point that changes speed instantly and has a minimum turn radius.
// Each simd_double_t holds one quantity of several vehicles, so branch with simd_select, never
// `if`.
#include "core/math/simd.h"
#include "world/dynamics/vehicle_model.h"

#define MAX_SPEED_MPS 3.0
#define TURN_RADIUS_M 20.0

static void step_dubins(row_view_t rows, double step_s) {
    simd_double_t heading = ROW_GET(rows, ROW_HEADING), steer = ROW_GET(rows, ROW_STEER);
    simd_double_t drive = ROW_GET(rows, ROW_DRIVE);

    // A command gives either setpoints, or rudder and thrust in percent.
    simd_double_t speed = simd_clamp(
        simd_select(ROW_GET(rows, ROW_DRIVE_AUTO) > 0, drive, drive * (MAX_SPEED_MPS / 100)), 0,
        MAX_SPEED_MPS);
    simd_double_t max_heading_change = speed * (step_s / TURN_RADIUS_M);
    simd_double_t heading_change =
        simd_select(ROW_GET(rows, ROW_STEER_AUTO) > 0, simd_wrap_rad(steer - heading),
                    max_heading_change * steer / 100);
    heading = simd_wrap_rad(
        heading + simd_max(simd_min(heading_change, max_heading_change), -max_heading_change));

    simd_double_t north_mps = speed * simd_cos(heading) + ROW_GET(rows, ROW_CURRENT_NORTH);
    simd_double_t east_mps = speed * simd_sin(heading) + ROW_GET(rows, ROW_CURRENT_EAST);
    ROW_SET(rows, ROW_NORTH, ROW_GET(rows, ROW_NORTH) + step_s * north_mps);
    ROW_SET(rows, ROW_EAST, ROW_GET(rows, ROW_EAST) + step_s * east_mps);
    ROW_SET(rows, ROW_HEADING, heading);
    ROW_SET(rows, ROW_SPEED, speed);
}

const vehicle_model_t SIMD_NAME(dubins) = {.name = "dubins",
                                           .row_count = ROW_MODEL_SPECIFIC,
                                           .actuators = ACTUATORS(PERCENT),
                                           .max_speed_mps = MAX_SPEED_MPS,
                                           .turn_radius_m = TURN_RADIUS_M,
                                           .max_step_s = 1,
                                           .step = step_dubins};
