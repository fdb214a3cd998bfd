// The on-board software of one vehicle. It does no I/O, unless it hosts a user controller that is a
// subprocess.
#pragma once

#include "agents/behaviour.h"

typedef struct agent agent_t;

typedef struct {
    bool allow_code;                     // may run the plugin or command that the briefing names
    double timeout_s;                    // for each response of a subprocess controller
    const Shoal__Guest *controller_spec; // overrides the briefing's controller; may be NULL
    bool is_learner; // the caller sets the policy's actions, and no user controller is started
} agent_options_t;

// The parsed settings of a briefing. Agents never modify them, so agents whose briefings have the
// same `settings_yaml` may share one copy.
typedef struct {
    const behaviour_t *behaviour;
    const mac_config_t *mac;
    void *behaviour_settings;     // the behaviour's top-level keys
    void *vehicle_settings;       // the behaviour's keys within the vehicle's entry
    const char *required_traffic; // the location of a flow that rules out a whole agent, or NULL
} agent_settings_t;

// Parses `briefing->settings_yaml` into `settings`. Returns false and sets `error` on failure.
bool agent_read_settings(arena_t *arena, const briefing_t *briefing, agent_settings_t *settings,
                         error_info_t *error);

// Allocates an agent in `arena`. `briefing`, `settings` and `error` must outlive it; `error` is set
// whenever this function or agent_decide returns NULL.
agent_t *agent_new(arena_t *arena, const briefing_t *briefing, const agent_settings_t *settings,
                   agent_options_t options, error_info_t *error);

// Returns the command for `observation`, valid until the next call. Returns NULL only if the user
// controller fails.
const command_t *agent_decide(agent_t *agent, const observation_t *observation);

// The two halves of a learner's decision. Between the calls, the caller sets the actions in
// `policy_io` if `policy_io.is_due`.
void agent_sense(agent_t *agent, const observation_t *observation);
const command_t *agent_act(agent_t *agent);

agent_context_t *agent_get_context(agent_t *agent);
policy_shape_t agent_get_policy_shape(const agent_t *agent);

// Returns whether the briefing's behaviour has a trainable policy of its own.
bool agent_has_policy(const briefing_t *briefing);

// Stops the user controller, if any, and passes it `outcome`. The agent must not be asked for
// further decisions.
void agent_shutdown(agent_t *agent, const char *outcome);
