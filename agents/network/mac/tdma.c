// Time-division multiple access. A frame has one slot for each entry of `mac.order`, or by default
// one for each vehicle in address order. Each vehicle times the frames with its own clock.
#include "agents/network/mac/drifting_clock.h"
#include "agents/network/mac/mac.h"

#include <string.h>

typedef struct {
    const mac_config_t *mac;
    double frame_s;
    LIST_OF(double) slot_offsets_s; // of this vehicle's slots, from the start of the frame
    drifting_clock_t clock;
} tdma_state_t;

static bool check_settings(const settings_scope_t *scope, mac_config_t *mac,
                           const briefing_t *briefing) {
    return mac_config_check_order(scope, mac, briefing);
}

static bool has_slot(const mac_config_t *mac, const char *id) {
    for (size_t i = 0; i < mac->order.count; i++)
        if (strcmp(mac->order.items[i], id) == 0)
            return true;
    return !mac->order.count;
}

static double get_frame_s(const mac_config_t *mac, const briefing_t *briefing) {
    return mac->slot_s * (double)(mac->order.count ? mac->order.count : briefing->n_ids);
}

static void *create_state(arena_t *arena, const mac_config_t *mac, const briefing_t *briefing) {
    tdma_state_t *state = ARENA_NEW(arena, tdma_state_t, 1);
    *state = (tdma_state_t){.mac = mac,
                            .frame_s = get_frame_s(mac, briefing),
                            .clock = drifting_clock_new(mac, briefing)};
    if (!mac->order.count)
        *LIST_PUSH(arena, state->slot_offsets_s) = briefing->seat * mac->slot_s;
    for (size_t i = 0; i < mac->order.count; i++)
        if (strcmp(mac->order.items[i], briefing->ids[briefing->seat]) == 0)
            *LIST_PUSH(arena, state->slot_offsets_s) = (double)i * mac->slot_s;
    return state;
}

static transmit_window_t get_next_window(void *context, double earliest_s) {
    const tdma_state_t *state = context;
    double earliest_local_s = drifting_clock_to_local_s(state->clock, earliest_s);
    double start_s = INFINITY;
    for (size_t i = 0; i < state->slot_offsets_s.count; i++) {
        double offset_s = state->slot_offsets_s.items[i];
        double frame_index =
            max_double(ceil((earliest_local_s - WINDOW_EPSILON_S - offset_s) / state->frame_s), 0);
        double local_start_s = frame_index * state->frame_s + offset_s;
        start_s = min_double(start_s, drifting_clock_to_true_s(state->clock, local_start_s));
    }
    return mac_make_slot_window(state->mac, start_s);
}

const mac_protocol_t tdma_mac = {.name = "tdma",
                                 .check_settings = check_settings,
                                 .has_slot = has_slot,
                                 .get_cycle_s = get_frame_s,
                                 .create = create_state,
                                 .get_next_window = get_next_window};
