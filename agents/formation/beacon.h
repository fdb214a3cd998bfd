// The beacon in which a vehicle of a leader-follower formation broadcasts its motion. It carries no
// information about the route ahead.
#pragma once

#include "agents/formation/motion_model.h"
#include "agents/network/network.h"

enum { BEACON_BYTES = 19 };

typedef struct {
    double time_s;
    motion_state_t motion;
    vec_t current; // the water velocity, in m/s
} beacon_t;

void beacon_encode(beacon_t beacon, uint8_t bytes[BEACON_BYTES]);

// Returns false if `datagram` is not a beacon. The timestamp wraps, so the beacon must be less than
// ten minutes older than `now_s`.
bool beacon_decode(beacon_t *beacon, const datagram_t *datagram, double now_s);

// Broadcasts `beacon` if one of this vehicle's transmit slots starts in the current tick.
void beacon_broadcast_in_slot(const beacon_t *beacon, network_t *network,
                              const briefing_t *briefing);
