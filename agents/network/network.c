#include "agents/network/network.h"

#include "agents/network/acknowledgement.h"
#include "agents/network/duplicate_cache.h"
#include "agents/network/mac/schedule.h"
#include "agents/network/outbox.h"
#include "agents/network/routing/routing.h"
#include "proto/acoustic/fragmentation.h"

#include <string.h>

// A relayed datagram or an acknowledgement is dropped if it is not sent within this many MAC
// cycles.
enum { RELAY_LIFETIME_CYCLES = 3 };

struct network {
    arena_t *arena;
    const mac_config_t *mac;
    const briefing_t *briefing;
    command_builder_t *builder;
    message_policy_t *get_message_class;
    mac_schedule_t schedule;
    const routing_protocol_t *routing;
    void *routing_state;
    outbox_t outbox;
    LIST_OF(datagram_t) inbox;
    message_pool_t postings;
    reassembly_list_t reassembly_buffers;
    duplicate_cache_t delivered_messages; // addressed messages, whatever the attempt
    uint32_t last_serial;
    double now_s, cycle_s;
    bool is_slot_requested; // by network_poll_transmit_slot, in this decision
};

network_t *network_new(arena_t *arena, const mac_config_t *mac, message_policy_t *message_policy,
                       const briefing_t *briefing, command_builder_t *builder) {
    network_t *network = ARENA_NEW(arena, network_t, 1);
    double cycle_s = mac_config_get_cycle_s(mac, briefing);
    *network =
        (network_t){.arena = arena,
                    .mac = mac,
                    .briefing = briefing,
                    .builder = builder,
                    .get_message_class = message_policy,
                    .cycle_s = cycle_s,
                    .schedule = mac_schedule_new(arena, mac_protocols[mac->kind], mac, briefing),
                    .routing = routing_protocols[0],
                    .outbox = {.arena = arena,
                               .mac = mac,
                               .briefing = briefing,
                               .retry_timeout_s = mac->retry_cycles * cycle_s}};
    network->routing_state = network->routing->create(arena, briefing, &network->outbox);
    return network;
}

// Reports an addressed message to the world, which computes the delivery metrics.
static void record_sent_message(network_t *network, const datagram_t *datagram) {
    Shoal__Posting *posting =
        message_pool_acquire(&network->postings, network->arena, &shoal__posting__descriptor, 0);
    posting->serial = datagram->serial;
    posting->to = datagram->destination;
    MESSAGE_POOL_ASSIGN(network->builder->command, postings, network->postings);
}

void network_send_with_expiry(network_t *network, const message_class_t *message_class,
                              uint32_t destination, uint32_t hop_limit, bytes_t payload,
                              double expiry_s) {
    assert(payload.len <= DATAGRAM_MAX_PAYLOAD && hop_limit > 0);
    assert(message_class->kind != DATAGRAM_KIND_ACK);
    bool is_unicast = destination != network_get_broadcast_address(network->briefing);
    uint32_t hop_count = hop_limit < network->mac->hops ? hop_limit : (uint32_t)network->mac->hops;
    outbox_entry_t entry = {.datagram = {.kind = message_class->kind,
                                         .origin = network->briefing->seat,
                                         .destination = destination,
                                         .serial = (network->last_serial + 1) & DATAGRAM_MAX_SERIAL,
                                         .remaining_hop_count = hop_count - 1,
                                         .payload_size = (uint32_t)payload.len},
                            .message_class = message_class,
                            .expiry_s = expiry_s,
                            .needs_ack = is_unicast && message_class->is_acknowledged};
    memcpy(entry.datagram.payload, payload.data, payload.len);

    // The destination may have moved out of range, so relays are skipped only if a retry can use
    // them.
    if (entry.needs_ack && network->mac->retries)
        entry.is_first_attempt_direct =
            network->routing->get_next_hop(network->routing_state, destination) == destination;
    if (is_unicast)
        record_sent_message(network, &entry.datagram);

    // A rejected message does not consume its serial, so that the serials cannot wrap around to one
    // that is still queued.
    bool is_queued = outbox_add(&network->outbox, &entry);
    if (is_queued)
        network->last_serial = entry.datagram.serial;
    else
        command_add_note(network->builder, "message_failed", "%u: the outbox is full",
                         entry.datagram.serial);
}

void network_send(network_t *network, const message_class_t *message_class, uint32_t destination,
                  uint32_t hop_limit, bytes_t payload) {
    network_send_with_expiry(network, message_class, destination, hop_limit, payload, INFINITY);
}

