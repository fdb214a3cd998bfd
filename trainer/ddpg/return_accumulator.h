// Converts a vehicle's samples into transitions with n-step returns.
#pragma once

#include "trainer/ddpg/replay_buffer.h"

enum { MAX_RETURN_STEPS = 8 };

typedef struct {
    size_t step_count, action_count;
    float discount;
    bool is_success_terminal; // if false, a success discards the pending transitions
    double max_sample_gap_s;
} return_options_t;

// One vehicle's latest transitions, whose returns are incomplete. Initialise it to zero.
typedef struct {
    transition_t pending[MAX_RETURN_STEPS];
    size_t pending_count;
    uint64_t last_sample_number;
    double last_sample_time_s;
} return_accumulator_t;

// Adds the reward of `sample` to the pending transitions, and moves the complete ones to `buffer`.
// A missing sample, a gap above `max_sample_gap_s` or experience of another shape discards the
// pending transitions.
void return_accumulator_add_sample(return_accumulator_t *accumulator,
                                   const return_options_t *options, const Shoal__Sample *sample,
                                   replay_buffer_t *buffer);
