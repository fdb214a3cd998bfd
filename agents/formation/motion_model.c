// The manoeuvring parameters are rounded to the precision of turning trials.
#include "agents/formation/motion_model.h"

#define FULL_RUDDER_ERROR_RAD 1.45      // the heading error that gives full rudder
#define RUDDER_TRAVEL_S 2.5             // from amidships to full
#define TURN_RAD_PER_M 0.49             // turn rate at full rudder, per m/s of speed setpoint
#define FULL_RUDDER_SPEED_FRACTION 0.15 // of the speed setpoint
#define ACCELERATION_MPS2 0.25

static double move_towards(double value, double target, double max_change) {
    return value + clamp(target - value, -max_change, max_change);
}

void motion_step_autopilot(motion_state_t *motion, double step_s) {
    double rudder_demand =
        wrap_rad(motion->course_rad - motion->heading_rad) / FULL_RUDDER_ERROR_RAD;
    motion->rudder =
        move_towards(motion->rudder, clamp(rudder_demand, -1, 1), step_s / RUDDER_TRAVEL_S);
    double steady_mps =
        motion->speed_setpoint_mps * (1 - (1 - FULL_RUDDER_SPEED_FRACTION) * fabs(motion->rudder));
    motion->speed_mps = move_towards(motion->speed_mps, steady_mps, ACCELERATION_MPS2 * step_s);
    motion->heading_rad += TURN_RAD_PER_M * motion->rudder * motion->speed_setpoint_mps * step_s;
}

void motion_apply_reading(motion_state_t *motion, double elapsed_s, double heading_rad,
                          double speed_mps) {
    for (int step_count = motion_count_steps(elapsed_s), i = 0; i < step_count; i++)
        motion_step_autopilot(motion, elapsed_s / step_count);
    motion->heading_rad = heading_rad;
    motion->speed_mps = speed_mps;
}

void motion_extrapolate(motion_state_t *motion, vec_t current, double elapsed_s) {
    motion->position =
        vec_add_scaled(motion->position, vec_add(motion_get_velocity(motion), current), elapsed_s);
}

void motion_advance(motion_state_t *motion, vec_t current, double elapsed_s) {
    for (int step_count = motion_count_steps(elapsed_s), i = 0; i < step_count; i++) {
        motion_step_autopilot(motion, elapsed_s / step_count);
        motion_extrapolate(motion, current, elapsed_s / step_count);
    }
}

double motion_get_heading_gain(const motion_state_t *motion) {
    return fabs(motion->rudder) < 1
               ? TURN_RAD_PER_M / FULL_RUDDER_ERROR_RAD * motion->speed_setpoint_mps
               : 0;
}
