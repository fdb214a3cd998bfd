#include "proto/transport/participant.h"

#include "core/os/process.h"
#include "core/os/process_pool.h"
#include "core/os/stop_reason.h"
#include "proto/briefing.h"
#include "proto/transport/deadline.h"
#include "proto/transport/message_socket.h"
#include "proto/transport/world_lock.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The world sends something twice a second, so a longer silence may mean a new connection or a new
// world. Either has no session for this participant until it repeats its hello.
enum { WATCHDOG_PERIOD_MS = 250, HELLO_INTERVAL_MS = 2000 };

typedef struct {
    const participant_t *participant;
    const char *endpoint, *key_path, *vehicle_id;
    double timeout_s, process_count, parent_pid;
    arena_t *arena;
    uv_loop_t loop;
    uv_timer_t watchdog;
    uv_signal_t signals[2];
    message_socket_t *socket;
    arena_t *message_arena; // holds the last message
    message_buffer_t receive_buffer;
    arena_t *session_arena; // holds the briefing and the state
    const briefing_t *briefing;
    uint64_t run_id;
    void *state; // NULL until a briefing arrives
    active_clock_t clock;
    int64_t hello_deadline_ms, silence_deadline_ms; // cleared by each frame except a refusal
    bool uses_wall_clock, is_done, is_signalled;
    error_info_t error, pending_refusal, world_error;
} participant_client_t;

static void send_to_world(participant_client_t *client, Shoal__ToWorld__BodyCase body_case,
                          const void *body) {
    Shoal__ToWorld frame = SHOAL__TO_WORLD__INIT;
    frame.run_id = client->run_id;
    frame.body_case = body_case;
    frame.hello = (void *)body; // every member of the oneof is one pointer
    message_socket_send(client->socket, NULL, &frame);
}

static void destroy_state(participant_client_t *client, const char *outcome) {
    if (client->state && client->participant->destroy)
        client->participant->destroy(client->state, outcome);
    client->state = NULL;
}

static void leave_run(participant_client_t *client, const char *reason) {
    destroy_state(client, "aborted");
    Shoal__Notice notice = SHOAL__NOTICE__INIT;
    notice.text = (char *)reason;
    if (!client->is_done && client->run_id)
        send_to_world(client, SHOAL__TO_WORLD__BODY_LEAVE, &notice);
    client->is_done = true;
    uv_stop(&client->loop);
}

static void leave_with_error(participant_client_t *client) {
    leave_run(client, client->error.message);
}

static void send_hello(participant_client_t *client) {
    const briefing_t *briefing = client->briefing;
    Shoal__Hello hello = SHOAL__HELLO__INIT;
    hello.protocol_version = PROTOCOL_VERSION;
    hello.role = client->participant->role;
    hello.vehicle_id = briefing && briefing->seat < briefing->n_ids ? briefing->ids[briefing->seat]
                                                                    : (char *)client->vehicle_id;
    hello.pid = (uint32_t)getpid();
    hello.built_in = !client->participant->is_external && !client->uses_wall_clock;
    hello.level = client->participant->level;
    hello.wall_clock = client->uses_wall_clock;
    hello.ticket = briefing ? briefing->ticket : 0;
    send_to_world(client, SHOAL__TO_WORLD__BODY_HELLO, &hello);
}

// Every briefing resets the state, since the world then replays the run from tick 0.
static void handle_briefing(participant_client_t *client, const Shoal__FromWorld *message) {
    destroy_state(client, "aborted");
    client->pending_refusal.exit_status = client->world_error.exit_status = 0;
    arena_destroy(&client->session_arena);
    client->session_arena = client->message_arena; // avoids copying a large briefing
    client->message_arena = arena_new();
    client->receive_buffer = (message_buffer_t){0};
    client->briefing = message->briefing;
    client->run_id = message->run_id;
    client->state =
        client->participant->create(client->session_arena, client->briefing, &client->error);
    if (!client->state)
        leave_with_error(client);
}

static void handle_observation(participant_client_t *client, const observation_t *observation) {
    const command_t *command = client->participant->decide(client->state, observation);
    if (command)
        send_to_world(client, SHOAL__TO_WORLD__BODY_COMMAND, command);
    else
        leave_with_error(client);
}

