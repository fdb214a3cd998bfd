// The session state machine and its timeouts, over a fake clock and a fake transport.
#include "tests/support/expect.h"
#include "world/server/watchdog.h"

#include <criterion/redirect.h>
#include <errno.h>
#include <signal.h>

// Two remote vehicles and an in-process coordinator. A client is identified by its index.
enum { VEHICLE_COUNT = 2, CLIENT_COUNT = 4, RUN_ID = 7 };
enum { JOIN_TIMEOUT_MS = 5000, RESPONSE_TIMEOUT_MS = 3000 };

// Criterion runs each test in its own process, so each starts with a zeroed fixture.
static struct {
    arena_t *arena;
    listener_t listener;
    session_table_t *sessions;
    watchdog_t watchdog;
    uint64_t monotonic_ms;
    struct {
        bool is_closed;
        int heartbeat_count;
        uint64_t ticket;
        const char *end_text;
    } clients[CLIENT_COUNT];
    int barrier_count, failsafe_count, replay_count;
    const char *fatal_reason;
    error_info_t error;
} fixture;

static bool record_frame(const connection_t *connection, const Shoal__FromWorld *frame) {
    int client = connection->peer.bytes[0];
    if (fixture.clients[client].is_closed) {
        errno = EHOSTUNREACH;
        return false;
    }
    if (frame->body_case == SHOAL__FROM_WORLD__BODY_HEARTBEAT)
        fixture.clients[client].heartbeat_count++;
    if (frame->body_case == SHOAL__FROM_WORLD__BODY_BRIEFING)
        fixture.clients[client].ticket = frame->briefing->ticket;
    if (frame->body_case == SHOAL__FROM_WORLD__BODY_END)
        fixture.clients[client].end_text = frame->end->text;
    return true;
}

static bool accept_any_role(const connection_t *connection, const char *role) {
    (void)connection;
    (void)role;
    return true;
}

static void on_barrier_complete(void *context) {
    (void)context;
    fixture.barrier_count++;
}

static void on_fatal_error(void *context, const char *reason) {
    (void)context;
    fixture.fatal_reason = reason;
    session_table_shutdown(fixture.sessions, (session_shutdown_t){.outcome = "aborted"});
}

static void on_intervention(void *context, Shoal__Intervention *intervention) {
    (void)context;
    fixture.failsafe_count += intervention->kind == INTERVENTION(FAILSAFE);
}

static bool accept_any_command(void *context, command_t *command, bool is_async,
                               error_info_t *error) {
    (void)context;
    (void)command;
    (void)is_async;
    (void)error;
    return true;
}

static void ignore_real_time(void *context) {
    (void)context;
}

static void count_replay(void *context) {
    (void)context;
    fixture.replay_count++;
}

static void open_sessions(bool can_replay) {
    static char *ids[] = {"a", "b"};
    static const participant_origin_t origins[] = {ORIGIN_EXTERNAL, ORIGIN_EXTERNAL, ORIGIN_LOCAL};
    static const listener_transport_t transport = {record_frame, accept_any_role};
    cr_redirect_stderr();
    fixture.arena = arena_new();
    briefing_t *briefings = ARENA_NEW(fixture.arena, briefing_t, VEHICLE_COUNT + 1);
    for (uint32_t seat = 0; seat <= VEHICLE_COUNT; seat++)
        briefings[seat] = (briefing_t){.seat = seat, .n_ids = VEHICLE_COUNT, .ids = ids};
    fixture.listener =
        (listener_t){.origin = ORIGIN_EXTERNAL, .run_id = RUN_ID, .transport = &transport};
    session_options_t options = {.briefings = briefings,
                                 .origins = origins,
                                 .can_replay = can_replay,
                                 .join_timeout_s = JOIN_TIMEOUT_MS / 1000.0,
                                 .response_timeout_s = RESPONSE_TIMEOUT_MS / 1000.0};
    session_callbacks_t callbacks = {.on_barrier_complete = on_barrier_complete,
                                     .on_fatal_error = on_fatal_error,
                                     .on_intervention = on_intervention,
                                     .validate_command = accept_any_command,
                                     .enable_real_time = ignore_real_time,
                                     .request_replay = count_replay};
    fixture.sessions = session_table_new(fixture.arena, options, callbacks);
    fixture.watchdog = watchdog_start(fixture.sessions, fixture.monotonic_ms);
}

