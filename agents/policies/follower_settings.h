// The followers' settings, which are keys of the scenario's `follow` group.
#pragma once

#include "agents/policies/evolved_policy.h"
#include "agents/policies/pid_policy.h"

enum { FOLLOW_POLICY_AEEO, FOLLOW_POLICY_PID };
enum { FOLLOW_ESTIMATOR_EKF, FOLLOW_ESTIMATOR_RECKONING };

typedef struct {
    int policy, estimator;
    const char *model;
    double decide_every_s, lost_m, lost_deg, give_up_s, clearance_m;
    pid_gains_t pid;
    evolved_config_t network;
} follower_settings_t;

typedef struct {
    follower_settings_t follow;
} follow_config_t;

extern const setting_t follow_keys[];
