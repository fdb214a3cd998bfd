// Generates this vehicle's messages of the scenario's `traffic` flows, and sends them through the
// network layer.
#pragma once

#include "agents/network/network.h"
#include "core/rng.h"

typedef struct {
    const traffic_flow_t *flow;
    uint32_t destination;
    double due_s;
    rng_t rng;
} traffic_source_t;

typedef struct {
    LIST_OF(traffic_source_t) sources;
    double clock_rate;
} traffic_generator_t;

traffic_generator_t traffic_generator_new(arena_t *arena, const mac_config_t *mac,
                                          const briefing_t *briefing);

// Sends the messages that are due at `now_s`, and requests a wake-up for the next. Any vehicle may
// have to acknowledge or relay traffic, so it also requests a wake-up for each received packet.
void traffic_generator_send_due(traffic_generator_t *generator, double now_s, network_t *network,
                                command_builder_t *builder);
