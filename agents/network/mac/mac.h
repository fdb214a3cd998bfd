// The interface of a medium access control (MAC) protocol, which decides when a vehicle may
// transmit. A protocol is one file in this directory and one entry in mac.c, and `mac.kind` selects
// it.
#pragma once

#include "agents/network/mac/mac_config.h"

// The tolerance within which a window that has just started still counts as the next one.
#define WINDOW_EPSILON_S 1e-7

// An interval of simulation time that the vehicle may fill with packets.
typedef struct {
    double start_s, end_s;
} transmit_window_t;

typedef struct {
    const char *name; // the value of `mac.kind`

    // Validates the settings and fills in the protocol's own defaults. Called once at load, after
    // `packet_bytes`, `slot_s` and `guard_s` are resolved.
    bool (*check_settings)(const settings_scope_t *scope, mac_config_t *mac,
                           const briefing_t *briefing);
    // Returns whether the vehicle `id` ever gets a window. NULL if every vehicle does.
    bool (*has_slot)(const mac_config_t *mac, const char *id);
    // Returns the mean time from one of a vehicle's windows to its next.
    double (*get_cycle_s)(const mac_config_t *mac, const briefing_t *briefing);

    // Returns one vehicle's `state`, allocated in `arena`.
    void *(*create)(arena_t *arena, const mac_config_t *mac, const briefing_t *briefing);
    // Returns the first window that starts at or after `earliest_s`, or one that starts at INFINITY
    // if there is none. The caller keeps the result until the window is used, missed or cancelled,
    // so each call may draw random numbers.
    transmit_window_t (*get_next_window)(void *state, double earliest_s);
    // Called for each received packet. Returns true to cancel the pending window, so that
    // `get_next_window` is called again. May be NULL.
    bool (*handle_reception)(void *state, const reception_t *reception);
} mac_protocol_t;

extern const mac_protocol_t *const mac_protocols[]; // ends with NULL

// Returns the window of a slot that starts at `start_s`: the slot without its guard time.
static inline transmit_window_t mac_make_slot_window(const mac_config_t *mac, double start_s) {
    return (transmit_window_t){start_s, start_s + mac->slot_s - mac->guard_s};
}