static void destroy_fixture(void) {
    arena_destroy(&fixture.arena);
}

TestSuite(sessions, .fini = destroy_fixture);

static bool send_message(uint8_t client, Shoal__ToWorld message) {
    connection_t connection = {&fixture.listener, {1, {client}}};
    message.run_id = RUN_ID;
    return session_table_handle_message(fixture.sessions, &connection, &message,
                                        &(message_buffer_t){0}, &fixture.error);
}

static bool send_hello(uint8_t client, Shoal__Hello hello) {
    hello.protocol_version = PROTOCOL_VERSION;
    return send_message(
        client, (Shoal__ToWorld){.body_case = SHOAL__TO_WORLD__BODY_HELLO, .hello = &hello});
}

static bool send_command(uint8_t client, uint32_t seat, uint64_t tick) {
    command_t *command =
        arena_copy(fixture.arena, &(command_t){.seat = seat, .tick = tick}, sizeof *command);
    return send_message(
        client, (Shoal__ToWorld){.body_case = SHOAL__TO_WORLD__BODY_COMMAND, .command = command});
}

static void send_leave(uint8_t client) {
    cr_assert(send_message(client, (Shoal__ToWorld){.body_case = SHOAL__TO_WORLD__BODY_LEAVE,
                                                    .leave = &(Shoal__Notice){.text = "done"}}));
}

// Opens a recorded run in which clients 0 and 1 have joined as `a` and `b`.
static void start_run(bool a_uses_wall_clock) {
    open_sessions(true);
    cr_assert(send_hello(0, (Shoal__Hello){.vehicle_id = "a", .wall_clock = a_uses_wall_clock}));
    cr_assert(send_hello(1, (Shoal__Hello){.vehicle_id = "b"}));
    fixture.barrier_count = 0;
}

static void send_observation(uint32_t seat, int64_t tick) {
    cr_assert(session_begin_tick(fixture.sessions->items[seat], tick));
    session_table_send_observation(fixture.sessions, seat, &(observation_t){0});
}

// Advances the clock by `duration_ms` in one step, as the watchdog sees a stall.
static void jump_clock(int duration_ms) {
    fixture.monotonic_ms += (uint64_t)duration_ms;
    watchdog_check_timeouts(&fixture.watchdog, fixture.monotonic_ms);
}

static void run_watchdog(int duration_ms) {
    for (int elapsed_ms = 0; elapsed_ms < duration_ms; elapsed_ms += WATCHDOG_PERIOD_MS)
        jump_clock(WATCHDOG_PERIOD_MS);
}

