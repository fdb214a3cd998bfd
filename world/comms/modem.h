// The settings of `channel`: the modem's parameters, and the link budget that is derived from them.
#pragma once

#include "core/config/settings.h"
#include "proto/messages.h"
#include "world/comms/propagation/propagation.h"

enum { CHANNEL_PHYSICAL, CHANNEL_DISC };

typedef struct {
    int model, modem;
    double range_m, bit_rate_bps, preamble_s;
    int64_t max_bytes;
    double frequency_khz, bandwidth_khz, source_level_db, ranging_sd_m;
    double send_w, listen_w;
    double ranging_max_m;
    bool calibrate, fading;
    double rice_k, capture_db, loss;
    propagation_settings_t propagation;
    struct burst_settings {
        double good_s, bad_s;
    } burst;

    // Computed by modem_resolve_settings.
    modem_t spec;
    double absorption_db_per_km; // by Thorp's formula; the modem is rated at this value
    bool uses_water_properties;  // the ocean gives each endpoint's sound speed and absorption
    double snr_at_1m;            // relative to the ambient noise
    double cutoff_range_m;       // beyond this, a packet is not received and does not interfere
} channel_settings_t;

extern const setting_t channel_keys[];

// Fills the unset parameters from the preset, and computes the link budget.
void modem_resolve_settings(channel_settings_t *channel, double sound_speed_mps, double wind_mps);

// Makes each link use the water properties at its ends. `absorption_db_per_km` is a lower bound for
// all the water. Call it after modem_resolve_settings.
void modem_use_water_properties(channel_settings_t *channel, double absorption_db_per_km);

// Removes the keys that a preset provides from the `channel` node, so that a new preset takes
// effect.
void modem_remove_preset_keys(yaml_tree_node_t *channel);
