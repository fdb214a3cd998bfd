// The transmitting side of the channel: queues packets, and schedules their arrival at each modem.
#include "world/comms/channel_internal.h"
#include "world/comms/propagation/acoustics.h"
#include "world/objects/spatial_index.h"

#include <string.h>

// The maximum fraction by which the Doppler effect can shorten a packet.
#define MAX_DOPPLER_FRACTION 0.05

// What the arrivals of one packet have in common.
typedef struct {
    packet_t *packet;
    double airtime_s;
    double tick_fraction; // of the last tick that had elapsed at the start of the transmission
    rng_t rng;
    bool is_sender_disabled;
    bool is_back_to_back;    // it follows the sender's previous packet with almost no gap
    propagation_link_t link; // its receiver and range_m are overwritten for each receiver
} transmission_t;

static void schedule_send(channel_t *channel, size_t sender) {
    const modem_state_t *modem = &channel->modems[sender];
    channel->send_due_s[sender] =
        modem->queue ? max_double(modem->queue->sent_s, modem->transmit_end_s) : INFINITY;
}

void channel_send(channel_t *channel, size_t sender, double send_time_s, bytes_t payload) {
    packet_t *packet = channel->free_packets;
    if (packet)
        channel->free_packets = packet->next;
    else
        packet = arena_alloc(channel->arena, 1,
                             sizeof *packet + (size_t)channel->dependencies.settings->max_bytes);
    *packet = (packet_t){.sender = sender,
                         .size = payload.len,
                         .sent_s = max_double(send_time_s, channel->dependencies.state->time_s)};
    memcpy(packet->payload, payload.data, payload.len);

    modem_state_t *modem = &channel->modems[sender];
    packet_t **slot = &modem->queue;
    while (*slot && (*slot)->sent_s <= packet->sent_s)
        slot = &(*slot)->next;
    packet->next = *slot;
    *slot = packet;
    modem->queue_length++;
    schedule_send(channel, sender);
    channel->next_send_s = min_double(channel->next_send_s, channel->send_due_s[sender]);
}

static void schedule_arrival(channel_t *channel, size_t receiver, const arrival_t *arrival) {
    modem_state_t *modem = &channel->modems[receiver];
    arrival_t *slot = LIST_PUSH(channel->arena, modem->arrivals);
    for (; slot > modem->arrivals.items && slot[-1].start_s > arrival->start_s; slot--)
        slot[0] = slot[-1];
    *slot = *arrival;
    channel->completion_due_s[receiver] =
        min_double(channel->completion_due_s[receiver], arrival->end_s);
    channel->next_completion_s = min_double(channel->next_completion_s, arrival->end_s);
}

// Moves `endpoint` to where `body` was at `tick_fraction` of the last tick.
static inline void locate_endpoint(propagation_endpoint_t *endpoint,
                                   const channel_settings_t *settings, const body_t *body,
                                   double tick_fraction) {
    endpoint->position = vec_add_scaled(
        body->previous_position, vec_sub(body->position, body->previous_position), tick_fraction);
    endpoint->depth_m = body->depth_m;
    if (settings->uses_water_properties) {
        endpoint->sound_speed_mps = body->sound_speed_mps;
        endpoint->absorption_db_per_km = body->absorption_db_per_km;
    }
}

// On a closing range, the Doppler effect shortens each packet, so back-to-back packets never
// overlap. Arrivals here keep their length, so the later one is made to start when the earlier one
// ends.
static void remove_doppler_overlap(const modem_state_t *modem, arrival_t *arrival) {
    for (size_t i = 0; i < modem->arrivals.count; i++) {
        const arrival_t *earlier = &modem->arrivals.items[i];
        double overlap_s = earlier->end_s - arrival->start_s;
        if (earlier->packet && earlier->packet->sender == arrival->packet->sender &&
            overlap_s > OVERLAP_EPSILON_S &&
            overlap_s < MAX_DOPPLER_FRACTION * (earlier->end_s - earlier->start_s))
            arrival->start_s = min_double(earlier->end_s, arrival->end_s);
    }
}

// Records the outcome of a packet that never reaches `receiver`.
static void record_unreachable(channel_t *channel, const transmission_t *transmission,
                               size_t receiver, const arrival_t *arrival, bool is_link_down) {
    const channel_dependencies_t *dependencies = &channel->dependencies;
    Shoal__Fate fate = transmission->is_sender_disabled ? FATE(DROPOUT) : FATE(BLOCKED);
    if (arrival->range_m <= dependencies->settings->cutoff_range_m)
        DIGEST_ADD(dependencies->digest, (double)receiver, fate);
    else if (!transmission->is_sender_disabled)
        fate = FATE(RANGE);
    if (is_link_down)
        fate = FATE(DROPOUT);
    channel->counts.fate_counts[fate]++;
    if (dependencies->observer->on_passage)
        channel_emit_passage(channel, arrival, receiver, fate,
                             channel_compute_mean_snr(dependencies->settings, &transmission->link));
}

