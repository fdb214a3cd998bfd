#include "world/server/session.h"

#include "proto/transport/deadline.h"

// Sets of states, as bit masks.
#define STATE_BIT(name) (1U << SESSION_##name)
enum {
    AWAITED_STATES = STATE_BIT(AWAITING_JOIN) | STATE_BIT(AWAITING_RESPONSE) |
                     STATE_BIT(AWAITING_RECONNECT) | STATE_BIT(CLOSING),
    CONNECTED_STATES = STATE_BIT(IDLE) | STATE_BIT(AWAITING_RESPONSE) |
                       STATE_BIT(AWAITING_ASYNC_RESPONSE) | STATE_BIT(CLOSING),
    LOCKSTEP_PENDING_STATES = STATE_BIT(AWAITING_RESPONSE) | STATE_BIT(AWAITING_RECONNECT),
    ASYNC_PENDING_STATES = STATE_BIT(AWAITING_ASYNC_RESPONSE) | STATE_BIT(AWAITING_ASYNC_RECONNECT),
    // A remote participant between the first tick and the end of the run.
    ACTIVE_STATES =
        STATE_BIT(IDLE) | STATE_BIT(DISCONNECTED) | LOCKSTEP_PENDING_STATES | ASYNC_PENDING_STATES,
};

struct session {
    session_state_t state;
    uint32_t seat;
    bool uses_wall_clock;
    int64_t next_tick; // the participant has had every observation before this tick
    const command_t *command;
    session_totals_t *totals;
    connection_t connection; // valid in CONNECTED_STATES
    message_buffer_t command_buffer;
    int64_t heartbeat_deadline_ms;
    uint64_t token;
    uint32_t pid;

    // A wall-clock participant never holds the barrier. When it is due, `idle_command` suspends its
    // wake-ups until its response arrives as `async_command`.
    int64_t async_deadline_ms;
    command_t *async_command;
    command_t idle_command, wake_command;
};

static bool is_in(const session_t *session, unsigned state_mask) {
    return state_mask >> session->state & 1;
}

static void set_state(session_t *session, session_state_t state) {
    session->totals->awaited_count -= is_in(session, AWAITED_STATES);
    session->state = state;
    session->totals->awaited_count += is_in(session, AWAITED_STATES);
}

static void set_async_command(session_t *session, command_t *command) {
    session->totals->async_command_count -= session->async_command != NULL;
    session->async_command = command;
    session->totals->async_command_count += command != NULL;
}

// Returns a command that changes nothing but the wake time.
static command_t make_noop_command(const session_t *session, int64_t tick, double wake_s) {
    command_t command = SHOAL__COMMAND__INIT;
    command.seat = session->seat;
    command.tick = (uint64_t)tick;
    command.wake_s = wake_s;
    return command;
}

static void set_idle_command(session_t *session, int64_t tick) {
    session->idle_command = make_noop_command(session, tick, INFINITY);
    session->command = &session->idle_command;
}

session_t *session_new(arena_t *arena, uint32_t seat, session_state_t initial_state,
                       session_totals_t *totals) {
    session_t *session = ARENA_NEW(arena, session_t, 1);
    *session = (session_t){.state = SESSION_DISCONNECTED, .seat = seat, .totals = totals};
    set_state(session, initial_state);
    assert(is_in(session, STATE_BIT(LOCAL) | STATE_BIT(AWAITING_JOIN) | STATE_BIT(DISCONNECTED) |
                              STATE_BIT(FAILSAFE)));
    return session;
}

session_state_t session_get_state(const session_t *session) {
    return session->state;
}

bool session_is_awaited(const session_t *session) {
    return is_in(session, AWAITED_STATES);
}

bool session_uses_wall_clock(const session_t *session) {
    return session->uses_wall_clock;
}

const connection_t *session_get_connection(const session_t *session) {
    return is_in(session, CONNECTED_STATES) ? &session->connection : NULL;
}

uint32_t session_get_pid(const session_t *session) {
    return session->pid;
}

uint64_t session_get_token(const session_t *session) {
    return session->token;
}

bool session_has_started(const session_t *session) {
    return session->next_tick > 0;
}

bool session_expects_command(const session_t *session, uint64_t tick) {
    return session->state == SESSION_AWAITING_RESPONSE ||
           (session->state == SESSION_AWAITING_ASYNC_RESPONSE &&
            tick + 1 == (uint64_t)session->next_tick);
}

const command_t *session_get_command(const session_t *session) {
    return session->command;
}

