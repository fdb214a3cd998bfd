// The scenario's `mac` settings, which define how all vehicles share the channel, and its `traffic`
// flows.
#pragma once

#include "agents/network/mac/traffic_config.h"

typedef struct mac_config {
    int kind; // an index into mac_protocols
    string_list_t order;
    int64_t packet_bytes;
    double slot_s, guard_s, backoff_s;
    int64_t hops, retries;
    double retry_cycles;
    struct clock_settings {
        double drift_ppm, offset_s;
    } clock;
    traffic_flow_list_t traffic;
} mac_config_t;

typedef struct {
    mac_config_t mac;
} mac_settings_t;

extern const setting_t mac_keys[];

// Validates `mac` and derives its defaults from the modem and the vehicle ids of `briefing`, which
// may be any participant's.
bool mac_config_resolve(const settings_scope_t *scope, mac_config_t *mac,
                        const briefing_t *briefing);

// Checks that each entry of `mac->order` is the id of a vehicle.
bool mac_config_check_order(const settings_scope_t *scope, const mac_config_t *mac,
                            const briefing_t *briefing);

// Returns whether the selected protocol ever lets the vehicle `id` transmit.
bool mac_config_has_slot(const mac_config_t *mac, const char *id);

// Returns the MAC cycle: the mean time from one of a vehicle's transmit windows to its next.
double mac_config_get_cycle_s(const mac_config_t *mac, const briefing_t *briefing);

// Rounds a derived default up to a multiple of 1 ms, so that it is short when written as YAML.
static inline double round_up_to_ms(double time_s) {
    return ceil(time_s * 1000 - 1e-6) / 1000;
}
