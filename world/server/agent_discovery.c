#include "world/server/agent_discovery.h"

#include "core/os/descriptors.h"
#include "core/os/process.h"
#include "proto/transport/deadline.h"
#include "world/server/listener.h"

#include <stdio.h>
#include <string.h>

enum { POLL_PERIOD_MS = 500, QUIET_PERIOD_MS = 5000 };

typedef struct {
    connection_t connection;
    bool is_counted;
} discovered_client_t;

typedef struct {
    arena_t *arena;
    agent_discovery_options_t options;
    LIST_OF(discovered_client_t) clients;
    size_t agent_count;
    active_clock_t clock;
    int64_t join_deadline_ms;
    int64_t quiet_deadline_ms; // cleared by each new agent, and by the trainer
    bool has_trainer, was_quiet, is_ready, is_suspended;
    error_info_t *error;
} agent_discovery_t;

static bool is_counted_agent(const Shoal__Hello *hello, string_list_t reserved_ids) {
    if (hello->role != SHOAL__ROLE__ROLE_AGENT)
        return false;
    for (size_t i = 0; i < reserved_ids.count; i++)
        if (*hello->vehicle_id ? strcmp(hello->vehicle_id, reserved_ids.items[i]) == 0
                               : !hello->built_in)
            return false;
    return true;
}

static bool on_message(void *context, const connection_t *connection, const Shoal__ToWorld *message,
                       message_buffer_t *buffer, error_info_t *error) {
    (void)buffer;
    agent_discovery_t *discovery = context;
    if (message->body_case != SHOAL__TO_WORLD__BODY_HELLO)
        return error_set_bad_input(error, "the world is still counting its agents");
    if (!connection_validate_hello(connection, message->hello, error))
        return false;
    for (size_t i = 0; i < discovery->clients.count; i++)
        if (connection_equals(&discovery->clients.items[i].connection, connection))
            return true;
    bool is_counted = is_counted_agent(message->hello, discovery->options.reserved_ids);
    *LIST_PUSH(discovery->arena, discovery->clients) =
        (discovered_client_t){*connection, is_counted};
    bool is_trainer = message->hello->role == SHOAL__ROLE__ROLE_TRAINER;
    discovery->has_trainer |= is_trainer;
    if (is_counted || is_trainer)
        discovery->quiet_deadline_ms = DEADLINE_UNSET;
    return true;
}

// Removes the clients whose connections have closed, and counts the agents among the rest.
static void probe_clients(agent_discovery_t *discovery) {
    discovery->agent_count = 0;
    for (size_t i = discovery->clients.count; i-- > 0;) {
        if (connection_probe(&discovery->clients.items[i].connection)) {
            discovery->agent_count += discovery->clients.items[i].is_counted;
            continue;
        }
        discovery->clients.count--;
        discovery->clients.items[i] = discovery->clients.items[discovery->clients.count];
    }
}

static void on_poll_timer(uv_timer_t *timer) {
    agent_discovery_t *discovery = timer->data;
    const agent_discovery_options_t *options = &discovery->options;
    int64_t now_ms = active_clock_update(&discovery->clock, uv_now(timer->loop));
    bool is_quiet =
        deadline_poll(&discovery->quiet_deadline_ms, now_ms, QUIET_PERIOD_MS - POLL_PERIOD_MS);
    bool has_timed_out =
        deadline_poll(&discovery->join_deadline_ms, now_ms, 1000 * options->timeout_s);
    if (options->requires_trainer && !discovery->has_trainer && !has_timed_out)
        is_quiet = false;
    has_timed_out |= is_quiet && discovery->has_trainer && options->is_trainer_last;
    probe_clients(discovery);
    bool has_min_agents = discovery->agent_count >= options->min_agent_count;
    discovery->is_ready = is_quiet && has_min_agents;
    error_set_bad_input(discovery->error, "%zu agent%s joined, and the run needs at least %zu",
                        discovery->agent_count, discovery->agent_count == 1 ? " has" : "s have",
                        options->min_agent_count);
    if (is_quiet && !discovery->was_quiet && !has_min_agents && !has_timed_out)
        fprintf(stderr, "%s; waiting up to %g s for more\n", discovery->error->message,
                options->timeout_s);
    discovery->was_quiet = is_quiet;
    if (discovery->is_ready || (has_timed_out && !has_min_agents))
        uv_stop(timer->loop);
}

static void on_signal(uv_signal_t *signal, int signal_number) {
    agent_discovery_t *discovery = signal->data;
    discovery->is_ready = false;
    discovery->is_suspended = signal_number == SIGTERM;
    error_set_failure(discovery->error, "stopped while counting the agents");
    uv_stop(signal->loop);
}

static void dismiss_surplus_agents(const agent_discovery_t *discovery, size_t seated_count) {
    size_t agent_index = 0;
    for (size_t i = 0; i < discovery->clients.count; i++) {
        const discovered_client_t *client = &discovery->clients.items[i];
        if (client->is_counted && agent_index >= seated_count)
            connection_send_end(&client->connection, "", NULL);
        agent_index += client->is_counted;
    }
}

bool agent_discovery_count_agents(arena_t *arena, agent_discovery_options_t options,
                                  error_info_t *error) {
    agent_discovery_t discovery = {.arena = arena, .options = options, .error = error};
    listener_t listener = {
        .arena = arena, .origin = ORIGIN_EXTERNAL, .handler = on_message, .context = &discovery};
    uv_loop_t loop;
    uv_timer_t poll_timer = {.data = &discovery};
    uv_signal_t signals[2];
    uv_loop_init(&loop);
    process_catch_stop_signals(&loop, signals, on_signal, &discovery, 0);
    if (descriptors_require(options.min_agent_count + DESCRIPTORS_PER_SOCKET, "--elastic", error) &&
        listener_open(&listener, &loop, options.endpoint, options.key_path, error)) {
        discovery.clock = active_clock_start(POLL_PERIOD_MS, uv_now(&loop));
        uv_timer_init(&loop, &poll_timer);
        uv_timer_start(&poll_timer, on_poll_timer, POLL_PERIOD_MS, POLL_PERIOD_MS);
        uv_run(&loop, UV_RUN_DEFAULT);
    }
    size_t seated_count;
    bool ok = discovery.is_ready &&
              options.on_counted(options.context, discovery.agent_count, &seated_count, error);
    if (ok)
        dismiss_surplus_agents(&discovery, seated_count);
    for (size_t i = 0; !ok && !discovery.is_suspended && i < discovery.clients.count; i++)
        connection_send_end(&discovery.clients.items[i].connection, "aborted", error->message);
    message_socket_close(&listener.socket);
    message_socket_shutdown_loop(&loop);
    return ok;
}
