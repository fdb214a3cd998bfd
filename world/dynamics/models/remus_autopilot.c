#include "world/dynamics/models/remus_autopilot.h"

#define FIN_LIMIT (15 * PI / 180)
#define PITCH_LIMIT (30 * PI / 180)

// Runs the depth autopilot: a PI loop on depth sets the pitch for an inner PID loop. The
// integrators freeze while their output is saturated. While the autopilot is off, its state tracks
// the vehicle.
static inline simd_double_t compute_stern_plane_command(row_view_t rows, const simd_double_t *x,
                                                        double h, double length_scale) {
    simd_mask_t is_enabled = ROW_GET(rows, ROW_DIVE_AUTO) > 0;
    simd_double_t zero = simd_broadcast(0), depth = ROW_GET(rows, ROW_DEPTH) * (1 / length_scale);
    simd_double_t depth_setpoint = simd_max(ROW_GET(rows, ROW_DIVE), zero) * (1 / length_scale);
    simd_double_t filtered_setpoint =
        depth_setpoint + (ROW_GET(rows, ROW_DEPTH_FILTER) - depth_setpoint) * (1 / (1 + 0.02 * h));
    simd_double_t depth_integral = ROW_GET(rows, ROW_DEPTH_INTEGRAL);
    simd_double_t pitch_integral = ROW_GET(rows, ROW_PITCH_INTEGRAL);

    simd_double_t pitch_setpoint = 0.1 * (depth - filtered_setpoint + 0.01 * depth_integral);
    simd_double_t pitch_error =
        ROW_GET(rows, ROW_PITCH) - simd_clamp(pitch_setpoint, -PITCH_LIMIT, PITCH_LIMIT);
    simd_double_t stern_plane =
        5 * pitch_error + 2 * x[PITCH_RATE] + 0.3 * pitch_integral + 5 * x[HEAVE];
    simd_mask_t is_unsaturated = simd_abs(stern_plane) <= FIN_LIMIT;
    depth_integral += simd_select(is_unsaturated & (simd_abs(pitch_setpoint) <= PITCH_LIMIT),
                                  h * (depth - filtered_setpoint), zero);
    pitch_integral += simd_select(is_unsaturated, h * pitch_error, zero);

    ROW_SET(rows, ROW_DEPTH_FILTER, simd_select(is_enabled, filtered_setpoint, depth));
    ROW_SET(rows, ROW_DEPTH_INTEGRAL, simd_select(is_enabled, depth_integral, zero));
    ROW_SET(rows, ROW_PITCH_INTEGRAL, simd_select(is_enabled, pitch_integral, zero));
    return simd_select(is_enabled, stern_plane, ROW_GET(rows, ROW_DIVE));
}

controls_t SIMD_NAME(remus_run_autopilot)(row_view_t rows, const simd_double_t *x, double h,
                                          double time_scale) {
    simd_double_t steer = ROW_GET(rows, ROW_STEER), drive = ROW_GET(rows, ROW_DRIVE);
    simd_double_t rudder = 1.2 * simd_wrap_rad(steer - ROW_GET(rows, ROW_HEADING)) - x[YAW_RATE];
    simd_double_t speed_setpoint = simd_max(drive, simd_broadcast(0)) * (1 / time_scale);
    simd_double_t rpm =
        (RPM_LIMIT / MAX_SPEED) * (speed_setpoint + 2 * (speed_setpoint - x[SURGE]));
    return (controls_t){
        simd_clamp(simd_select(ROW_GET(rows, ROW_STEER_AUTO) > 0, rudder, steer), -FIN_LIMIT,
                   FIN_LIMIT),
        simd_clamp(compute_stern_plane_command(rows, x, h, time_scale * time_scale), -FIN_LIMIT,
                   FIN_LIMIT),
        simd_clamp(simd_select(ROW_GET(rows, ROW_DRIVE_AUTO) > 0, rpm, drive * time_scale),
                   -RPM_LIMIT, RPM_LIMIT)};
}
