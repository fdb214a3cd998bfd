#include "proto/transport/deadline.h"

#include <math.h>

// A timer that is later than this indicates a stall, as opposed to scheduling jitter.
enum { MAX_TIMER_JITTER_MS = 100 };

active_clock_t active_clock_start(int64_t period_ms, uint64_t monotonic_ms) {
    return (active_clock_t){.period_ms = period_ms, .last_monotonic_ms = (int64_t)monotonic_ms};
}

// After a stall the timer runs before the sockets are read, so no deadline may expire in that
// update. Each further consecutive stall counts as one period, so that timeouts still expire on an
// overloaded machine.
int64_t active_clock_update(active_clock_t *clock, uint64_t monotonic_ms) {
    int64_t elapsed_ms = (int64_t)monotonic_ms - clock->last_monotonic_ms;
    bool is_stalled = elapsed_ms > clock->period_ms + MAX_TIMER_JITTER_MS;
    if (!is_stalled)
        clock->now_ms += elapsed_ms;
    else if (clock->was_stalled)
        clock->now_ms += clock->period_ms;
    clock->last_monotonic_ms = (int64_t)monotonic_ms;
    clock->was_stalled = is_stalled;
    return clock->now_ms;
}

bool deadline_poll(int64_t *deadline_ms, int64_t now_ms, double timeout_ms) {
    if (*deadline_ms == DEADLINE_UNSET)
        *deadline_ms = now_ms + (int64_t)ceil(timeout_ms);
    return now_ms >= *deadline_ms;
}

bool deadline_poll_periodic(int64_t *deadline_ms, int64_t now_ms, double first_delay_ms,
                            int64_t interval_ms) {
    if (!deadline_poll(deadline_ms, now_ms, first_delay_ms))
        return false;
    *deadline_ms = now_ms + interval_ms;
    return true;
}
