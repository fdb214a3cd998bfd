#include "world/server/session_table.h"

#include "core/utf8.h"
#include "world/server/session_assign.h"

#include <stdio.h>

enum { MAX_LEAVE_REASON_BYTES = 300 };

static size_t get_trainer_seat(const session_table_t *sessions) {
    return sessions->count - 1;
}

static session_state_t get_initial_state(const session_table_t *sessions, size_t seat) {
    if (seat == get_trainer_seat(sessions))
        return sessions->options.requires_trainer ? SESSION_AWAITING_JOIN : SESSION_DISCONNECTED;
    if (sessions->options.is_in_failsafe && sessions->options.is_in_failsafe[seat])
        return SESSION_FAILSAFE;
    return sessions->options.origins[seat] == ORIGIN_LOCAL ? SESSION_LOCAL : SESSION_AWAITING_JOIN;
}

session_table_t *session_table_new(arena_t *arena, session_options_t options,
                                   session_callbacks_t callbacks) {
    session_table_t *sessions = ARENA_NEW(arena, session_table_t, 1);
    *sessions = (session_table_t){.arena = arena,
                                  .options = options,
                                  .callbacks = callbacks,
                                  .count = options.briefings->n_ids + 2};
    sessions->items = ARENA_NEW(arena, session_t *, sessions->count);
    for (uint32_t seat = 0; seat < sessions->count; seat++)
        sessions->items[seat] =
            session_new(arena, seat, get_initial_state(sessions, seat), &sessions->totals);
    sessions->phase = sessions->totals.awaited_count ? SESSIONS_JOINING : SESSIONS_RUNNING;
    return sessions;
}

const char *session_table_get_name(const session_table_t *sessions, size_t seat) {
    const briefing_t *briefing = sessions->options.briefings;
    if (seat < briefing->n_ids)
        return briefing->ids[seat];
    return seat == briefing->n_ids ? "coordinator" : "trainer";
}

static bool is_bound_to(const session_t *session, const connection_t *connection) {
    const connection_t *bound = session_get_connection(session);
    return bound && connection_equals(bound, connection);
}

// Returns `sessions->count` if no session is bound to `connection`.
static size_t find_seat(const session_table_t *sessions, const connection_t *connection) {
    size_t seat = 0;
    while (seat < sessions->count && !is_bound_to(sessions->items[seat], connection))
        seat++;
    return seat;
}

bool session_table_has_connection(const session_table_t *sessions, const connection_t *connection) {
    return find_seat(sessions, connection) < sessions->count;
}

// Call this after a session has left an awaited state. The server may run further ticks from here,
// so it must be the caller's last action.
static void check_barrier(session_table_t *sessions) {
    if (sessions->totals.awaited_count)
        return;
    sessions->barrier_generation++;
    if (sessions->phase == SESSIONS_JOINING)
        sessions->phase = SESSIONS_RUNNING;
    sessions->callbacks.on_barrier_complete(sessions->callbacks.context);
}

// The run continues until the seat is next due, and then waits for a participant to rejoin.
static void release_session(session_table_t *sessions, size_t seat, const char *reason) {
    const char *name = session_table_get_name(sessions, seat);
    bool is_required = seat != get_trainer_seat(sessions);
    session_disconnect(sessions->items[seat]);
    if (sessions->phase == SESSIONS_JOINING && (is_required || sessions->options.requires_trainer))
        session_await_join(sessions->items[seat]);
    else if (sessions->phase == SESSIONS_SHUTTING_DOWN)
        check_barrier(sessions);
    else if (is_required && !sessions->options.can_replay)
        sessions->callbacks.on_fatal_error(
            sessions->callbacks.context,
            arena_printf(sessions->arena,
                         "%s left (%s), and without a recording it cannot be caught up", name,
                         reason));
    else if (is_required)
        fprintf(stderr, "%s left: %s\n", name, reason);
}

void session_table_check_connection(session_table_t *sessions, size_t seat) {
    const connection_t *connection = session_get_connection(sessions->items[seat]);
    if (connection && !connection_probe(connection))
        release_session(sessions, seat, "its connection closed");
}

static void report_intervention(session_table_t *sessions, Shoal__Intervention__Kind kind,
                                size_t seat) {
    Shoal__Intervention intervention = SHOAL__INTERVENTION__INIT;
    intervention.kind = kind;
    intervention.subject = (uint32_t)seat;
    sessions->callbacks.on_intervention(sessions->callbacks.context, &intervention);
}

static void join_session(session_table_t *sessions, size_t seat, const connection_t *connection,
                         const Shoal__Hello *hello) {
    session_t *session = sessions->items[seat];
    bool has_started = session_has_started(session);
    uint64_t token;
    uv_random(NULL, NULL, &token, sizeof token, 0, NULL);
    session_connect(session, connection, hello, token);
    if (seat == get_trainer_seat(sessions))
        return;

    briefing_t briefing = sessions->options.briefings[seat];
    briefing.ticket = token;
    connection_send(connection, SHOAL__FROM_WORLD__BODY_BRIEFING, &briefing);
    if (session_uses_wall_clock(session))
        sessions->callbacks.enable_real_time(sessions->callbacks.context);
    else if (has_started)
        sessions->callbacks.request_replay(sessions->callbacks.context);
    report_intervention(sessions,
                        hello->built_in ? INTERVENTION(JOIN_BUILT_IN) : INTERVENTION(JOIN_OUTSIDER),
                        seat);
}

// Returns whether END was sent.
static bool send_end(const session_table_t *sessions, const connection_t *connection,
                     const char *outcome) {
    if (connection->listener->origin == ORIGIN_LAUNCHED)
        return connection_send_end(connection, outcome, NULL);
    return !sessions->shutdown.is_suspended &&
           connection_send_end(connection, outcome, sessions->shutdown.failure);
}

