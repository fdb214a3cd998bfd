#include "world/comms/channel.h"

#include "world/comms/channel_internal.h"

channel_t *channel_new(arena_t *arena, channel_dependencies_t dependencies, uint64_t seed) {
    size_t vehicle_count = dependencies.state->vehicle_count;
    channel_t *channel = ARENA_NEW(arena, channel_t, 1);
    *channel = (channel_t){.arena = arena,
                           .dependencies = dependencies,
                           .next_send_s = INFINITY,
                           .next_completion_s = INFINITY,
                           .capture_ratio = power_from_db(dependencies.settings->capture_db)};
    channel->modems = ARENA_NEW(arena, modem_state_t, vehicle_count);
    channel->send_due_s = ARENA_NEW(arena, double, vehicle_count);
    channel->completion_due_s = ARENA_NEW(arena, double, vehicle_count);
    for (size_t i = 0; i < vehicle_count; i++) {
        channel->modems[i].rng =
            rng_create_stream(seed, "packet", dependencies.state->bodies[i].id);
        channel->modems[i].burst_rng =
            rng_create_stream(seed, "burst", dependencies.state->bodies[i].id);
        channel->send_due_s[i] = channel->completion_due_s[i] = INFINITY;
    }
    return channel;
}

size_t channel_get_queue_length(const channel_t *channel, size_t sender) {
    return channel->modems[sender].queue_length;
}

double channel_get_airtime_s(const channel_t *channel, size_t sender) {
    return channel->modems[sender].airtime_s;
}

const packet_counts_t *channel_get_packet_counts(const channel_t *channel) {
    return &channel->counts;
}

void channel_emit_passage(const channel_t *channel, const arrival_t *arrival, size_t receiver,
                          Shoal__Fate fate, double snr) {
    const world_observer_t *observer = channel->dependencies.observer;
    Shoal__Passage passage = SHOAL__PASSAGE__INIT;
    passage.sent_s = arrival->packet->sent_s;
    passage.end_s = arrival->end_s;
    passage.sender = (uint32_t)arrival->packet->sender;
    passage.receiver = (uint32_t)receiver;
    passage.size_bytes = (uint32_t)arrival->packet->size;
    passage.range_m = arrival->range_m;
    passage.fate = fate;
    if (snr > 0) {
        passage.level_case = SHOAL__PASSAGE__LEVEL_SNR_DB;
        passage.snr_db = power_to_db(snr);
    }
    observer->on_passage(observer->context, &passage);
}

// Returns the power, relative to the ambient noise, at which the receiver of `transit` receives a
// jammer with a modem's source level. The jammer is at the receiver's depth, in nominal water, and
// is occluded as a modem is. The disc model returns 1 within range_m, and 0 beyond it.
static double compute_jammer_power(const void *context, const link_transit_t *transit,
                                   vec_t jammer_position) {
    const channel_t *channel = context;
    const channel_settings_t *settings = channel->dependencies.settings;
    const world_state_t *state = channel->dependencies.state;
    double depth_m = state->bodies[transit->receiver].depth_m;
    propagation_link_t link = {
        .settings = &settings->propagation,
        .chart = &state->chart,
        .source = channel_make_endpoint(settings, jammer_position, depth_m),
        .receiver = channel_make_endpoint(settings, transit->receiver_position, depth_m),
        .range_m = vec_distance(transit->receiver_position, jammer_position),
        .time_s = transit->start_s};
    if (settings->propagation.model->is_blocked(&link))
        return 0;
    if (settings->model == CHANNEL_DISC)
        return link.range_m <= settings->range_m;
    return channel_compute_mean_snr(settings, &link);
}

void channel_apply_faults(const channel_t *channel, size_t receiver, const arrival_t *arrival,
                          impairment_t *impairment) {
    const fault_schedule_t *faults = channel->dependencies.faults;
    const packet_t *packet = arrival->packet;
    const body_t *body = &channel->dependencies.state->bodies[receiver];
    link_transit_t transit = {
        .sender = packet->sender,
        .receiver = receiver,
        .sent_s = packet->sent_s,
        .start_s = arrival->start_s,
        .end_s = arrival->end_s,
        .receiver_position = body->position,
        .link_rng = rng_fork(channel->modems[packet->sender].burst_rng, body->rng_key)};
    impairment->power_context = channel;
    impairment->get_received_power = compute_jammer_power;
    fault_schedule_impair_link(faults, &transit, impairment);
    impairment->is_link_down |=
        fault_schedule_is_modem_disabled(faults, packet->sender, packet->sent_s, packet->ended_s);
}

void channel_step(channel_t *channel) {
    channel_start_due_transmissions(channel, channel->dependencies.state->time_s);
    channel_complete_due_arrivals(channel, channel->dependencies.state->time_s);
}

void channel_finish(channel_t *channel) {
    channel_complete_due_arrivals(channel, 1e300);
}
