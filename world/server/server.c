#include "world/server/server.h"

#include "core/os/descriptors.h"
#include "core/os/process.h"
#include "core/os/stop_reason.h"
#include "core/prefetch.h"
#include "proto/transport/control_socket.h"
#include "world/server/control.h"
#include "world/server/watchdog.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// When no participant is awaited, the server yields to timers and signals at this interval.
#define TIME_SLICE_S 0.02
enum { TICKS_PER_CLOCK_CHECK = 16 };

// A large fleet's commands are evicted from the cache before the last arrives, so each is
// prefetched this many seats ahead.
enum { PREFETCH_DISTANCE = 4 };

enum { FLUSH_INTERVAL_MS = 500, PROGRESS_LOG_INTERVAL_MS = 10000 };

typedef struct {
    server_options_t options;
    error_info_t *error;
    uv_loop_t loop;
    uv_timer_t watchdog_timer, pacing_timer;
    uv_idle_t resume_idle;
    uv_signal_t signals[2];
    listener_t listeners[ORIGIN_COUNT];
    control_socket_t control_socket;
    session_table_t *sessions;
    watchdog_t watchdog;
    replay_log_t replay_log;
    run_control_t run_control;
    double start_wall_s; // monotonic time of the first tick
    int64_t flush_deadline_ms, progress_deadline_ms;
    bool is_replay_required; // the world must rewind before its next tick
    bool is_suspended;       // SIGTERM stopped the run, and a restarted world may resume it
    bool is_finished, has_succeeded;
} server_t;

