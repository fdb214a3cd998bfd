// `shoal ctl`: sends one control request to a running world, and prints the reply.
#include "cli/commands/commands.h"
#include "core/config/options.h"
#include "core/os/files.h"
#include "proto/transport/control_socket.h"
#include "proto/transport/message_socket.h"
#include "world/faults/fault.h"

#include <jansson.h>
#include <string.h>

enum { MAX_OPTIONS = 64, FIXED_OPTION_COUNT = 4 };

typedef struct {
    arena_t *arena;
    const char *directory, *endpoint, *key_path;
    double timeout_s;
    uv_loop_t loop;
    message_buffer_t receive_buffer;
    bool has_reply;
    error_info_t *error;
} ctl_client_t;

static void on_frame(void *context, const peer_t *peer, bytes_t frame) {
    (void)peer;
    ctl_client_t *client = context;
    const Shoal__FromWorld *message = message_buffer_unpack(&client->receive_buffer, client->arena,
                                                            &shoal__from_world__descriptor, frame);
    if (message && message->body_case == SHOAL__FROM_WORLD__BODY_REPLY)
        client->has_reply = puts(message->reply->text) >= 0;
    else if (message && message->body_case == SHOAL__FROM_WORLD__BODY_REFUSAL)
        error_set_bad_input(client->error, "%s", message->refusal->text);
    uv_stop(&client->loop);
}

static void on_timeout(uv_timer_t *timer) {
    uv_stop(timer->loop);
}

// Sends `request` to `endpoint`. Returns true if a reply arrives within `client->timeout_s`.
static bool send_request(ctl_client_t *client, const char *endpoint, Shoal__Control *request) {
    uv_timer_t timer;
    uv_loop_init(&client->loop);

    // This error stands unless a connection failure or a rejection replaces it.
    error_set_failure(client->error,
                      "no reply from a world at %s in %g s; check the address and the key",
                      client->directory ? client->directory : endpoint, client->timeout_s);
    message_socket_t *socket = message_socket_connect(
        client->arena, &client->loop,
        (message_socket_options_t){endpoint, client->key_path, on_frame, client, 0}, client->error);
    if (socket) {
        Shoal__ToWorld frame = SHOAL__TO_WORLD__INIT;
        frame.body_case = SHOAL__TO_WORLD__BODY_CONTROL;
        frame.control = request;
        message_socket_send(socket, NULL, &frame);
        uv_timer_init(&client->loop, &timer);
        uv_timer_start(&timer, on_timeout, (uint64_t)(1000 * client->timeout_s), 0);
        uv_run(&client->loop, UV_RUN_DEFAULT);
    }
    message_socket_close(&socket);
    message_socket_shutdown_loop(&client->loop);
    return client->has_reply;
}

static bool send_local_request(ctl_client_t *client, Shoal__Control *request) {
    if (!control_socket_is_listening(client->directory)) {
        bool is_finished =
            files_path_exists(arena_printf(client->arena, "%s/summary.json", client->directory));
        return error_set_failure(
            client->error, is_finished ? "the run in %s is over" : "no world is running in %s",
            client->directory);
    }
    control_socket_t socket = control_socket_open(client->directory);
    bool ok = send_request(client, socket.endpoint, request);
    control_socket_close(&socket, false);
    return ok;
}

// Appends an option for each fault key in `table`, with dashes for its underscores, and stores the
// key at the same index of `keys`. Returns the new `option_count`.
static size_t add_fault_options(arena_t *arena, option_t *options, const setting_t **keys,
                                size_t option_count, const setting_t *table) {
    for (const setting_t *key = table; key && key->name; key++) {
        // The kind is the command's verb, and a live fault has no stage.
        if (strcmp(key->name, "kind") == 0 || strcmp(key->name, "stage") == 0)
            continue;
        char *name = arena_printf(arena, "%s", key->name);
        for (char *cursor = name; (cursor = strchr(cursor, '_'));)
            *cursor = '-';
        assert(option_count + 1 < MAX_OPTIONS);
        keys[option_count] = key;
        options[option_count++] =
            (option_t){name, key->type == SETTING_STRING_LIST ? "A,B" : "X", key->description,
                       .string = ARENA_NEW(arena, const char *, 1)};
    }
    return option_count;
}

