// Deadlines that a periodic timer polls, on a monotonic clock that excludes this process's stalls.
//
// The caller passes the time in, so nothing here reads a clock. A deadline starts at the first poll
// after it is cleared. Handling a message therefore costs one store, and a timeout can expire late
// but never early.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { DEADLINE_UNSET = 0 };

// Measures the time during which the event loop was responsive. While the process is stopped or
// busy, its peers' messages are queued unread, so that time must not count against their timeouts.
typedef struct {
    int64_t period_ms; // of the timer that updates the clock
    int64_t last_monotonic_ms;
    int64_t now_ms;
    bool was_stalled; // at the last update
} active_clock_t;

// Returns a clock that reads 0 at `monotonic_ms`.
active_clock_t active_clock_start(int64_t period_ms, uint64_t monotonic_ms);

// Advances the clock to `monotonic_ms`, excluding any stall since the last update, and returns its
// reading. Call it every `period_ms`.
int64_t active_clock_update(active_clock_t *clock, uint64_t monotonic_ms);

// Sets `deadline_ms` to `timeout_ms` after `now_ms` if it is DEADLINE_UNSET. Returns whether it has
// expired.
bool deadline_poll(int64_t *deadline_ms, int64_t now_ms, double timeout_ms);

// Like deadline_poll with `first_delay_ms`, but an expired deadline is moved to `interval_ms` after
// `now_ms`.
bool deadline_poll_periodic(int64_t *deadline_ms, int64_t now_ms, double first_delay_ms,
                            int64_t interval_ms);
