// A vehicle's network layer. It joins a MAC protocol (mac/), a routing protocol (routing/) and the
// outbox, and adds fragmentation and end-to-end acknowledgement with retransmission. It does not
// interpret payloads or message kinds: priority and replacement come from message classes.
#pragma once

#include "agents/network/address.h"
#include "agents/network/mac/mac_config.h"
#include "agents/network/message_class.h"
#include "proto/command.h"

typedef struct network network_t;

// `message_policy` gives the class of each received message. Packets, notes and wake-up requests
// are added to `builder`.
network_t *network_new(arena_t *arena, const mac_config_t *mac, message_policy_t *message_policy,
                       const briefing_t *briefing, command_builder_t *builder);

// Begins a decision: handles the packets of `observation`, and replaces the inbox.
void network_receive(network_t *network, const observation_t *observation);

// Points `datagrams` to the messages for this vehicle in the last observation, without duplicates,
// and returns their count.
size_t network_get_inbox(const network_t *network, const datagram_t **datagrams);

// Queues a copy of `payload` for `destination`, with the priority and replacement of
// `message_class`, which must outlive the network. It crosses at most `hop_limit` links, or
// `mac.hops` if that is less.
void network_send(network_t *network, const message_class_t *message_class, uint32_t destination,
                  uint32_t hop_limit, bytes_t payload);

// Like network_send, but drops the message if it is still queued at the time `expiry_s`.
void network_send_with_expiry(network_t *network, const message_class_t *message_class,
                              uint32_t destination, uint32_t hop_limit, bytes_t payload,
                              double expiry_s);

// Returns whether a transmit window starts within this tick, so that a message sent now does not
// age in the outbox. Also schedules a wake-up for the next window.
bool network_poll_transmit_slot(network_t *network);

// Ends a decision: fills any transmit window that starts within this tick, and requests a wake-up
// for the next transmission or expiry.
void network_transmit(network_t *network);