// Queues a relayed datagram or an acknowledgement, which is sent at most once.
static void enqueue_best_effort(network_t *network, const datagram_t *datagram,
                                const message_class_t *message_class) {
    double expiry_s = network->now_s + RELAY_LIFETIME_CYCLES * network->cycle_s;
    outbox_add(&network->outbox, &(outbox_entry_t){.datagram = *datagram,
                                                   .message_class = message_class,
                                                   .expiry_s = expiry_s});
}

// Every attempt is acknowledged, since the previous acknowledgement may have been lost, but only
// the first to arrive is delivered.
static void deliver_unicast(network_t *network, const datagram_t *datagram,
                            const message_class_t *message_class, uint32_t sender) {
    if (message_class->is_acknowledged) {
        datagram_t ack = ack_create(datagram, sender == datagram->origin, network->mac);
        enqueue_best_effort(network, &ack, &ack_message_class);
    }
    bool is_new = duplicate_cache_insert(network->arena, &network->delivered_messages,
                                         get_message_key(datagram));
    if (is_new)
        *LIST_PUSH(network->arena, network->inbox) = *datagram;
}

static void handle_datagram(network_t *network, datagram_t *datagram, uint32_t sender) {
    uint32_t own_address = network->briefing->seat;
    if (datagram->origin == own_address)
        return;
    routing_decision_t decision =
        network->routing->handle_reception(network->routing_state, datagram, sender);
    if (decision == ROUTING_DISCARD)
        return;

    bool is_ack = datagram->kind == DATAGRAM_KIND_ACK;
    const message_class_t *message_class =
        is_ack ? &ack_message_class : network->get_message_class(datagram);
    if (is_ack)
        ack_remove_acknowledged(datagram, &network->outbox, network->builder);
    else if (datagram->destination == own_address)
        deliver_unicast(network, datagram, message_class, sender);
    else if (datagram->destination == network_get_broadcast_address(network->briefing))
        *LIST_PUSH(network->arena, network->inbox) = *datagram;

    if (decision == ROUTING_ACCEPT_AND_RELAY) {
        datagram->remaining_hop_count--;
        enqueue_best_effort(network, datagram, message_class);
    }
}

void network_receive(network_t *network, const observation_t *observation) {
    network->now_s = observation->time_s;
    network->inbox.count = 0;
    network->postings.used_count = 0;
    network->is_slot_requested = false;
    for (size_t i = 0; i < observation->n_receptions; i++) {
        const reception_t *reception = observation->receptions[i];
        mac_schedule_handle_reception(&network->schedule, reception);
        bytes_t content = packet_extract_datagrams(&network->reassembly_buffers, network->arena,
                                                   reception, network->now_s);
        datagram_t datagram;
        while (content.len &&
               datagram_decode(&datagram, (uint32_t)network->briefing->n_ids, &content))
            handle_datagram(network, &datagram, reception->sender);
    }
}

size_t network_get_inbox(const network_t *network, const datagram_t **datagrams) {
    *datagrams = network->inbox.items;
    return network->inbox.count;
}

// Returns the start time of the tick in which the next transmit window starts.
static double get_next_window_tick_s(network_t *network) {
    double step_s = network->briefing->step_s;
    transmit_window_t window = mac_schedule_get_next_window(&network->schedule, network->now_s);
    return (double)time_to_tick_floor(window.start_s, step_s) * step_s;
}

bool network_poll_transmit_slot(network_t *network) {
    network->is_slot_requested = true;
    return get_next_window_tick_s(network) <= network->now_s;
}

static bool needs_window(const network_t *network, double outbox_due_s) {
    return network->is_slot_requested || outbox_due_s <= network->now_s + 1e-6;
}

// A window is requested only when it is needed, since a MAC may draw a random backoff for each.
void network_transmit(network_t *network) {
    double due_s = outbox_drop_expired(&network->outbox, network->now_s, network->builder);
    while (needs_window(network, due_s) && get_next_window_tick_s(network) <= network->now_s) {
        transmit_window_t window = mac_schedule_get_next_window(&network->schedule, network->now_s);
        double end_s = outbox_send(&network->outbox, window, network->builder);
        mac_schedule_consume_window(&network->schedule, end_s);
        due_s = outbox_drop_expired(&network->outbox, network->now_s, network->builder);
    }
    double wake_s = needs_window(network, due_s) ? get_next_window_tick_s(network) : due_s;
    command_request_wake(network->builder, wake_s);
}
