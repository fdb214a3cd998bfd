// How the network layer queues and delivers a message. The sender passes a class with each message.
// A header on the wire carries only the kind, so a receiver gets the class from its message policy.
#pragma once

#include "proto/acoustic/datagram.h"

enum { NO_REPLACEMENT = 0 };

typedef struct {
    // Written to the header. Any value but DATAGRAM_KIND_ACK, which the network layer reserves.
    uint32_t kind;
    // The priority in the outbox of the origin, and in that of a relay. A lower value is sent
    // first, and acknowledgements have 0.
    int priority, relay_priority;
    // Unless this is NO_REPLACEMENT, a message replaces an older queued one that has the same
    // origin and group.
    int replacement_group;
    // Whether a message is queued before those of equal priority, instead of after them.
    bool is_newest_first;
    // Whether an addressed message is acknowledged and retransmitted. A broadcast never is.
    bool is_acknowledged;
} message_class_t;

// Returns the class of a received datagram that is not an acknowledgement. The result must outlive
// the network.
typedef const message_class_t *message_policy_t(const datagram_t *datagram);
