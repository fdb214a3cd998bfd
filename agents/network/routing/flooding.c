// Counter-based flooding. Each vehicle relays each attempt of a message once, within its hop limit,
// unless it first receives enough copies from other relays. A destination whose last
// acknowledgement arrived without a relay is its own next hop.
#include "agents/network/address.h"
#include "agents/network/duplicate_cache.h"
#include "agents/network/routing/routing.h"

enum { RELAY_SUPPRESSION_COUNT = 2 }; // the number of duplicates that cancels a pending relay

typedef struct {
    arena_t *arena;
    const briefing_t *briefing;
    outbox_t *outbox;
    duplicate_cache_t received_attempts;
    LIST_OF(uint32_t) neighbours; // the addresses whose last acknowledgement was not relayed
} flooding_state_t;

static void *create_state(arena_t *arena, const briefing_t *briefing, outbox_t *outbox) {
    flooding_state_t *state = ARENA_NEW(arena, flooding_state_t, 1);
    *state = (flooding_state_t){.arena = arena, .briefing = briefing, .outbox = outbox};
    return state;
}

static uint32_t *find_neighbour(const flooding_state_t *state, uint32_t address) {
    for (size_t i = 0; i < state->neighbours.count; i++)
        if (state->neighbours.items[i] == address)
            return &state->neighbours.items[i];
    return NULL;
}

static void update_neighbour(flooding_state_t *state, uint32_t address, bool is_neighbour) {
    uint32_t *neighbour = find_neighbour(state, address);
    if (is_neighbour && !neighbour) {
        *LIST_PUSH(state->arena, state->neighbours) = address;
    } else if (neighbour && !is_neighbour) {
        state->neighbours.count--;
        *neighbour = state->neighbours.items[state->neighbours.count];
    }
}

// Counts a duplicate against the pending relay of the same attempt, if there is one.
static void count_duplicate(outbox_t *outbox, uint64_t attempt_key) {
    for (size_t i = 0; i < outbox->entries.count; i++) {
        outbox_entry_t *entry = &outbox->entries.items[i];
        if (get_attempt_key(&entry->datagram) != attempt_key)
            continue;
        entry->duplicate_count++;
        if (entry->duplicate_count == RELAY_SUPPRESSION_COUNT)
            outbox_remove(outbox, entry);
        return;
    }
}

static routing_decision_t handle_reception(void *context, const datagram_t *datagram,
                                           uint32_t sender) {
    flooding_state_t *state = context;
    uint64_t attempt_key = get_attempt_key(datagram);
    bool is_new = duplicate_cache_insert(state->arena, &state->received_attempts, attempt_key);
    if (!is_new) {
        count_duplicate(state->outbox, attempt_key);
        return ROUTING_DISCARD;
    }
    if (datagram->destination == state->briefing->seat) {
        if (datagram->kind == DATAGRAM_KIND_ACK)
            update_neighbour(state, datagram->origin, sender == datagram->origin);
        return ROUTING_ACCEPT;
    }

    // With only two vehicles, a relay could reach none but the origin.
    bool should_relay = datagram->remaining_hop_count > 0 && state->briefing->n_ids > 2;
    return should_relay ? ROUTING_ACCEPT_AND_RELAY : ROUTING_ACCEPT;
}

static uint32_t get_next_hop(const void *context, uint32_t destination) {
    const flooding_state_t *state = context;
    return find_neighbour(state, destination) ? destination
                                              : network_get_broadcast_address(state->briefing);
}

const routing_protocol_t flooding_routing = {.name = "flooding",
                                             .create = create_state,
                                             .handle_reception = handle_reception,
                                             .get_next_hop = get_next_hop};
