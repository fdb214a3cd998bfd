#include "cli/console/server/control_client.h"

#include <string.h>

enum { REPLY_TIMEOUT_MS = 10000 };

void control_client_init(control_client_t *client, arena_t *arena, uv_loop_t *loop,
                         control_reply_handler_t *on_reply) {
    *client = (control_client_t){
        .arena = arena, .loop = loop, .on_reply = on_reply, .control_socket.directory_fd = -1};
    uv_timer_init(loop, &client->timeout_timer);
    client->timeout_timer.data = client;
}

static void complete_oldest_request(control_client_t *client, const char *reply,
                                    const char *rejection_reason) {
    void *request_context = client->request_contexts[0];
    client->pending_count--;
    memmove(client->request_contexts, client->request_contexts + 1,
            client->pending_count * sizeof request_context);
    if (!client->pending_count)
        uv_timer_stop(&client->timeout_timer);
    client->on_reply(request_context, reply, rejection_reason);
}

// The socket is closed too, because a late reply would otherwise be matched to the next request.
void control_client_disconnect(control_client_t *client, const char *reason) {
    message_socket_close(&client->socket);
    control_socket_close(&client->control_socket, false);
    while (client->pending_count)
        complete_oldest_request(client, NULL, reason);
}

static void on_reply_timeout(uv_timer_t *timer) {
    control_client_disconnect(timer->data, "the request to the world timed out");
}

static void on_frame(void *context, const peer_t *peer, bytes_t frame) {
    (void)peer;
    control_client_t *client = context;
    const Shoal__FromWorld *message = message_buffer_unpack(&client->receive_buffer, client->arena,
                                                            &shoal__from_world__descriptor, frame);
    if (!message || !client->pending_count)
        return;
    if (message->body_case == SHOAL__FROM_WORLD__BODY_REPLY)
        complete_oldest_request(client, message->reply->text, NULL);
    else if (message->body_case == SHOAL__FROM_WORLD__BODY_REFUSAL)
        complete_oldest_request(client, NULL, message->refusal->text);
}

void control_client_send_request(control_client_t *client, const char *directory,
                                 Shoal__Control *request, void *request_context) {
    error_info_t error = {.message = "the world is busy"};
    if (!client->socket) {
        control_socket_close(&client->control_socket, false);
        client->control_socket = control_socket_open(directory);
        message_socket_options_t options = {client->control_socket.endpoint, NULL, on_frame, client,
                                            0};
        client->socket = message_socket_connect(client->arena, client->loop, options, &error);
    }
    Shoal__ToWorld frame = SHOAL__TO_WORLD__INIT;
    frame.body_case = SHOAL__TO_WORLD__BODY_CONTROL;
    frame.control = request;
    if (!client->socket || client->pending_count == CONTROL_CLIENT_MAX_PENDING ||
        !message_socket_send(client->socket, NULL, &frame)) {
        client->on_reply(request_context, NULL, error.message);
        return;
    }
    client->request_contexts[client->pending_count++] = request_context;
    uv_timer_start(&client->timeout_timer, on_reply_timeout, REPLY_TIMEOUT_MS, 0);
}
