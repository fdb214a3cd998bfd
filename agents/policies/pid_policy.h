// The PID follower policy: one loop from range error to speed and one from bearing error to
// heading. Each has a cross term from the other's error, and feed-forward from the leader's motion.
#pragma once

#include "agents/formation/virtual_leader.h"
#include "core/config/settings.h"

typedef struct {
    double p, i, d, cross, match, turn;
} pid_loop_gains_t;

typedef struct {
    pid_loop_gains_t speed, heading;
} pid_gains_t;

// Zero-initialise this struct to reset the loops.
typedef struct {
    struct pid_loop {
        double filtered_error, integral;
    } range, bearing;
    bool started;
} pid_state_t;

extern const setting_t pid_policy_keys[];

follower_setpoint_t pid_policy_steer(pid_state_t *state, const pid_gains_t *gains,
                                     const follower_errors_t *errors, double elapsed_s);