// After a briefing, a refusal may concern a frame that was queued for a previous connection, in
// which case a hello produces a new briefing. If a heartbeat arrives instead, the session is intact
// and the refusal is fatal.
static void handle_refusal(participant_client_t *client, const char *reason) {
    bool is_first_refusal = !client->pending_refusal.exit_status;
    error_set_failure(client->state ? &client->pending_refusal : &client->error,
                      "the world at %s refused this %s: %s", client->endpoint,
                      client->participant->name, reason);
    if (!client->state)
        leave_with_error(client);
    else if (is_first_refusal)
        send_hello(client);
}

static void on_frame(void *context, const peer_t *peer, bytes_t frame) {
    (void)peer;
    participant_client_t *client = context;
    const Shoal__FromWorld *message = message_buffer_unpack(
        &client->receive_buffer, client->message_arena, &shoal__from_world__descriptor, frame);
    if (client->is_done || !message)
        return;
    if (message->body_case != SHOAL__FROM_WORLD__BODY_REFUSAL)
        client->hello_deadline_ms = client->silence_deadline_ms = DEADLINE_UNSET;
    switch (message->body_case) {
    case SHOAL__FROM_WORLD__BODY_BRIEFING:
        handle_briefing(client, message);
        break;
    case SHOAL__FROM_WORLD__BODY_OBSERVATION:
        if (client->state && message->run_id == client->run_id)
            handle_observation(client, message->observation);
        break;
    case SHOAL__FROM_WORLD__BODY_REFUSAL:
        handle_refusal(client, message->refusal->text);
        break;
    case SHOAL__FROM_WORLD__BODY_HEARTBEAT:
        if (*message->heartbeat->text)
            error_set_failure(&client->world_error, "the world at %s failed: %s", client->endpoint,
                              message->heartbeat->text);
        else if (client->pending_refusal.exit_status && message->run_id == client->run_id) {
            client->error = client->pending_refusal;
            leave_with_error(client);
        }
        break;
    case SHOAL__FROM_WORLD__BODY_END:
        destroy_state(client, message->end->text);
        client->error = client->world_error;
        leave_run(client, "");
        break;
    default:
        break;
    }
}

// The clock excludes stalls, so a client that was suspended does not report the world as silent.
static void on_watchdog_timer(uv_timer_t *timer) {
    participant_client_t *client = timer->data;
    int64_t now_ms = active_clock_update(&client->clock, uv_now(&client->loop));
    if (deadline_poll_periodic(&client->hello_deadline_ms, now_ms,
                               HELLO_INTERVAL_MS - WATCHDOG_PERIOD_MS, HELLO_INTERVAL_MS)) {
        if (world_lock_is_released()) {
            leave_run(client, "");
            return;
        }
        send_hello(client);
    }
    if (!deadline_poll(&client->silence_deadline_ms, now_ms, 1000 * client->timeout_s))
        return;
    if (client->state)
        error_set_failure(&client->error, "the world at %s has been silent for %g s",
                          client->endpoint, client->timeout_s);
    else
        error_set_failure(&client->error,
                          "no answer from a world at %s in %g s; check the address and the key",
                          client->endpoint, client->timeout_s);
    leave_with_error(client);
}

static void on_signal(uv_signal_t *signal, int signal_number) {
    participant_client_t *client = signal->data;
    client->is_signalled = true;
    error_set_failure(&client->error, "%s stopped: %s", client->participant->name,
                      strsignal(signal_number));
    leave_with_error(client);
}

// Lets the launcher distinguish a failed user controller, which ends the run, from a signal, after
// which it restarts the agent.
static void report_to_launcher(const participant_client_t *client) {
    if (!client->briefing || !guest_has_controller(client->briefing->guest))
        return;
    if (client->is_signalled) {
        signal(SIGTERM, SIG_DFL);
        raise(SIGTERM);
    } else if (client->error.exit_status) {
        stop_reason_write(client->error.message);
    }
}

