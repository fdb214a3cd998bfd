// The interface of a routing protocol, which decides which received datagrams a vehicle accepts and
// relays, and gives the next hop of those that it sends. A protocol is one file in this directory
// and one entry in routing.c.
#pragma once

#include "agents/network/outbox.h"

typedef enum {
    ROUTING_DISCARD,          // for example, a duplicate
    ROUTING_ACCEPT,           // deliver the datagram if it is for this vehicle
    ROUTING_ACCEPT_AND_RELAY, // also queue it with one hop fewer; it must have a hop remaining
} routing_decision_t;

typedef struct {
    const char *name;
    // Returns one vehicle's `state`, allocated in `arena`. The protocol may remove its pending
    // relays from `outbox`.
    void *(*create)(arena_t *arena, const briefing_t *briefing, outbox_t *outbox);
    // Called for each received datagram that another vehicle originated. `sender` is the address of
    // the vehicle that transmitted this copy.
    routing_decision_t (*handle_reception)(void *state, const datagram_t *datagram,
                                           uint32_t sender);
    // Returns the address of the next hop towards `destination`, or the broadcast address if any
    // neighbour may relay. The datagram header has no next-hop field, so the network layer only
    // distinguishes `destination` itself, which needs no relay, from any other result.
    uint32_t (*get_next_hop)(const void *state, uint32_t destination);
} routing_protocol_t;

// Ends with NULL. The first is the default.
extern const routing_protocol_t *const routing_protocols[];
