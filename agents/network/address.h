// Network addresses. A vehicle's address is its seat, which is its index in `briefing->ids`.
#pragma once

#include "proto/messages.h"

// Returns the destination address that means every vehicle.
static inline uint32_t network_get_broadcast_address(const briefing_t *briefing) {
    return (uint32_t)briefing->n_ids;
}
