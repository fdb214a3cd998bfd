#include "world/server/watchdog.h"

#include <stdio.h>

enum {
    HEARTBEAT_INTERVAL_MS = 500,
    // A deadline starts up to one period after the observation that cleared it.
    FIRST_HEARTBEAT_DELAY_MS = HEARTBEAT_INTERVAL_MS - WATCHDOG_PERIOD_MS,
    FIRST_NOTICE_DELAY_MS = 2000,
    NOTICE_INTERVAL_MS = 15000,
    SHUTDOWN_TIMEOUT_MS = 2000,
};

enum { MAX_LISTED_NAMES = 5 };

watchdog_t watchdog_start(session_table_t *sessions, uint64_t monotonic_ms) {
    return (watchdog_t){.sessions = sessions,
                        .clock = active_clock_start(WATCHDOG_PERIOD_MS, monotonic_ms)};
}

static const char *format_awaited_names(const session_table_t *sessions) {
    const char *names = "";
    size_t listed_count = 0;
    for (size_t seat = 0; seat < sessions->count && listed_count < MAX_LISTED_NAMES; seat++) {
        if (!session_is_awaited(sessions->items[seat]))
            continue;
        names = arena_printf(sessions->arena, "%s%s%s", names, listed_count ? ", " : "",
                             session_table_get_name(sessions, seat));
        listed_count++;
    }
    size_t unlisted_count = sessions->totals.awaited_count - listed_count;
    return unlisted_count ? arena_printf(sessions->arena, "%s and %zu more", names, unlisted_count)
                          : names;
}

static void log_failsafe(const session_table_t *sessions, const char *names) {
    fprintf(stderr, "%s did not answer within %g s; failsafe\n", names,
            sessions->options.response_timeout_s);
}

static void check_session(session_table_t *sessions, size_t seat, int64_t now_ms) {
    session_t *session = sessions->items[seat];
    if (session_poll_heartbeat(session, now_ms, FIRST_HEARTBEAT_DELAY_MS, HEARTBEAT_INTERVAL_MS))
        session_table_check_connection(sessions, seat);

    // A wall-clock participant's failsafe is deferred while the barrier is incomplete.
    bool has_timed_out =
        session_poll_async_timeout(session, now_ms, 1000 * sessions->options.response_timeout_s);
    if (has_timed_out && !sessions->totals.awaited_count) {
        log_failsafe(sessions, session_table_get_name(sessions, seat));
        session_table_time_out_async(sessions, seat);
    }
}

static void print_waiting_notice(watchdog_t *watchdog, int64_t now_ms, const char *action,
                                 double timeout_s) {
    if (deadline_poll_periodic(&watchdog->notice_deadline_ms, now_ms, FIRST_NOTICE_DELAY_MS,
                               NOTICE_INTERVAL_MS))
        fprintf(stderr, "waiting for %s to %s, for up to %g s\n",
                format_awaited_names(watchdog->sessions), action, timeout_s);
}

static void check_join_timeout(watchdog_t *watchdog, int64_t now_ms) {
    session_table_t *sessions = watchdog->sessions;
    double timeout_s = sessions->options.join_timeout_s;
    if (!deadline_poll(&watchdog->barrier_deadline_ms, now_ms, 1000 * timeout_s)) {
        print_waiting_notice(watchdog, now_ms, "join", timeout_s);
        return;
    }
    const char *reason = arena_printf(sessions->arena, "%s did not join within %g s",
                                      format_awaited_names(sessions), timeout_s);
    sessions->callbacks.on_fatal_error(sessions->callbacks.context, reason);
}

static void check_response_timeout(watchdog_t *watchdog, int64_t now_ms) {
    session_table_t *sessions = watchdog->sessions;
    double timeout_s = sessions->options.response_timeout_s;
    if (!deadline_poll(&watchdog->barrier_deadline_ms, now_ms, 1000 * timeout_s)) {
        print_waiting_notice(watchdog, now_ms, "answer", timeout_s);
        return;
    }
    log_failsafe(sessions, format_awaited_names(sessions));
    session_table_time_out_barrier(sessions);
}

static void check_shutdown_timeout(watchdog_t *watchdog, int64_t now_ms) {
    const session_callbacks_t *callbacks = &watchdog->sessions->callbacks;
    if (deadline_poll(&watchdog->barrier_deadline_ms, now_ms, SHUTDOWN_TIMEOUT_MS))
        callbacks->on_barrier_complete(callbacks->context);
}

void watchdog_check_timeouts(watchdog_t *watchdog, uint64_t monotonic_ms) {
    session_table_t *sessions = watchdog->sessions;
    int64_t now_ms = active_clock_update(&watchdog->clock, monotonic_ms);
    for (size_t seat = 0; seat < sessions->count && sessions->phase != SESSIONS_SHUTTING_DOWN;
         seat++)
        check_session(sessions, seat, now_ms);
    if (!sessions->totals.awaited_count)
        return;

    if (watchdog->barrier_generation != sessions->barrier_generation) {
        watchdog->barrier_generation = sessions->barrier_generation;
        watchdog->barrier_deadline_ms = watchdog->notice_deadline_ms = DEADLINE_UNSET;
    }
    switch (sessions->phase) {
    case SESSIONS_JOINING:
        check_join_timeout(watchdog, now_ms);
        break;
    case SESSIONS_RUNNING:
        check_response_timeout(watchdog, now_ms);
        break;
    case SESSIONS_SHUTTING_DOWN:
        check_shutdown_timeout(watchdog, now_ms);
        break;
    }
}
