// The scenario's `traffic` settings: flows of addressed messages that vehicles send whatever their
// behaviour.
#pragma once

#include "core/config/settings.h"
#include "proto/messages.h"

enum { FLOW_TIMING_PERIODIC, FLOW_TIMING_POISSON };

typedef struct {
    string_list_t from;
    const char *to;
    int64_t bytes;
    double every_s, expire_s;
    int timing;
    bool acknowledged;
} traffic_flow_t;

typedef LIST_OF(traffic_flow_t) traffic_flow_list_t;

struct mac_config;

extern const setting_t traffic_flow_keys[];

// Validates the flows of `mac->traffic` and fills in their defaults. `briefing` may be any
// participant's.
bool traffic_config_resolve(const settings_scope_t *scope, struct mac_config *mac,
                            const briefing_t *briefing);

// Returns whether the vehicle `id` sends the messages of `flow`.
bool traffic_flow_has_source(const traffic_flow_t *flow, const char *id);
