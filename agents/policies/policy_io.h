// The inputs and actions of one decision of a behaviour's policy.
#pragma once

#include "core/math/maths.h"

#include <stdbool.h>
#include <stddef.h>

enum { POLICY_MAX_INPUTS = 16, POLICY_MAX_ACTIONS = 4 };

typedef struct {
    const char *const *input_names, *const *action_names;
    size_t input_count, action_count;
    double input_limit; // every input is within [-input_limit, input_limit]
} policy_shape_t;

typedef struct {
    bool is_external; // a user controller or a learner sets `actions`, between `sense` and `decide`
    bool is_due;      // the policy acts at this decision
    bool is_final;    // the episode has ended, so the inputs are needed although no action follows
    float inputs[POLICY_MAX_INPUTS], actions[POLICY_MAX_ACTIONS];
    double bearing_deg, ring_m; // the assigned station, as a bearing and radius from the target
} policy_io_t;

static inline bool policy_io_needs_inputs(const policy_io_t *policy_io) {
    return policy_io->is_due || policy_io->is_final;
}

// Stores `actions`, clamped to [-1, 1]. Returns false if one is NaN.
static inline bool policy_io_set_actions(policy_io_t *policy_io, const float *actions,
                                         size_t action_count) {
    for (size_t i = 0; i < action_count; i++) {
        if (isnan(actions[i]))
            return false;
        policy_io->actions[i] = (float)clamp(actions[i], -1, 1);
    }
    return true;
}
