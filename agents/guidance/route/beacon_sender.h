// Maintains and broadcasts the beacon of a formation's leader.
#pragma once

#include "agents/behaviour.h"
#include "agents/formation/beacon.h"
#include "core/math/kalman.h"

typedef struct {
    beacon_t beacon;              // as of the last decision
    vec_t dead_reckoned_position; // from heading and speed alone
    kalman_t drift_filter;        // estimates the current from the dead-reckoning error
} beacon_sender_t;

beacon_sender_t beacon_sender_new(const briefing_t *briefing);

// Updates the beacon from the current navigation reading.
void beacon_sender_update(beacon_sender_t *sender, const agent_context_t *agent);

// Stores the new setpoints and, if the vehicle has followers, broadcasts the beacon in each
// transmit slot.
void beacon_sender_broadcast(beacon_sender_t *sender, agent_context_t *agent, double heading_rad,
                             double speed_mps);
