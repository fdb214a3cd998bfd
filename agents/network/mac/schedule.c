#include "agents/network/mac/schedule.h"

// Keeps a window in which nothing was sent from being chosen again.
#define MIN_WINDOW_SPACING_S 1e-3

static const transmit_window_t no_window = {-INFINITY, -INFINITY};

mac_schedule_t mac_schedule_new(arena_t *arena, const mac_protocol_t *protocol,
                                const mac_config_t *mac, const briefing_t *briefing) {
    return (mac_schedule_t){.protocol = protocol,
                            .protocol_state = protocol->create(arena, mac, briefing),
                            .pending_window = no_window};
}

transmit_window_t mac_schedule_get_next_window(mac_schedule_t *schedule, double now_s) {
    if (schedule->pending_window.start_s < now_s - WINDOW_EPSILON_S)
        schedule->pending_window = schedule->protocol->get_next_window(
            schedule->protocol_state, max_double(now_s, schedule->busy_until_s));
    return schedule->pending_window;
}

void mac_schedule_consume_window(mac_schedule_t *schedule, double end_s) {
    schedule->busy_until_s =
        max_double(end_s, schedule->pending_window.start_s + MIN_WINDOW_SPACING_S);
    schedule->pending_window = no_window;
}

void mac_schedule_handle_reception(mac_schedule_t *schedule, const reception_t *reception) {
    if (!schedule->protocol->handle_reception)
        return;
    bool is_cancelled = schedule->protocol->handle_reception(schedule->protocol_state, reception);
    if (is_cancelled)
        schedule->pending_window = no_window;
}
