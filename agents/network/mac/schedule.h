// One vehicle's instance of a MAC protocol. It keeps the pending transmit window, so that the
// protocol chooses each window only once.
#pragma once

#include "agents/network/mac/mac.h"

typedef struct {
    const mac_protocol_t *protocol;
    void *protocol_state;
    transmit_window_t pending_window; // starts at -INFINITY until one is chosen
    double busy_until_s;              // the end of the last transmission
} mac_schedule_t;

mac_schedule_t mac_schedule_new(arena_t *arena, const mac_protocol_t *protocol,
                                const mac_config_t *mac, const briefing_t *briefing);

// Returns the next window that starts at or after `now_s`. It starts at INFINITY if the vehicle has
// no slot.
transmit_window_t mac_schedule_get_next_window(mac_schedule_t *schedule, double now_s);

// Marks the pending window as used by packets that end at `end_s`.
void mac_schedule_consume_window(mac_schedule_t *schedule, double end_s);

// Passes a received packet to the protocol, which may cancel the pending window.
void mac_schedule_handle_reception(mac_schedule_t *schedule, const reception_t *reception);