void session_connect(session_t *session, const connection_t *connection, const Shoal__Hello *hello,
                     uint64_t token) {
    assert(is_in(session, ACTIVE_STATES | STATE_BIT(AWAITING_JOIN)));
    session->connection = *connection;
    session->pid = hello->pid;
    session->token = token;
    session->uses_wall_clock = hello->wall_clock && hello->role != SHOAL__ROLE__ROLE_TRAINER;
    if (session->uses_wall_clock) {
        session->wake_command = make_noop_command(session, 0, 0);
        set_async_command(session, &session->wake_command);
        // The barrier was waiting for a lockstep predecessor, and needs a command in its stead.
        if (is_in(session, LOCKSTEP_PENDING_STATES))
            set_idle_command(session, session->next_tick - 1);
    } else {
        set_async_command(session, NULL);
        session->next_tick = 0;
    }
    set_state(session, SESSION_IDLE);
}

void session_disconnect(session_t *session) {
    static const session_state_t next_states[] = {
        [SESSION_IDLE] = SESSION_DISCONNECTED,
        [SESSION_AWAITING_RESPONSE] = SESSION_AWAITING_RECONNECT,
        [SESSION_AWAITING_ASYNC_RESPONSE] = SESSION_AWAITING_ASYNC_RECONNECT,
        [SESSION_CLOSING] = SESSION_CLOSED,
    };
    assert(is_in(session, CONNECTED_STATES));
    set_state(session, next_states[session->state]);
}

void session_await_join(session_t *session) {
    assert(session->state == SESSION_DISCONNECTED && !session_has_started(session));
    set_state(session, SESSION_AWAITING_JOIN);
}

bool session_begin_tick(session_t *session, int64_t tick) {
    assert(!is_in(session, AWAITED_STATES | STATE_BIT(CLOSED)));
    if (session->next_tick > tick || session->state == SESSION_FAILSAFE)
        return false;
    session->next_tick = tick + 1;
    if (session->uses_wall_clock)
        set_idle_command(session, tick);
    return true;
}

void session_await_response(session_t *session) {
    assert(is_in(session, STATE_BIT(IDLE) | STATE_BIT(DISCONNECTED) | ASYNC_PENDING_STATES));
    bool is_connected = is_in(session, CONNECTED_STATES);
    session->heartbeat_deadline_ms = DEADLINE_UNSET;
    if (!session->uses_wall_clock) {
        set_state(session, is_connected ? SESSION_AWAITING_RESPONSE : SESSION_AWAITING_RECONNECT);
        return;
    }

    // A further observation does not extend the timeout of one that is outstanding.
    if (!is_in(session, ASYNC_PENDING_STATES))
        session->async_deadline_ms = DEADLINE_UNSET;
    set_async_command(session, NULL);
    set_state(session,
              is_connected ? SESSION_AWAITING_ASYNC_RESPONSE : SESSION_AWAITING_ASYNC_RECONNECT);
}

void session_accept_command(session_t *session, command_t *command, message_buffer_t *buffer) {
    assert(is_in(session, STATE_BIT(AWAITING_RESPONSE) | STATE_BIT(AWAITING_ASYNC_RESPONSE)));
    message_buffer_t previous_buffer = session->command_buffer;
    session->command_buffer = *buffer;
    *buffer = previous_buffer;
    if (session->uses_wall_clock)
        set_async_command(session, command);
    else
        session->command = command;
    set_state(session, SESSION_IDLE);
}

void session_set_local_command(session_t *session, const command_t *command) {
    assert(session->state == SESSION_LOCAL);
    session->command = command;
}

command_t *session_pop_async_command(session_t *session) {
    command_t *command = session->async_command;
    set_async_command(session, NULL);
    return command;
}

void session_enter_failsafe(session_t *session) {
    assert(is_in(session, LOCKSTEP_PENDING_STATES | ASYNC_PENDING_STATES));
    set_state(session, SESSION_FAILSAFE);
}

void session_shutdown(session_t *session, bool is_end_sent) {
    assert(!is_in(session, STATE_BIT(CLOSING) | STATE_BIT(CLOSED)));
    assert(!is_end_sent || is_in(session, CONNECTED_STATES));
    if (!is_in(session, STATE_BIT(LOCAL) | STATE_BIT(FAILSAFE)))
        set_state(session, is_end_sent ? SESSION_CLOSING : SESSION_CLOSED);
}

bool session_poll_heartbeat(session_t *session, int64_t now_ms, int64_t first_delay_ms,
                            int64_t interval_ms) {
    return is_in(session, CONNECTED_STATES) &&
           deadline_poll_periodic(&session->heartbeat_deadline_ms, now_ms, (double)first_delay_ms,
                                  interval_ms);
}

bool session_poll_async_timeout(session_t *session, int64_t now_ms, double timeout_ms) {
    return is_in(session, ASYNC_PENDING_STATES) &&
           deadline_poll(&session->async_deadline_ms, now_ms, timeout_ms);
}