#define assert_state(seat, name)                                                                   \
    cr_assert_eq(session_get_state(fixture.sessions->items[seat]), SESSION_##name)

Test(sessions, run_starts_when_every_remote_participant_has_joined) {
    open_sessions(true);
    assert_state(0, AWAITING_JOIN);
    assert_state(2, LOCAL);
    cr_assert(send_hello(0, (Shoal__Hello){.vehicle_id = ""}));
    assert_state(0, IDLE);
    send_leave(0);
    assert_state(0, AWAITING_JOIN);
    cr_assert(send_hello(1, (Shoal__Hello){.vehicle_id = "b"}));
    cr_assert_eq(fixture.barrier_count, 0);
    cr_assert(send_hello(2, (Shoal__Hello){.vehicle_id = ""}));
    cr_assert_eq(fixture.barrier_count, 1);
    cr_assert_eq(fixture.sessions->phase, SESSIONS_RUNNING);
    cr_assert_eq(fixture.replay_count, 0);
}

Test(sessions, join_timeout_aborts_the_run_after_a_notice) {
    open_sessions(true);
    cr_assert(send_hello(0, (Shoal__Hello){.vehicle_id = "a"}));
    run_watchdog(JOIN_TIMEOUT_MS);
    cr_assert_null(fixture.fatal_reason);
    run_watchdog(WATCHDOG_PERIOD_MS);
    cr_assert_str_eq(fixture.fatal_reason, "b did not join within 5 s");
    assert_state(0, CLOSING);
    assert_state(1, CLOSED);
    fflush(stderr);
    cr_assert_stderr_eq_str("waiting for b to join, for up to 5 s\n");
}

Test(sessions, barrier_completes_with_the_last_response) {
    start_run(false);
    send_observation(0, 0);
    send_observation(1, 0);
    cr_assert_not(send_command(0, 1, 0));
    cr_assert(send_command(1, 1, 0));
    cr_assert_not(send_command(1, 1, 0));
    cr_assert_eq(fixture.barrier_count, 0);
    cr_assert(send_command(0, 0, 0));
    cr_assert_eq(fixture.barrier_count, 1);
}

Test(sessions, response_timeout_affects_only_the_silent_participant) {
    start_run(false);
    send_observation(0, 0);
    send_observation(1, 0);
    cr_assert(send_command(0, 0, 0));
    run_watchdog(RESPONSE_TIMEOUT_MS);
    assert_state(1, AWAITING_RESPONSE);
    run_watchdog(WATCHDOG_PERIOD_MS);
    assert_state(0, IDLE);
    assert_state(1, FAILSAFE);
    cr_assert_str_eq(fixture.clients[1].end_text, "failsafe");
    cr_assert_eq(fixture.failsafe_count, 1);
    cr_assert_eq(fixture.barrier_count, 1);
    cr_assert_not(session_begin_tick(fixture.sessions->items[1], 1));
    cr_assert_not(send_hello(2, (Shoal__Hello){.vehicle_id = "b"}));
}

Test(sessions, each_barrier_has_its_own_deadline) {
    start_run(false);
    for (int tick = 0; tick < 3; tick++) {
        send_observation(0, tick);
        run_watchdog(RESPONSE_TIMEOUT_MS);
        cr_assert(send_command(0, 0, (uint64_t)tick));
    }
    cr_assert_eq(fixture.failsafe_count, 0);
}

// The responses are queued during the stall, and are read only after the watchdog has run.
Test(sessions, world_stall_does_not_cause_failsafe) {
    start_run(true);
    send_observation(0, 0);
    send_observation(1, 0);
    run_watchdog(RESPONSE_TIMEOUT_MS);
    jump_clock(100 * RESPONSE_TIMEOUT_MS);
    cr_assert(send_command(1, 1, 0));
    jump_clock(0);
    cr_assert(send_command(0, 0, 0));
    cr_assert_eq(fixture.failsafe_count, 0);
}

Test(sessions, timeout_continues_after_a_world_stall) {
    start_run(false);
    send_observation(0, 0);
    run_watchdog(1000);
    jump_clock(100 * RESPONSE_TIMEOUT_MS);
    run_watchdog(RESPONSE_TIMEOUT_MS - 1000);
    assert_state(0, AWAITING_RESPONSE);
    run_watchdog(WATCHDOG_PERIOD_MS);
    assert_state(0, FAILSAFE);
}

Test(sessions, heartbeats_are_sent_twice_a_second_without_observations) {
    start_run(false);
    for (int tick = 0; tick < 8; tick++) {
        send_observation(0, tick);
        cr_assert(send_command(0, 0, (uint64_t)tick));
        run_watchdog(WATCHDOG_PERIOD_MS);
    }
    cr_assert_eq(fixture.clients[0].heartbeat_count, 0);
    cr_assert_eq(fixture.clients[1].heartbeat_count, 4);
}

Test(sessions, reconnect_after_a_closed_connection_requests_a_replay) {
    start_run(false);
    send_observation(0, 0);
    cr_assert(send_command(0, 0, 0));
    fixture.clients[0].is_closed = true;
    run_watchdog(500);
    assert_state(0, DISCONNECTED);
    send_observation(0, 9);
    assert_state(0, AWAITING_RECONNECT);
    cr_assert(send_hello(2, (Shoal__Hello){.vehicle_id = ""}));
    assert_state(0, IDLE);
    cr_assert_eq(fixture.replay_count, 1);
    cr_assert_eq(fixture.barrier_count, 2);
    cr_assert(session_begin_tick(fixture.sessions->items[0], 0));
}

Test(sessions, only_the_ticket_reclaims_a_connected_session) {
    start_run(false);
    uint64_t ticket = fixture.clients[0].ticket;
    cr_assert_not(send_hello(2, (Shoal__Hello){.vehicle_id = "a", .ticket = ticket + 1}));
    cr_assert(send_hello(2, (Shoal__Hello){.vehicle_id = "a", .ticket = ticket}));
    send_observation(0, 0);
    cr_assert_not(send_command(0, 0, 0));
    cr_assert(send_command(2, 0, 0));
}

Test(sessions, leaving_an_unrecorded_run_aborts_it) {
    open_sessions(false);
    cr_assert(send_hello(0, (Shoal__Hello){.vehicle_id = "a"}));
    cr_assert(send_hello(1, (Shoal__Hello){.vehicle_id = "b"}));
    send_leave(1);
    cr_assert_str_eq(fixture.fatal_reason,
                     "b left (done), and without a recording it cannot be caught up");
}

Test(sessions, wall_clock_participant_never_holds_the_barrier) {
    start_run(true);
    send_observation(0, 4);
    assert_state(0, AWAITING_ASYNC_RESPONSE);
    cr_assert_eq(fixture.sessions->totals.awaited_count, 0);
    cr_assert(isinf(session_get_command(fixture.sessions->items[0])->wake_s));
    cr_assert_not(send_command(0, 0, 3));
    cr_assert(send_command(0, 0, 4));
    cr_assert_eq(session_table_pop_async_command(fixture.sessions)->tick, 4);
    cr_assert_null(session_table_pop_async_command(fixture.sessions));
    cr_assert_eq(fixture.barrier_count, 0);
}

Test(sessions, wall_clock_timeout_counts_from_the_first_outstanding_observation) {
    start_run(true);
    send_observation(0, 0);
    run_watchdog(RESPONSE_TIMEOUT_MS);
    send_observation(0, 1);
    send_leave(0);
    assert_state(0, AWAITING_ASYNC_RECONNECT);
    run_watchdog(WATCHDOG_PERIOD_MS);
    assert_state(0, FAILSAFE);
}

Test(sessions, wall_clock_successor_completes_the_barrier_without_a_replay) {
    start_run(false);
    send_observation(0, 6);
    send_leave(0);
    cr_assert(send_hello(2, (Shoal__Hello){.vehicle_id = "a", .wall_clock = true}));
    cr_assert_eq(fixture.barrier_count, 1);
    cr_assert_eq(fixture.replay_count, 0);
    cr_assert_eq(session_get_command(fixture.sessions->items[0])->tick, 6);
    cr_assert_eq(session_table_pop_async_command(fixture.sessions)->wake_s, 0);
}

Test(sessions, shutdown_completes_when_every_participant_has_left) {
    start_run(false);
    session_table_shutdown(fixture.sessions, (session_shutdown_t){.outcome = "success"});
    cr_assert_str_eq(fixture.clients[0].end_text, "success");
    send_leave(0);
    assert_state(0, CLOSED);
    cr_assert_eq(fixture.barrier_count, 0);
    send_leave(1);
    cr_assert_eq(fixture.barrier_count, 1);
}

Test(sessions, shutdown_waits_two_seconds_for_a_silent_participant) {
    start_run(false);
    send_observation(0, 0);
    run_watchdog(RESPONSE_TIMEOUT_MS);
    session_table_shutdown(fixture.sessions, (session_shutdown_t){.outcome = "aborted"});
    run_watchdog(2000);
    cr_assert_eq(fixture.barrier_count, 0);
    run_watchdog(WATCHDOG_PERIOD_MS);
    cr_assert_eq(fixture.barrier_count, 1);
    cr_assert_eq(fixture.failsafe_count, 0);
}

Test(sessions, invalid_transition_fails_an_assertion, .signal = SIGABRT) {
    start_run(false);
    session_enter_failsafe(fixture.sessions->items[0]);
}
