#include "agents/traffic_generator.h"

#include "agents/message_classes.h"
#include "agents/network/mac/drifting_clock.h"
#include "proto/briefing.h"

static double sample_interval_s(const traffic_generator_t *generator, traffic_source_t *source) {
    double periods =
        source->flow->timing == FLOW_TIMING_POISSON ? rng_exponential(&source->rng) : 1;
    return periods * source->flow->every_s / generator->clock_rate;
}

traffic_generator_t traffic_generator_new(arena_t *arena, const mac_config_t *mac,
                                          const briefing_t *briefing) {
    traffic_generator_t generator = {.clock_rate = drifting_clock_new(mac, briefing).rate};
    for (size_t i = 0; i < mac->traffic.count; i++) {
        const traffic_flow_t *flow = &mac->traffic.items[i];
        if (!traffic_flow_has_source(flow, briefing->ids[briefing->seat]))
            continue;
        traffic_source_t *source = LIST_PUSH(arena, generator.sources);
        *source = (traffic_source_t){
            .flow = flow,
            .destination = (uint32_t)briefing_find_address(briefing, flow->to),
            .rng = rng_fork(rng_create_stream(briefing->seed, "traffic", ""), i)};
        source->due_s = sample_interval_s(&generator, source);
        if (flow->timing == FLOW_TIMING_PERIODIC)
            source->due_s *= rng_uniform(&source->rng);
    }
    return generator;
}

static void send_message(const traffic_source_t *source, double now_s, network_t *network) {
    uint8_t zero_payload[DATAGRAM_MAX_PAYLOAD] = {0};
    const traffic_flow_t *flow = source->flow;
    network_send_with_expiry(network,
                             flow->acknowledged ? MESSAGE_CLASS(DATA) : MESSAGE_CLASS(TELEMETRY),
                             source->destination, DATAGRAM_MAX_HOPS,
                             (bytes_t){(size_t)flow->bytes, zero_payload}, now_s + flow->expire_s);
}

void traffic_generator_send_due(traffic_generator_t *generator, double now_s, network_t *network,
                                command_builder_t *builder) {
    double next_due_s = INFINITY;
    for (size_t i = 0; i < generator->sources.count; i++) {
        traffic_source_t *source = &generator->sources.items[i];
        while (source->due_s <= now_s + 1e-6) {
            send_message(source, now_s, network);
            source->due_s += sample_interval_s(generator, source);
        }
        next_due_s = min_double(next_due_s, source->due_s);
    }
    command_request_wake(builder, next_due_s);
    builder->command.wake_on_packet = true;
}
