#include "agents/policies/pid_policy.h"

#define DERIVATIVE_FILTER_S 0.5 // the time constant of the derivative's low-pass filter
#define INTEGRAL_LIMIT 3.0      // the largest integral, in m s or rad s

// The defaults come from tools/tune_pid.py.
static const setting_t speed_keys[] = {
    KEY_DOUBLE("p", pid_loop_gains_t, p, "-0.081", -100, 100,
               "Proportional gain of the speed loop, in m/s per metre of range error."),
    KEY_DOUBLE("i", pid_loop_gains_t, i, "0.002", -100, 100,
               "Integral gain of the speed loop, on the range error."),
    KEY_DOUBLE("d", pid_loop_gains_t, d, "0.108", -100, 100,
               "Derivative gain of the speed loop, on the range error."),
    KEY_DOUBLE("cross", pid_loop_gains_t, cross, "6.143", -100, 100,
               "Speed added per radian of bearing error, in m/s."),
    KEY_DOUBLE(
        "match", pid_loop_gains_t, match, "-0.311", -100, 100,
        "Speed added per m/s by which the leader is below its speed setpoint, as in a turn."),
    KEY_DOUBLE("turn", pid_loop_gains_t, turn, "-0.363", -100, 100,
               "Speed added per radian from the follower's heading to the leader's heading "
               "setpoint, in m/s."),
    {0}};

static const setting_t heading_keys[] = {
    KEY_DOUBLE("p", pid_loop_gains_t, p, "7.046", -100, 100,
               "Proportional gain of the heading loop, in radians per radian of bearing error."),
    KEY_DOUBLE("i", pid_loop_gains_t, i, "-0.018", -100, 100,
               "Integral gain of the heading loop, on the bearing error."),
    KEY_DOUBLE("d", pid_loop_gains_t, d, "7.736", -100, 100,
               "Derivative gain of the heading loop, on the bearing error."),
    KEY_DOUBLE("cross", pid_loop_gains_t, cross, "-1.054", -100, 100,
               "Heading change per metre of range error, in radians."),
    KEY_DOUBLE("match", pid_loop_gains_t, match, "2.428", -100, 100,
               "Heading change per radian from the follower's heading to the leader's heading."),
    KEY_DOUBLE(
        "turn", pid_loop_gains_t, turn, "-0.13", -100, 100,
        "Heading change per radian from the follower's heading to the leader's heading setpoint."),
    {0}};

const setting_t pid_policy_keys[] = {
    KEY_GROUP("speed", pid_gains_t, speed, speed_keys,
              "Gains of the speed loop, whose output is added to the leader's speed setpoint."),
    KEY_GROUP("heading", pid_gains_t, heading, heading_keys,
              "Gains of the heading loop, whose output is added to the follower's heading."),
    {0}};

static double step_pid_loop(struct pid_loop *loop, const pid_loop_gains_t *gains, double error,
                            double elapsed_s) {
    double rate = (error - loop->filtered_error) / (DERIVATIVE_FILTER_S + elapsed_s);
    loop->filtered_error += rate * elapsed_s;
    loop->integral = clamp(loop->integral + error * elapsed_s, -INTEGRAL_LIMIT, INTEGRAL_LIMIT);
    return gains->p * error + gains->i * loop->integral + gains->d * rate;
}

follower_setpoint_t pid_policy_steer(pid_state_t *state, const pid_gains_t *gains,
                                     const follower_errors_t *errors, double elapsed_s) {
    if (!state->started)
        *state = (pid_state_t){{errors->range_error_m, 0}, {errors->bearing_error_rad, 0}, true};
    const pid_loop_gains_t *speed = &gains->speed, *heading = &gains->heading;
    return (follower_setpoint_t){
        .turn_rad = step_pid_loop(&state->bearing, heading, errors->bearing_error_rad, elapsed_s) +
                    heading->cross * errors->range_error_m + heading->match * errors->heading_rad +
                    heading->turn * errors->course_rad,
        .speed_mps = errors->speed_setpoint_mps +
                     step_pid_loop(&state->range, speed, errors->range_error_m, elapsed_s) +
                     speed->cross * errors->bearing_error_rad +
                     speed->match * (errors->speed_setpoint_mps - errors->speed_mps) +
                     speed->turn * errors->course_rad};
}
