// The classes of the built-in message kinds, and the default message policy.
#pragma once

#include "agents/network/message_class.h"

// Indexed by kind. The entry for DATAGRAM_KIND_ACK is unused.
extern const message_class_t builtin_message_classes[DATAGRAM_KIND_COUNT];

#define MESSAGE_CLASS(name) (&builtin_message_classes[DATAGRAM_KIND_##name])

// The default message policy. It covers every built-in kind, since a vehicle also relays the
// messages of behaviours other than its own.
const message_class_t *message_get_builtin_class(const datagram_t *datagram);