static bool handle_hello(session_table_t *sessions, const connection_t *connection,
                         const Shoal__Hello *hello, error_info_t *error) {
    if (!connection_validate_hello(connection, hello, error))
        return false;

    // A participant repeats its hello after a silence, even if its session is intact.
    if (session_table_has_connection(sessions, connection))
        return true;
    if (hello->wall_clock && hello->built_in)
        return error_set_bad_input(error, "hello.built_in must be false with hello.wall_clock, "
                                          "since a replay cannot rerun a wall-clock participant");

    // Assignment probes connections, which can end an unrecorded run, so the phase is read twice.
    size_t seat = 0;
    if (sessions->phase != SESSIONS_SHUTTING_DOWN &&
        !session_assign(sessions, connection, hello, &seat, error))
        return false;
    if (sessions->phase == SESSIONS_SHUTTING_DOWN) {
        send_end(sessions, connection, "");
        return true;
    }
    bool was_awaited = session_is_awaited(sessions->items[seat]);
    join_session(sessions, seat, connection, hello);
    if (was_awaited)
        check_barrier(sessions);
    return true;
}

static bool handle_command(session_table_t *sessions, const connection_t *connection,
                           command_t *command, message_buffer_t *buffer, error_info_t *error) {
    if (command->seat >= get_trainer_seat(sessions) ||
        !is_bound_to(sessions->items[command->seat], connection))
        return error_set_bad_input(error, "seat %u is not this connection's", command->seat);
    if (sessions->phase == SESSIONS_SHUTTING_DOWN)
        return true;
    session_t *session = sessions->items[command->seat];
    if (!session_expects_command(session, command->tick))
        return error_set_bad_input(error,
                                   "command.tick is %llu, but no such observation is outstanding",
                                   (unsigned long long)command->tick);
    bool is_async = session_uses_wall_clock(session);
    if (!sessions->callbacks.validate_command(sessions->callbacks.context, command, is_async,
                                              error))
        return false;
    session_accept_command(session, command, buffer);
    if (!is_async)
        check_barrier(sessions);
    return true;
}

bool session_table_handle_message(session_table_t *sessions, const connection_t *connection,
                                  const Shoal__ToWorld *message, message_buffer_t *buffer,
                                  error_info_t *error) {
    if (message->body_case == SHOAL__TO_WORLD__BODY_HELLO)
        return handle_hello(sessions, connection, message->hello, error);
    if (message->run_id != connection->listener->run_id)
        return error_set_bad_input(error, "run_id %llu belongs to another run",
                                   (unsigned long long)message->run_id);
    if (message->body_case == SHOAL__TO_WORLD__BODY_COMMAND)
        return handle_command(sessions, connection, message->command, buffer, error);
    size_t seat = find_seat(sessions, connection);
    char reason[MAX_LEAVE_REASON_BYTES + 1];
    snprintf(reason, sizeof reason, "%s",
             *message->leave->text ? message->leave->text : "it gave no reason");
    if (seat < sessions->count)
        release_session(sessions, seat, utf8_make_printable(reason));
    return true;
}

// A failed send is ignored: the next heartbeat detects a closed connection.
void session_table_send_observation(session_table_t *sessions, uint32_t seat,
                                    const observation_t *observation) {
    session_await_response(sessions->items[seat]);
    const connection_t *connection = session_get_connection(sessions->items[seat]);
    if (connection)
        connection_send(connection, SHOAL__FROM_WORLD__BODY_OBSERVATION, observation);
}

command_t *session_table_pop_async_command(session_table_t *sessions) {
    for (size_t seat = 0; sessions->totals.async_command_count; seat++) {
        command_t *command = session_pop_async_command(sessions->items[seat]);
        if (command)
            return command;
    }
    return NULL;
}

void session_table_send_sample(session_table_t *sessions, const Shoal__Sample *sample) {
    const connection_t *connection =
        session_get_connection(sessions->items[get_trainer_seat(sessions)]);
    if (connection)
        connection_send(connection, SHOAL__FROM_WORLD__BODY_SAMPLE, sample);
}

static void enter_failsafe(session_table_t *sessions, size_t seat) {
    const connection_t *connection = session_get_connection(sessions->items[seat]);
    if (connection)
        connection_send_text(connection, SHOAL__FROM_WORLD__BODY_END, "failsafe");
    session_enter_failsafe(sessions->items[seat]);
    report_intervention(sessions, INTERVENTION(FAILSAFE), seat);
}

void session_table_time_out_async(session_table_t *sessions, size_t seat) {
    assert(session_uses_wall_clock(sessions->items[seat]));
    enter_failsafe(sessions, seat);
}

void session_table_time_out_barrier(session_table_t *sessions) {
    assert(sessions->phase == SESSIONS_RUNNING && sessions->totals.awaited_count);
    for (size_t seat = 0; seat < sessions->count && sessions->phase == SESSIONS_RUNNING; seat++)
        if (session_is_awaited(sessions->items[seat]))
            enter_failsafe(sessions, seat);
    check_barrier(sessions);
}

void session_table_shutdown(session_table_t *sessions, session_shutdown_t shutdown) {
    assert(sessions->phase != SESSIONS_SHUTTING_DOWN);
    sessions->phase = SESSIONS_SHUTTING_DOWN;
    sessions->shutdown = shutdown;
    sessions->barrier_generation++;
    for (size_t seat = 0; seat < sessions->count; seat++) {
        const connection_t *connection = session_get_connection(sessions->items[seat]);
        bool is_end_sent = connection && send_end(sessions, connection, shutdown.outcome);
        session_shutdown(sessions->items[seat], is_end_sent);
    }
}
