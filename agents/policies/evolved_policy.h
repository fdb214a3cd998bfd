// The evolved follower policy: a neural network that maps the range and bearing errors to a speed
// and a heading.
#pragma once

#include "agents/formation/virtual_leader.h"
#include "agents/policies/policy_io.h"
#include "core/config/settings.h"
#include "core/nn/ndm.h"
#include "proto/storage/model_file.h"

#define EVOLVED_POLICY_PURPOSE "follower"

// The architecture that `shoal train aeeo` evolves. A model file stores its own.
typedef struct {
    int inputs, heading;
    int64_t hidden;
    bool recurrent;
} evolved_config_t;

typedef struct {
    ndm_network_t network;
    bool is_heading_absolute, started;
    double previous_range_error, previous_bearing_error; // inputs 0 and 1 of the previous step
} evolved_policy_t;

extern const setting_t evolved_config_keys[];

bool evolved_config_check(const settings_scope_t *scope, const evolved_config_t *config);
ndm_shape_t evolved_config_get_shape(const evolved_config_t *config);

// Returns a model whose weights point to `matrix`, which is not copied.
model_t *evolved_policy_model_new(arena_t *arena, const evolved_config_t *config,
                                  const float *matrix);

bool evolved_policy_check_model(const model_t *model, error_info_t *error);

void evolved_policy_init(evolved_policy_t *policy, const model_t *model);

// Evaluates the network. `heading_rad` is the follower's heading, mirrored like `errors`.
follower_setpoint_t evolved_policy_steer(evolved_policy_t *policy, const follower_errors_t *errors,
                                         double heading_rad, double max_speed_mps);

// The steps of evolved_policy_steer for an external policy: evolved_policy_observe fills the
// inputs, and evolved_policy_decode_actions later converts the actions to a setpoint.
policy_shape_t evolved_policy_get_shape(const evolved_config_t *config);
void evolved_policy_observe(evolved_policy_t *policy, const follower_errors_t *errors,
                            policy_io_t *policy_io);
follower_setpoint_t evolved_policy_decode_actions(const evolved_config_t *config,
                                                  const policy_io_t *policy_io, double heading_rad,
                                                  double max_speed_mps);
