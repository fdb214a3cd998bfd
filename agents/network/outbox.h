// The priority queue of datagrams that wait for a transmit window, and their packing into packets.
#pragma once

#include "agents/network/mac/mac.h"
#include "agents/network/message_class.h"
#include "proto/acoustic/fragmentation.h"
#include "proto/command.h"

enum { OUTBOX_MAX_MESSAGES = 1024 };

typedef struct {
    datagram_t datagram;
    const message_class_t *message_class;
    double due_s;        // the earliest time of the next transmission
    double expiry_s;     // the time at which the entry is dropped
    int duplicate_count; // copies received from other relays, counted by the routing protocol
    bool is_first_attempt_direct; // attempt 0 is sent with no remaining hops
    bool needs_ack;               // the entry stays queued after it is sent
} outbox_entry_t;

typedef struct {
    arena_t *arena;
    const mac_config_t *mac;
    const briefing_t *briefing;
    double retry_timeout_s;
    LIST_OF(outbox_entry_t) entries; // in order of transmission
    fragment_buffer_t fragments;     // of a datagram that is partly sent
} outbox_t;

// Queues a copy of `entry` by the priority and replacement group of its class. A datagram that is
// older than a queued one of its origin and group is discarded, which counts as success. Returns
// false if the outbox is full, unless its last entry is a relayed datagram of lower priority, which
// is evicted.
bool outbox_add(outbox_t *outbox, const outbox_entry_t *entry);

// Removes `entry`, which must point into `outbox->entries`.
void outbox_remove(outbox_t *outbox, const outbox_entry_t *entry);

// Drops expired entries, with a `message_failed` note for each that was never acknowledged. Returns
// the earliest time at which an entry is due or expires, or INFINITY if the outbox is empty.
double outbox_drop_expired(outbox_t *outbox, double now_s, command_builder_t *builder);

// Adds as many packets to `builder` as fit in `window`. Returns the time at which the last one
// ends, or `window.start_s` if there is none.
double outbox_send(outbox_t *outbox, transmit_window_t window, command_builder_t *builder);
