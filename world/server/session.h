// The state machine of one participant's session. It performs no I/O and reads no clock. Each
// transition asserts the states that it may start from.
#pragma once

#include "world/server/listener.h"

// "Awaited" states hold the barrier: the server does not advance while any session is in one.
typedef enum {
    SESSION_LOCAL,                    // in-process participant; never has a connection
    SESSION_AWAITING_JOIN,            // awaited: must connect before tick 0
    SESSION_IDLE,                     // connected, with no observation outstanding
    SESSION_AWAITING_RESPONSE,        // awaited: has been sent an observation
    SESSION_AWAITING_ASYNC_RESPONSE,  // wall-clock participant with an observation outstanding
    SESSION_DISCONNECTED,             // no connection, and not due
    SESSION_AWAITING_RECONNECT,       // awaited: due, but has no connection
    SESSION_AWAITING_ASYNC_RECONNECT, // wall-clock participant that is due, but has no connection
    SESSION_FAILSAFE,                 // timed out; final
    SESSION_CLOSING,                  // awaited: has been sent END, and has yet to leave
    SESSION_CLOSED,                   // the run is over; final
} session_state_t;

typedef struct session session_t;

// Totals over the sessions of one run. Only the sessions update them.
typedef struct {
    size_t awaited_count;       // sessions in an awaited state
    size_t async_command_count; // wall-clock commands that have yet to be applied
} session_totals_t;

// `initial_state` is SESSION_LOCAL, SESSION_AWAITING_JOIN or SESSION_DISCONNECTED. `totals` must
// outlive the session.
session_t *session_new(arena_t *arena, uint32_t seat, session_state_t initial_state,
                       session_totals_t *totals);

// Queries.

session_state_t session_get_state(const session_t *session);
bool session_is_awaited(const session_t *session);
bool session_uses_wall_clock(const session_t *session);

// Returns NULL if the session has no connection.
const connection_t *session_get_connection(const session_t *session);

// Returns the process id from the participant's hello, which may be 0.
uint32_t session_get_pid(const session_t *session);

// Returns the token with which the participant can reclaim the session from a new connection.
uint64_t session_get_token(const session_t *session);

// Returns whether the participant has been due at any tick, so that a successor needs a replay.
bool session_has_started(const session_t *session);

// Returns whether an observation is outstanding that a command for `tick` may respond to. For an
// awaited session, command validation checks the tick.
bool session_expects_command(const session_t *session, uint64_t tick);

// Returns the command to apply at the tick at which the session was last due, or NULL.
const command_t *session_get_command(const session_t *session);

// Transitions.

// Binds the session to `connection`, replacing any previous one, and makes it idle. A lockstep
// participant restarts from tick 0. A wall-clock participant cannot replay, so it is only woken.
void session_connect(session_t *session, const connection_t *connection, const Shoal__Hello *hello,
                     uint64_t token);

// Drops the connection. An outstanding observation stays outstanding, and its timeout continues.
void session_disconnect(session_t *session);

// Makes a disconnected session hold the barrier until a participant joins.
void session_await_join(session_t *session);

// Marks the session as due at `tick`. Returns false if it needs no observation, because it is in
// failsafe or has already had this tick, which is being replayed for another participant.
bool session_begin_tick(session_t *session, int64_t tick);

// Records that the observation of the current tick is outstanding.
void session_await_response(session_t *session);

// Accepts the response to the outstanding observation. `command` is stored in `buffer`, which the
// session keeps; `buffer` receives the session's previous one in exchange.
void session_accept_command(session_t *session, command_t *command, message_buffer_t *buffer);

// Stores the command of an in-process participant.
void session_set_local_command(session_t *session, const command_t *command);

// Removes and returns a wall-clock participant's unapplied command, or NULL if it has none.
command_t *session_pop_async_command(session_t *session);

// Abandons a session whose outstanding observation has timed out, and drops its connection.
void session_enter_failsafe(session_t *session);

// Ends the session with the run. With `is_end_sent`, it is awaited until it disconnects.
void session_shutdown(session_t *session, bool is_end_sent);

// Deadlines. `now_ms` is the reading of an active_clock_t.

// Returns whether a heartbeat is due, and if so schedules the next. The first is due
// `first_delay_ms` after the poll that follows an observation.
bool session_poll_heartbeat(session_t *session, int64_t now_ms, int64_t first_delay_ms,
                            int64_t interval_ms);

// Returns whether a wall-clock participant's observation has been outstanding for `timeout_ms`.
bool session_poll_async_timeout(session_t *session, int64_t now_ms, double timeout_ms);
