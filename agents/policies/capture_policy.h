// The learned capture policy: its network's inputs, and the conversion of its actions to controls.
#pragma once

#include "agents/guidance/guidance.h"
#include "agents/policies/policy_io.h"
#include "core/nn/nn.h"
#include "core/rng.h"
#include "proto/command.h"
#include "proto/storage/model_file.h"

#define CAPTURE_POLICY_PURPOSE "policy"

enum { CAPTURE_INPUT_COUNT = 14, CAPTURE_OUTPUT_COUNT = 2 };

typedef enum {
    // A heading change and a speed, each a tanh, which go to the potential field and the autopilot.
    CAPTURE_METHOD_SETPOINT,
    // The paper's method: the rudder is the difference of two sigmoids, at maximum speed.
    CAPTURE_METHOD_RUDDER,
} capture_method_t;

static inline size_t capture_policy_count_actions(capture_method_t method) {
    return method == CAPTURE_METHOD_SETPOINT ? 2 : 1;
}

// Converts a network's `outputs` to `actions` within [-1, 1].
static inline void capture_policy_squash_outputs(capture_method_t method, const float *outputs,
                                                 float *actions) {
    if (method == CAPTURE_METHOD_RUDDER)
        actions[0] = nn_sigmoid(outputs[0]) - nn_sigmoid(outputs[1]);
    for (size_t i = 0; method == CAPTURE_METHOD_SETPOINT && i < CAPTURE_OUTPUT_COUNT; i++)
        actions[i] = nn_tanh(outputs[i]);
}

// Allocates a model with `network_count` networks: one that all vehicles share, or one per vehicle.
model_t *capture_policy_model_new(arena_t *arena, capture_method_t method, size_t network_count);
bool capture_policy_check_model(const model_t *model, error_info_t *error);
capture_method_t capture_policy_get_method(const model_t *model);

typedef struct {
    const mission_t *mission;
    capture_method_t method;
    mlp_t network;
    const float *weights;
    rng_t rng;
    float actions[CAPTURE_OUTPUT_COUNT], noise[CAPTURE_OUTPUT_COUNT];
    double last_decision_s, next_decision_s, heading_rad; // at the last decision
    Shoal__Experience experience;
} capture_policy_t;

// `rank` selects the network. If `model` is NULL, the actions must be set externally.
capture_policy_t capture_policy_new(arena_t *arena, const mission_t *mission, const model_t *model,
                                    uint32_t rank);
policy_shape_t capture_policy_get_shape(const model_t *model);

// If a decision is due, sets `policy_io->is_due` and fills `policy_io->inputs`.
void capture_policy_observe(const capture_policy_t *policy, const navigator_t *navigator,
                            target_estimate_t target, double bearing_rad, policy_io_t *policy_io);

// If `policy_io->is_due`, selects new actions and adds the experience to the command.
void capture_policy_select_actions(capture_policy_t *policy, const navigator_t *navigator,
                                   policy_io_t *policy_io, command_builder_t *builder);

// For CAPTURE_METHOD_SETPOINT: returns the desired velocity over the ground, in m/s.
vec_t capture_policy_get_velocity(const capture_policy_t *policy, const navigator_t *navigator);

// For CAPTURE_METHOD_RUDDER: commands the rudder and the speed.
void capture_policy_command_rudder(const capture_policy_t *policy, command_builder_t *builder);
