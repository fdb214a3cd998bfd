// The sessions of one run, and the barrier over them. It turns participants' messages into session
// transitions, and sends the messages that go with them.
#pragma once

#include "world/server/session.h"

typedef struct {
    const briefing_t *briefings;         // by seat
    const participant_origin_t *origins; // by seat
    const bool *is_reserved;             // by seat: --external names it; may be NULL
    const bool *is_in_failsafe;          // by seat, in the recording that is resumed; may be NULL
    bool requires_trainer;               // a trainer must join before tick 0
    bool can_replay; // there is a recording to replay to a participant that rejoins
    double join_timeout_s, response_timeout_s;
} session_options_t;

// The server's handlers. on_barrier_complete may run further ticks, and any handler except
// validate_command may shut the table down.
typedef struct {
    void *context;
    // No session is awaited any longer, or the wait for participants to leave has timed out.
    void (*on_barrier_complete)(void *context);
    void (*on_fatal_error)(void *context, const char *reason);
    // Applies and records a join or a failsafe.
    void (*on_intervention)(void *context, Shoal__Intervention *intervention);
    // With `is_async`, it first stamps `command` with the current tick.
    bool (*validate_command)(void *context, command_t *command, bool is_async, error_info_t *error);
    // A wall-clock participant has joined.
    void (*enable_real_time)(void *context);
    // A lockstep participant has rejoined, and needs the run replayed from tick 0.
    void (*request_replay)(void *context);
} session_callbacks_t;

typedef enum { SESSIONS_JOINING, SESSIONS_RUNNING, SESSIONS_SHUTTING_DOWN } session_phase_t;

// What the participants are told when the world stops. Those of a launcher get only `outcome`,
// since the launcher stops them and reports the error.
typedef struct {
    const char *outcome;
    const char *failure; // the world's error, or NULL
    bool is_suspended;   // they are told nothing, and wait for a resumed world as after a crash
} session_shutdown_t;

// Other files only read these fields.
typedef struct {
    arena_t *arena;
    session_options_t options;
    session_callbacks_t callbacks;
    session_t **items; // the vehicles, the coordinator, and last a trainer, which only receives
    size_t count;
    session_totals_t totals;
    session_phase_t phase;
    session_shutdown_t shutdown; // valid in SESSIONS_SHUTTING_DOWN
    uint64_t barrier_generation; // incremented whenever one wait ends and the next can begin
} session_table_t;

// Every seat that is not local starts out awaited, until its participant joins.
session_table_t *session_table_new(arena_t *arena, session_options_t options,
                                   session_callbacks_t callbacks);

// Returns a vehicle's id, "coordinator" or "trainer".
const char *session_table_get_name(const session_table_t *sessions, size_t seat);

// Returns whether any session is bound to `connection`.
bool session_table_has_connection(const session_table_t *sessions, const connection_t *connection);

// Handles a hello, a command or a leave, with the contract of listener_handler_t.
bool session_table_handle_message(session_table_t *sessions, const connection_t *connection,
                                  const Shoal__ToWorld *message, message_buffer_t *buffer,
                                  error_info_t *error);

// Sends `observation`. The session then holds the barrier, unless it uses the wall clock.
void session_table_send_observation(session_table_t *sessions, uint32_t seat,
                                    const observation_t *observation);

// Removes and returns the unapplied wall-clock command with the lowest seat, or NULL if none
// remains.
command_t *session_table_pop_async_command(session_table_t *sessions);

// Sends `sample` to the trainer, if one has joined and its queue is not full. It never blocks.
void session_table_send_sample(session_table_t *sessions, const Shoal__Sample *sample);

// Sends a heartbeat to `seat` if it is connected, and releases it if its connection has closed.
void session_table_check_connection(session_table_t *sessions, size_t seat);

// Puts the wall-clock participant of `seat` into failsafe.
void session_table_time_out_async(session_table_t *sessions, size_t seat);

// Puts every awaited participant into failsafe, which completes the barrier.
void session_table_time_out_barrier(session_table_t *sessions);

// Ends every session. Each participant that is sent END holds the barrier until it leaves.
void session_table_shutdown(session_table_t *sessions, session_shutdown_t shutdown);
