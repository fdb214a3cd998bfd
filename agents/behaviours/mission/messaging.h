// The messages of a mission vehicle: acoustic datagrams to and from its teammates and, while it
// leads, wire messages to and from the coordinator.
#pragma once

#include "agents/behaviours/mission/state.h"

// Handles the orders and reports that have been received from teammates.
void mission_process_inbox(mission_state_t *state, agent_context_t *agent);

// On the leader, accepts the coordinator's orders and broadcasts them.
void mission_process_orders(mission_state_t *state, agent_context_t *agent);

// Broadcasts the vehicle's pose, acknowledgements and unreported fixes.
void mission_broadcast_report(mission_state_t *state, agent_context_t *agent);

// Sends the coordinator the queued reports and the target estimate, and after a change of leader
// the current orders too.
void mission_send_status_report(mission_state_t *state, agent_context_t *agent);