static void clear_progress(void) {
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

static void finish_run(server_t *server, const char *abort_reason) {
    if (server->is_finished)
        return;
    server->is_finished = true;
    uv_timer_stop(&server->pacing_timer);
    uv_idle_stop(&server->resume_idle);
    clear_progress();
    replay_log_t *replay_log = &server->replay_log;
    const char *outcome = outcome_names[OUTCOME_ABORTED];
    if (replay_log_fast_forward(replay_log, server->error)) {
        run_result_t result = world_finish(replay_log->world, abort_reason);
        double wall_time_s =
            server->start_wall_s > 0 ? process_get_monotonic_time_s() - server->start_wall_s : 0;
        outcome = outcome_names[result.score.outcome];
        server->has_succeeded = server->options.on_run_end(server->options.context, replay_log,
                                                           &result, wall_time_s, server->error);
        if (server->has_succeeded && result.reason && !server->run_control.is_stopped)
            server->has_succeeded =
                error_set_failure(server->error, "the run ended early: %s", result.reason);
    }
    session_table_shutdown(
        server->sessions,
        (session_shutdown_t){.outcome = outcome,
                             .failure = server->has_succeeded ? NULL : server->error->message,
                             .is_suspended = server->is_suspended});
    if (!server->sessions->totals.awaited_count)
        uv_stop(&server->loop);
}

// The context of the step driver, for one call of run_ticks.
typedef struct {
    server_t *server;
    double start_wall_s;
    int tick_count;
    error_info_t *error;
    bool has_failed; // a local participant failed, and `error` is set
} time_slice_t;

// During a replay, an observation is sent only to the participants that have not yet received it.
static bool request_command(void *context, uint32_t seat, const observation_t *observation) {
    time_slice_t *slice = context;
    server_t *server = slice->server;
    const server_options_t *options = &server->options;
    session_t *session = server->sessions->items[seat];
    if (!session_begin_tick(session, (int64_t)observation->tick))
        return true;
    if (options->sessions.origins[seat] == ORIGIN_LOCAL) {
        const command_t *command = options->decide(options->context, server->replay_log.world, seat,
                                                   observation, slice->error);
        slice->has_failed = !command;
        if (command)
            session_set_local_command(session, command);
    } else if (!session_uses_wall_clock(session) || !replay_log_is_replaying(&server->replay_log)) {
        session_table_send_observation(server->sessions, seat, observation);
    }
    return !slice->has_failed;
}

static bool poll_barrier(void *context) {
    const time_slice_t *slice = context;
    return slice->server->sessions->totals.awaited_count == 0;
}

// The step loop requests the commands in seat order, regardless of arrival order.
static bool get_command(void *context, uint32_t seat, const command_t **command) {
    const server_t *server = ((time_slice_t *)context)->server;
    session_t *const *sessions = server->sessions->items;
    uint32_t later_seat = step_loop_get_pending_seat(&server->replay_log.loop, PREFETCH_DISTANCE);
    const command_t *later_command =
        later_seat != NO_SEAT ? session_get_command(sessions[later_seat]) : NULL;
    if (later_command)
        prefetch_range(later_command, sizeof(command_t));
    *command = session_get_command(sessions[seat]);
    return true;
}

static void apply_async_commands(server_t *server) {
    int64_t tick = world_get_state(server->replay_log.world)->tick;
    if (!server->sessions->totals.async_command_count || tick < 0 ||
        replay_log_is_replaying(&server->replay_log))
        return;
    while (server->sessions->totals.async_command_count) {
        command_t *command = session_table_pop_async_command(server->sessions);
        command->tick = (uint64_t)tick;
        if (!world_is_in_failsafe(server->replay_log.world, command->seat))
            replay_log_apply_async_command(&server->replay_log, command);
    }
}

static bool restart_replay(server_t *server, error_info_t *error) {
    if (!replay_log_fast_forward(&server->replay_log, error))
        return false;
    server->is_replay_required = false;
    run_control_reset_pacing(&server->run_control);
    return replay_log_rewind(&server->replay_log, error);
}

static void run_ticks(server_t *server);

static void on_pacing_timer(uv_timer_t *timer) {
    run_ticks(timer->data);
}

static void on_resume(uv_idle_t *idle) {
    uv_idle_stop(idle);
    run_ticks(idle->data);
}

// Returns whether the next tick must wait, for the operator or for the pacing timer that this
// starts.
static bool must_delay_tick(server_t *server) {
    run_control_t *run_control = &server->run_control;
    const world_state_t *state = world_get_state(server->replay_log.world);
    if ((!run_control->is_paused && run_control->speed == 0) || state->tick < 0 ||
        replay_log_is_replaying(&server->replay_log))
        return false;
    if (run_control->is_paused)
        return !run_control_consume_step(run_control);
    double delay_ms =
        1000 * run_control_compute_delay_s(run_control, state, process_get_monotonic_time_s());
    if (delay_ms < 1)
        return false;
    uv_update_time(&server->loop);
    uv_timer_start(&server->pacing_timer, on_pacing_timer, (uint64_t)delay_ms, 0);
    return true;
}

// Suspends the loop if the time slice has expired or the next tick must wait.
static bool before_advance(void *context) {
    time_slice_t *slice = context;
    server_t *server = slice->server;
    slice->tick_count++;
    if (slice->tick_count % TICKS_PER_CLOCK_CHECK == 0 &&
        process_get_monotonic_time_s() - slice->start_wall_s > TIME_SLICE_S) {
        uv_idle_start(&server->resume_idle, on_resume);
        return false;
    }
    if (must_delay_tick(server))
        return false;
    apply_async_commands(server);
    return true;
}

// Runs until it must wait for a participant, the operator or the clock.
static void run_ticks(server_t *server) {
    if (server->sessions->totals.awaited_count || server->is_finished)
        return;
    error_info_t error;
    time_slice_t slice = {
        .server = server, .start_wall_s = process_get_monotonic_time_s(), .error = &error};
    const step_driver_t driver = {.context = &slice,
                                  .before_advance = before_advance,
                                  .on_observation = request_command,
                                  .poll_barrier = poll_barrier,
                                  .get_command = get_command};
    if (server->start_wall_s == 0)
        server->start_wall_s = slice.start_wall_s;
    bool ok = !server->is_replay_required || restart_replay(server, &error);
    if (ok)
        ok = replay_log_run(&server->replay_log, &driver, NO_TICK_LIMIT, &error);
    if (!ok || slice.has_failed)
        finish_run(server, error.message);
    else if (server->replay_log.loop.is_finished)
        finish_run(server, NULL);
}

static void on_barrier_complete(void *context) {
    server_t *server = context;
    if (server->is_finished)
        uv_stop(&server->loop);
    else
        run_ticks(server);
}

static void on_fatal_error(void *context, const char *reason) {
    finish_run(context, reason);
}

// A participant that times out during a replay enters failsafe at the last recorded tick.
static void on_intervention(void *context, Shoal__Intervention *intervention) {
    server_t *server = context;
    error_info_t error;
    bool ok = true;
    if (intervention->kind == INTERVENTION(FAILSAFE) &&
        replay_log_is_replaying(&server->replay_log)) {
        ok = replay_log_fast_forward(&server->replay_log, &error);
        server->is_replay_required = true;
    }
    if (!ok || !replay_log_apply_intervention(&server->replay_log, intervention, &error))
        finish_run(server, error.message);
    else if (server->is_replay_required)
        uv_idle_start(&server->resume_idle, on_resume);
}

static bool on_replayed(void *context, const Shoal__Intervention *intervention,
                        error_info_t *error) {
    const server_t *server = context;
    const char *name = session_table_get_name(server->sessions, intervention->subject);
    if (intervention->kind == INTERVENTION(JOIN_OUTSIDER) &&
        session_get_state(server->sessions->items[intervention->subject]) != SESSION_FAILSAFE &&
        server->options.sessions.origins[intervention->subject] != ORIGIN_EXTERNAL)
        return error_set_bad_input(
            error, "%s was controlled by an external agent; resume with --external %s", name, name);
    return true;
}

static void enable_real_time(void *context) {
    server_t *server = context;
    if (server->run_control.speed > 0)
        return;
    server->run_control.speed = 1;
    run_control_reset_pacing(&server->run_control);
    fputs("a participant is on the wall clock, so the run goes at real time\n", stderr);
}

static void request_replay(void *context) {
    server_t *server = context;
    server->is_replay_required = true;
}

static bool validate_command(void *context, command_t *command, bool is_async,
                             error_info_t *error) {
    const server_t *server = context;
    if (is_async)
        command->tick = (uint64_t)world_get_state(server->replay_log.world)->tick;
    return world_validate_command(server->replay_log.world, command,
                                  &server->options.sessions.briefings[command->seat], error);
}

static void on_sample(void *context, const Shoal__Sample *sample) {
    const server_t *server = context;
    session_table_send_sample(server->sessions, sample);
}

static bool on_message(void *context, const connection_t *connection, const Shoal__ToWorld *message,
                       message_buffer_t *buffer, error_info_t *error) {
    server_t *server = context;
    if (message->body_case != SHOAL__TO_WORLD__BODY_CONTROL)
        return session_table_handle_message(server->sessions, connection, message, buffer, error);
    const server_options_t *options = &server->options;
    run_control_t previous = server->run_control;
    control_context_t control = {&server->replay_log, server->sessions, &server->run_control,
                                 options->public_endpoint ? options->public_endpoint
                                                          : options->private_endpoint};
    if (!control_handle_request(&control, connection, message->control, error))
        return false;
    if (server->run_control.speed != previous.speed ||
        server->run_control.is_paused != previous.is_paused)
        run_control_reset_pacing(&server->run_control);
    if (server->run_control.is_stopped)
        finish_run(server, "stopped by the operator");
    if (!server->is_finished)
        uv_idle_start(&server->resume_idle, on_resume);
    return true;
}

static void on_signal(uv_signal_t *signal, int signal_number) {
    server_t *server = signal->data;
    error_info_t reason;
    if (signal_number == SIGINT) {
        finish_run(server, "interrupted");
    } else if (server->options.parent_pid && stop_reason_read(&reason)) {
        finish_run(server, reason.message);
    } else {
        server->is_suspended = server->options.sessions.can_replay;
        finish_run(server, "told to stop");
    }
}

// A terminal's progress line is updated on every call, and a log gets a line when `is_log_due`.
static void print_progress(const server_t *server, bool is_log_due) {
    const world_t *world = server->replay_log.world;
    bool is_terminal = isatty(STDERR_FILENO);
    if (server->start_wall_s == 0 || (!is_terminal && !is_log_due))
        return;
    const char *stage_name = world_get_stage_name(world);
    clear_progress();
    fprintf(stderr, "%.0f s%s%s%s%s", world_get_state(world)->time_s, stage_name ? ": " : "",
            stage_name ? stage_name : "", server->run_control.is_paused ? " (paused)" : "",
            is_terminal ? " " : "\n");
}

static void on_watchdog_timer(uv_timer_t *timer) {
    server_t *server = timer->data;
    recorder_t *recorder = server->replay_log.recorder;
    error_info_t error;
    int64_t now_ms = (int64_t)uv_now(&server->loop);
    bool is_flush_due =
        deadline_poll_periodic(&server->flush_deadline_ms, now_ms,
                               FLUSH_INTERVAL_MS - WATCHDOG_PERIOD_MS, FLUSH_INTERVAL_MS);
    bool is_log_due = deadline_poll_periodic(&server->progress_deadline_ms, now_ms,
                                             PROGRESS_LOG_INTERVAL_MS - WATCHDOG_PERIOD_MS,
                                             PROGRESS_LOG_INTERVAL_MS);

    // The console tails the recording, so a paused or paced run is flushed on every call.
    bool is_interactive = server->run_control.is_paused || server->run_control.speed > 0;
    if ((is_flush_due || is_interactive) && recorder && !server->is_finished &&
        !recorder_flush(recorder, &error))
        finish_run(server, error.message);
    if (!server->is_finished)
        print_progress(server, is_log_due);
    watchdog_check_timeouts(&server->watchdog, (uint64_t)now_ms);
}

// Each remote participant costs a descriptor, and libzmq aborts if it cannot accept one.
static bool require_descriptors(const server_t *server, arena_t *arena, error_info_t *error) {
    size_t remote_count = server->sessions->totals.awaited_count;
    return descriptors_require(
        remote_count + (size_t)2 * DESCRIPTORS_PER_SOCKET,
        arena_printf(arena, "a world with %zu remote participants", remote_count), error);
}

// An output directory that cannot hold a socket disables only `shoal ctl --run`.
static bool start_listening(server_t *server, arena_t *arena, error_info_t *error) {
    const server_options_t *options = &server->options;
    if (!require_descriptors(server, arena, error))
        return false;
    uint64_t run_id;
    uv_random(NULL, NULL, &run_id, sizeof run_id, 0, NULL);
    for (int i = 0; i < ORIGIN_COUNT; i++)
        server->listeners[i] = (listener_t){.arena = arena,
                                            .origin = (participant_origin_t)i,
                                            .run_id = run_id | 1,
                                            .handler = on_message,
                                            .context = server};
    if ((options->private_endpoint &&
         !listener_open(&server->listeners[ORIGIN_LAUNCHED], &server->loop,
                        options->private_endpoint, NULL, error)) ||
        (options->public_endpoint &&
         !listener_open(&server->listeners[ORIGIN_EXTERNAL], &server->loop,
                        options->public_endpoint, options->key_path, error)))
        return false;
    const char *directory = options->on_run_start(options->context, &server->replay_log, error);
    if (!directory)
        return false;
    server->control_socket = control_socket_open(directory);
    mode_t previous_umask = umask(0077);
    if (!listener_open(&server->listeners[ORIGIN_LOCAL], &server->loop,
                       server->control_socket.endpoint, NULL, error))
        fprintf(stderr,
                "shoal: %s cannot hold a socket, so `shoal ctl --run` will not reach this run\n",
                directory);
    umask(previous_umask);
    return true;
}

bool server_run(arena_t *arena, server_options_t options, error_info_t *error) {
    server_t server = {.options = options,
                       .error = error,
                       .run_control = {.speed = options.speed, .is_paused = options.start_paused},
                       .control_socket.directory_fd = -1};
    session_callbacks_t callbacks = {.context = &server,
                                     .on_barrier_complete = on_barrier_complete,
                                     .on_fatal_error = on_fatal_error,
                                     .on_intervention = on_intervention,
                                     .validate_command = validate_command,
                                     .enable_real_time = enable_real_time,
                                     .request_replay = request_replay};
    server.sessions = session_table_new(arena, options.sessions, callbacks);
    server.replay_log =
        (replay_log_t){.config = options.config,
                       .seed = options.seed,
                       .briefings = options.sessions.briefings,
                       .sample_sink = {&server, options.public_endpoint ? on_sample : NULL},
                       .context = &server,
                       .on_replayed = on_replayed};
    server.watchdog_timer.data = server.pacing_timer.data = server.resume_idle.data = &server;
    uv_loop_init(&server.loop);
    uv_timer_init(&server.loop, &server.watchdog_timer);
    uv_timer_init(&server.loop, &server.pacing_timer);
    uv_idle_init(&server.loop, &server.resume_idle);
    process_catch_stop_signals(&server.loop, server.signals, on_signal, &server,
                               options.parent_pid);

    if (replay_log_rewind(&server.replay_log, error) && start_listening(&server, arena, error)) {
        server.watchdog = watchdog_start(server.sessions, uv_now(&server.loop));
        uv_timer_start(&server.watchdog_timer, on_watchdog_timer, WATCHDOG_PERIOD_MS,
                       WATCHDOG_PERIOD_MS);
        uv_idle_start(&server.resume_idle, on_resume);
        uv_run(&server.loop, UV_RUN_DEFAULT);
    }
    bool has_control_socket = server.listeners[ORIGIN_LOCAL].socket != NULL;
    for (int i = 0; i < ORIGIN_COUNT; i++)
        message_socket_close(&server.listeners[i].socket);
    message_socket_shutdown_loop(&server.loop);
    control_socket_close(&server.control_socket, has_control_socket);
    recorder_close(&server.replay_log.recorder);
    replay_log_close(&server.replay_log);
    return server.has_succeeded;
}
