// Sends the sessions' heartbeats, and enforces the join, response and shutdown timeouts. Time
// during which this process was stalled does not count towards any of them.
#pragma once

#include "proto/transport/deadline.h"
#include "world/server/session_table.h"

enum { WATCHDOG_PERIOD_MS = 250 };

typedef struct {
    session_table_t *sessions;
    active_clock_t clock;
    uint64_t barrier_generation; // of the wait that the deadlines below belong to
    int64_t barrier_deadline_ms, notice_deadline_ms;
} watchdog_t;

watchdog_t watchdog_start(session_table_t *sessions, uint64_t monotonic_ms);

// Acts on every deadline that has expired by `monotonic_ms`. Call it every WATCHDOG_PERIOD_MS.
void watchdog_check_timeouts(watchdog_t *watchdog, uint64_t monotonic_ms);
