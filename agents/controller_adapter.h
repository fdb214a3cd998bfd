// Substitutes a user controller for a behaviour's `decide` hook or for its policy.
#pragma once

#include "agents/behaviour.h"

// Sends `agent->processed` to the controller, and copies the controls that it returns to
// `agent->builder`. Returns false if the controller failed.
bool adapter_request_controls(user_controller_t *controller, agent_context_t *agent);

// Copies the fields of the controller's last command that the hosting agent also sets. Called after
// the behaviour's `publish` hook, so that the controller's values take precedence.
void adapter_override_published_fields(user_controller_t *controller, command_builder_t *builder);

// Sends the policy's inputs to the controller, and copies the actions that it returns to
// `agent->policy_io`. Returns false if the controller failed.
bool adapter_request_actions(user_controller_t *controller, agent_context_t *agent,
                             size_t input_count, size_t action_count);

// Queues `post` as a data message. It must have passed user_controller_check_post.
void adapter_send_post(agent_context_t *agent, const Shoal__Post *post);