static int run_client(participant_client_t *client) {
    if (world_lock_is_released())
        return EXIT_SUCCESS;
    client->message_arena = arena_new();
    uv_loop_init(&client->loop);
    process_catch_stop_signals(&client->loop, client->signals, on_signal, client,
                               (pid_t)client->parent_pid);
    message_socket_options_t options = {client->endpoint, client->key_path, on_frame, client, 0};
    client->socket = message_socket_connect(client->arena, &client->loop, options, &client->error);
    if (client->socket) {
        send_hello(client);
        client->clock = active_clock_start(WATCHDOG_PERIOD_MS, uv_now(&client->loop));
        client->watchdog.data = client;
        uv_timer_init(&client->loop, &client->watchdog);
        uv_timer_start(&client->watchdog, on_watchdog_timer, WATCHDOG_PERIOD_MS,
                       WATCHDOG_PERIOD_MS);
        uv_run(&client->loop, UV_RUN_DEFAULT);
    }
    message_socket_close(&client->socket);
    message_socket_shutdown_loop(&client->loop);
    if (client->parent_pid > 0)
        report_to_launcher(client);
    arena_destroy(&client->message_arena);
    arena_destroy(&client->session_arena);
    return client->error.exit_status ? error_report(&client->error) : EXIT_SUCCESS;
}

static int run_client_pool(participant_client_t *client) {
    pid_t own_pid = getpid();
    int exit_status;
    if (!process_pool_fork((process_pool_options_t){(size_t)client->process_count, "an agent",
                                                    (pid_t)client->parent_pid},
                           &exit_status))
        return exit_status;
    client->parent_pid = own_pid;
    return run_client(client);
}

static const option_t *concatenate_options(arena_t *arena, const option_t *const *tables) {
    LIST_OF(option_t) options = {0};
    for (; *tables; tables++)
        for (const option_t *option = *tables; option->name; option++)
            *LIST_PUSH(arena, options) = *option;
    *LIST_PUSH(arena, options) = (option_t){0};
    return options.items;
}

int participant_main(const participant_t *definition, int argc, char **argv) {
    participant_t copy = *definition, *participant = &copy;
    participant_client_t client = {.participant = participant,
                                   .endpoint = getenv(ENDPOINT_ENV_VAR),
                                   .vehicle_id = "",
                                   .timeout_s = 90, // exceeds the world's default --grace-s
                                   .process_count = 1,
                                   .arena = arena_new()};
    const option_t common_options[] = {
        {"connect", "ENDPOINT", "the world's endpoint: tcp://HOST:PORT or ipc://PATH",
         .string = &client.endpoint},
        {"key", "FILE", "this role's key, from `shoal keys`", .string = &client.key_path},
        {"timeout-s", "S", "exit if the world is silent for this long (90)",
         .number = &client.timeout_s, .min = 1, .max = MAX_DURATION_S},
        PARENT_OPTION(client.parent_pid),
        {0}};
    const option_t agent_options[] = {
        {"id", "ID", "the vehicle to control (the first unassigned one)",
         .string = &client.vehicle_id},
        {"count", "N", "start this many agents, each a process (1)",
         .number = &client.process_count, .min = 1, .max = 10000, .is_integer = true},
        {"wall-clock", NULL, "do not make the world wait for this agent",
         .flag = &client.uses_wall_clock},
        {0}};
    bool is_agent = participant->role == SHOAL__ROLE__ROLE_AGENT;
    const option_t *options = concatenate_options(
        client.arena,
        (const option_t *[]){common_options, is_agent ? agent_options : NULL, copy.options, NULL});
    usage_t usage = {.command = participant->name,
                     .description = participant->description,
                     .options = options,
                     .example = arena_printf(
                         client.arena, "shoal %s --connect tcp://lab-1:5550 --key keys/%s/%s.key",
                         participant->name, participant->name, participant->name)};
    options_parse(client.arena, &usage, argc, argv);

    if (!client.endpoint)
        error_set_bad_input(&client.error, "--connect ENDPOINT is missing");
    else if (client.process_count > 1 && *client.vehicle_id)
        error_set_bad_input(&client.error, "--id names one vehicle, so it cannot go with --count");
    else if (participant->prepare)
        participant->prepare(participant, client.timeout_s, &client.error);
    int exit_status;
    if (client.error.exit_status)
        exit_status = error_report(&client.error);
    else if (client.process_count > 1)
        exit_status = run_client_pool(&client);
    else
        exit_status = run_client(&client);
    arena_destroy(&client.arena);
    return exit_status;
}
