// End-to-end acknowledgement of addressed messages. The outbox schedules their retransmission.
#pragma once

#include "agents/network/outbox.h"

// The class of an acknowledgement, which is sent before any other message.
extern const message_class_t ack_message_class;

// Returns the acknowledgement of `datagram`, which may cross `mac->hops` links. If `datagram` came
// directly from its origin (`is_direct`) with no hops remaining, the acknowledgement is not relayed
// either.
datagram_t ack_create(const datagram_t *datagram, bool is_direct, const mac_config_t *mac);

// Removes the message that `ack` acknowledges from `outbox`, at its origin or at a relay. At the
// origin, adds a `message_acknowledged` note to `builder`.
void ack_remove_acknowledged(const datagram_t *ack, outbox_t *outbox, command_builder_t *builder);