// Returns "KEY=VALUE" with `text` encoded as JSON, which is valid YAML and keeps any name a string.
static const char *format_setting(arena_t *arena, const setting_t *key, const char *text) {
    bool is_list = key->type == SETTING_STRING_LIST;
    json_t *value = is_list ? json_array() : json_string(text);
    string_list_t names = is_list ? options_split_list(arena, text) : (string_list_t){0};
    for (size_t i = 0; i < names.count; i++)
        json_array_append_new(value, json_string_nocheck(names.items[i]));
    char *json_text = json_dumps(value, JSON_ENCODE_ANY);
    const char *setting = arena_printf(arena, "%s=%s", key->name, json_text ? json_text : "");
    free(json_text);
    json_decref(value);
    return setting;
}

bool ctl_main(arena_t *arena, int argc, char **argv, error_info_t *error) {
    ctl_client_t client = {.arena = arena, .timeout_s = 10, .error = error};
    const setting_t *keys[MAX_OPTIONS] = {0};
    option_t options[MAX_OPTIONS] = {
        {"run", "RUN", "the directory of a run on this machine", .string = &client.directory},
        {"connect", "ENDPOINT", "the endpoint of a world, instead of --run",
         .string = &client.endpoint},
        {"key", "FILE", "the operator's key, from `shoal keys`", .string = &client.key_path},
        {"timeout-s", "S", "the reply timeout in seconds (10)", .number = &client.timeout_s,
         .min = 0.1, .max = MAX_DURATION_S}};
    size_t option_count = add_fault_options(arena, options, keys, FIXED_OPTION_COUNT, fault_keys);
    for (size_t i = 0; fault_kinds[i]; i++)
        option_count = add_fault_options(arena, options, keys, option_count, fault_kinds[i]->keys);
    const char *number_text = "";
    const usage_t usage = {
        .command = "ctl",
        .operand_name = "VERB [NUMBER]",
        .second_operand = &number_text,
        .options = options,
        .description =
            "Controls a running world, and prints its reply as JSON. VERB is status, pause, "
            "resume, step [TICKS],\nspeed X (0 for unpaced), stop, faults, clear [NUMBER], or "
            "a kind of fault: dropout, link, partition,\nloss, delay, jam, sensor or kill. A "
            "fault's --at-s counts from now.",
        .example = "shoal ctl --run runs/mission-1 dropout --vehicles auv-2,auv-3 --for-s 60"};
    const char *verb = options_parse(arena, &usage, argc, argv);
    if (!client.directory == !client.endpoint)
        return error_set_bad_input(error, "expected either --run RUN or --connect ENDPOINT");

    bool is_fault = setting_find_choice(&fault_keys[0], verb) >= 0;
    string_list_t arguments = {0};
    if (is_fault && *number_text)
        return error_set_bad_input(error, "unexpected argument `%s`; a fault's keys are flags",
                                   number_text);
    if (is_fault)
        *LIST_PUSH(arena, arguments) = arena_printf(arena, "kind=%s", verb);
    else if (*number_text)
        *LIST_PUSH(arena, arguments) = number_text;
    for (size_t i = FIXED_OPTION_COUNT; i < option_count; i++) {
        if (*options[i].string && !is_fault)
            return error_set_bad_input(error, "--%s applies only to a kind of fault, not to `%s`",
                                       options[i].name, verb);
        if (*options[i].string)
            *LIST_PUSH(arena, arguments) = format_setting(arena, keys[i], *options[i].string);
    }
    Shoal__Control request = SHOAL__CONTROL__INIT;
    request.verb = (char *)(is_fault ? "fault" : verb);
    request.arguments = (char **)arguments.items;
    request.n_arguments = arguments.count;
    return client.directory ? send_local_request(&client, &request)
                            : send_request(&client, client.endpoint, &request);
}