// Computes when and at what power the packet arrives at `receiver`, and schedules that arrival.
static void propagate_to_receiver(channel_t *channel, transmission_t *transmission,
                                  size_t receiver) {
    const channel_settings_t *settings = channel->dependencies.settings;
    const propagation_model_t *model = settings->propagation.model;
    const body_t *body = &channel->dependencies.state->bodies[receiver];
    packet_t *packet = transmission->packet;
    propagation_link_t *link = &transmission->link;
    locate_endpoint(&link->receiver, settings, body, transmission->tick_fraction);
    vec_t offset = vec_sub(link->receiver.position, link->source.position);
    link->range_m =
        sqrt(vec_dot(offset, offset) + square(link->receiver.depth_m - link->source.depth_m));

    propagation_delay_t delay = model->compute_delay(link);
    arrival_t arrival = {
        .packet = packet, .range_m = link->range_m, .sound_speed_mps = delay.effective_speed_mps};
    arrival.start_s = packet->sent_s + delay.delay_s;
    arrival.end_s = arrival.start_s + transmission->airtime_s + delay.spread_s;

    impairment_t impairment = channel_compute_impairment(channel, receiver, &arrival);
    arrival.start_s += impairment.delay_s;
    arrival.end_s += impairment.delay_s;
    if (transmission->is_sender_disabled || link->range_m > settings->cutoff_range_m ||
        model->is_blocked(link)) {
        record_unreachable(channel, transmission, receiver, &arrival, impairment.is_link_down);
        return;
    }

    arrival.rng = rng_fork(transmission->rng, body->rng_key);
    arrival.power = channel_compute_mean_snr(settings, link);
    if (settings->model == CHANNEL_PHYSICAL && settings->fading)
        arrival.power *=
            acoustics_compute_fading_gain(settings->rice_k, rng_normal_pair(&arrival.rng));
    if (transmission->is_back_to_back)
        remove_doppler_overlap(&channel->modems[receiver], &arrival);
    packet->reference_count++;
    schedule_arrival(channel, receiver, &arrival);
}

static void propagate_to_all_receivers(channel_t *channel, transmission_t *transmission) {
    const channel_dependencies_t *dependencies = &channel->dependencies;
    const world_state_t *state = dependencies->state;
    packet_t *packet = transmission->packet;

    // Receivers beyond the cutoff range are only counted, unless a fault or the observer needs the
    // outcome of each.
    bool needs_all_receivers = transmission->is_sender_disabled || dependencies->faults->count ||
                               dependencies->observer->on_passage;
    double radius_m = needs_all_receivers ? INFINITY : dependencies->settings->cutoff_range_m;
    const uint32_t *candidates;
    size_t candidate_count = spatial_index_query_radius(
        state->spatial_index, transmission->link.source.position, radius_m, &candidates);
    channel->counts.fate_counts[FATE(RANGE)] += state->vehicle_count - candidate_count;

    packet->reference_count = 1;
    for (size_t i = 0; i < candidate_count; i++)
        if (candidates[i] != packet->sender)
            propagate_to_receiver(channel, transmission, candidates[i]);
    channel_release_packet(channel, packet);
}

// Starts transmitting `packet`. Its arrivals are computed from the positions at packet->sent_s.
static void start_transmission(channel_t *channel, packet_t *packet) {
    const channel_dependencies_t *dependencies = &channel->dependencies;
    const channel_settings_t *settings = dependencies->settings;
    const world_state_t *state = dependencies->state;
    modem_state_t *modem = &channel->modems[packet->sender];
    const body_t *sender = &state->bodies[packet->sender];
    double max_airtime_s = modem_compute_airtime_s(&settings->spec, settings->spec.max_bytes);
    propagation_endpoint_t nominal_endpoint =
        channel_make_endpoint(settings, sender->position, sender->depth_m);
    transmission_t transmission = {
        .packet = packet,
        .airtime_s = modem_compute_airtime_s(&settings->spec, packet->size),
        .tick_fraction = 1 - (state->time_s - packet->sent_s) / state->step_s,
        .rng = rng_fork(modem->rng, modem->sent_count),
        .is_back_to_back =
            packet->sent_s - modem->transmit_end_s < MAX_DOPPLER_FRACTION * max_airtime_s,
        .link = {.settings = &settings->propagation,
                 .chart = &state->chart,
                 .source = nominal_endpoint,
                 .receiver = nominal_endpoint,
                 .time_s = packet->sent_s}};
    locate_endpoint(&transmission.link.source, settings, sender, transmission.tick_fraction);

    // A live fault is unknown until it is injected, so the digest must not depend on a fault that
    // starts after sent_s.
    transmission.is_sender_disabled =
        sender->is_immobilised ||
        fault_schedule_is_modem_disabled(dependencies->faults, packet->sender, packet->sent_s,
                                         packet->sent_s + TIME_EPSILON_S);

    packet->ended_s = packet->sent_s + transmission.airtime_s;
    modem->transmit_end_s = packet->ended_s;
    modem->airtime_s += transmission.airtime_s;
    modem->sent_count++;
    channel->counts.sent_count++;
    DIGEST_ADD(dependencies->digest, packet->sent_s, (double)packet->sender);
    digest_add_bytes(dependencies->digest, packet->payload, packet->size);
    schedule_arrival(channel, packet->sender,
                     &(arrival_t){.start_s = packet->sent_s,
                                  .end_s = modem->transmit_end_s,
                                  .is_own_transmission = true});
    propagate_to_all_receivers(channel, &transmission);
}

void channel_start_due_transmissions(channel_t *channel, double now_s) {
    if (channel->next_send_s >= now_s)
        return;
    channel->next_send_s = INFINITY;
    for (size_t i = 0; i < channel->dependencies.state->vehicle_count; i++) {
        modem_state_t *modem = &channel->modems[i];
        while (channel->send_due_s[i] < now_s) {
            packet_t *packet = modem->queue;
            modem->queue = packet->next;
            modem->queue_length--;
            packet->sent_s = channel->send_due_s[i];
            start_transmission(channel, packet);
            schedule_send(channel, i);
        }
        channel->next_send_s = min_double(channel->next_send_s, channel->send_due_s[i]);
    }
}
