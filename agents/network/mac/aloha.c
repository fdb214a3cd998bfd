// Unslotted ALOHA. Before each window a vehicle waits for a random backoff, uniform from 0 to
// `mac.backoff_s`. It does not sense the channel.
#include "agents/network/mac/mac.h"
#include "core/rng.h"

// The channel load that the default backoff gives when every vehicle always has data to send.
#define DEFAULT_OFFERED_LOAD 0.25

typedef struct {
    const mac_config_t *mac;
    rng_t rng;
} aloha_state_t;

static bool check_settings(const settings_scope_t *scope, mac_config_t *mac,
                           const briefing_t *briefing) {
    double backoff_s =
        2 * (double)briefing->n_ids * (mac->slot_s - mac->guard_s) / DEFAULT_OFFERED_LOAD;
    settings_apply_default(&mac->backoff_s, min_double(round_up_to_ms(backoff_s), MAX_DURATION_S));

    // ALOHA ignores `order`, but accepts a valid one so that a sweep can vary `mac.kind` alone.
    return mac_config_check_order(scope, mac, briefing);
}

static double get_cycle_s(const mac_config_t *mac, const briefing_t *briefing) {
    (void)briefing;
    return mac->backoff_s / 2 + mac->slot_s - mac->guard_s;
}

static void *create_state(arena_t *arena, const mac_config_t *mac, const briefing_t *briefing) {
    aloha_state_t *state = ARENA_NEW(arena, aloha_state_t, 1);
    *state = (aloha_state_t){.mac = mac, .rng = rng_create_stream(briefing->seed, "aloha", "")};
    return state;
}

static transmit_window_t get_next_window(void *context, double earliest_s) {
    aloha_state_t *state = context;
    double backoff_s = rng_uniform_range(&state->rng, 0, state->mac->backoff_s);
    return mac_make_slot_window(state->mac, earliest_s + backoff_s);
}

const mac_protocol_t aloha_mac = {.name = "aloha",
                                  .check_settings = check_settings,
                                  .get_cycle_s = get_cycle_s,
                                  .create = create_state,
                                  .get_next_window = get_next_window};
