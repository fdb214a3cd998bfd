// The scenario's `goal`: the criteria for capturing the target and for a collision.
#pragma once

#include "core/config/settings.h"
#include "proto/messages.h"

enum { REWARD_PROGRESS, REWARD_PAPER };

typedef struct {
    int kind, reward;
    int64_t vehicles;
    double radius_m, hold_s, collision_m;

    Shoal__Goal message; // The goal as participants are briefed; derived by goal_check.
} goal_settings_t;

extern const setting_t goal_keys[];

// Validates `goal`, and fills in its default kind and its `message`.
bool goal_check(const settings_scope_t *scope, goal_settings_t *goal);
