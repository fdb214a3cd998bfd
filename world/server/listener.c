#include "world/server/listener.h"

#include <errno.h>

// A frame of up to this size is received, so that it can be rejected with a reason. ZeroMQ closes
// the connection of a larger one.
enum { MAX_SOCKET_FRAME_BYTES = 16 * MAX_FRAME_BYTES };

bool connection_send(const connection_t *connection, Shoal__FromWorld__BodyCase kind,
                     const void *body) {
    Shoal__FromWorld frame = SHOAL__FROM_WORLD__INIT;
    frame.run_id = connection->listener->run_id;
    frame.body_case = kind;
    frame.briefing = (void *)body; // every member of the oneof is one pointer
    return connection->listener->transport->send(connection, &frame);
}

bool connection_send_text(const connection_t *connection, Shoal__FromWorld__BodyCase kind,
                          const char *text) {
    Shoal__Notice notice = SHOAL__NOTICE__INIT;
    notice.text = (char *)text;
    return connection_send(connection, kind, &notice);
}

bool connection_send_end(const connection_t *connection, const char *outcome, const char *failure) {
    if (failure)
        connection_send_text(connection, SHOAL__FROM_WORLD__BODY_HEARTBEAT, failure);
    return connection_send_text(connection, SHOAL__FROM_WORLD__BODY_END, outcome);
}

bool connection_probe(const connection_t *connection) {
    return connection_send_text(connection, SHOAL__FROM_WORLD__BODY_HEARTBEAT, "") ||
           errno != EHOSTUNREACH;
}

bool connection_has_role(const connection_t *connection, const char *role) {
    return connection->listener->transport->sender_has_role(connection, role);
}

bool connection_validate_hello(const connection_t *connection, const Shoal__Hello *hello,
                               error_info_t *error) {
    static const char *const role_names[] = {"agent", "coordinator", "trainer"};
    if (hello->protocol_version != PROTOCOL_VERSION)
        return error_set_bad_input(error, "expected protocol version %d, found %u",
                                   PROTOCOL_VERSION, hello->protocol_version);
    if (hello->level != SHOAL__LEVEL__LEVEL_AGENT)
        return error_set_bad_input(error,
                                   "a behaviour or a policy must be hosted by an agent; start it "
                                   "with `shoal agent --command`, or a scenario's `command`");
    if ((size_t)hello->role >= COUNT_OF(role_names))
        return error_set_bad_input(error,
                                   "hello.role must be agent, coordinator or trainer, and none "
                                   "receives ground truth; got %d",
                                   (int)hello->role);
    if (!connection_has_role(connection, role_names[hello->role]))
        return error_set_bad_input(error, "this key is not the %s's", role_names[hello->role]);
    return true;
}

static bool handle_frame(listener_t *listener, const connection_t *connection, bytes_t frame,
                         error_info_t *error) {
    if (frame.len > MAX_FRAME_BYTES)
        return error_set_bad_input(error, "expected a frame of at most %d bytes, found %zu",
                                   MAX_FRAME_BYTES, frame.len);
    const Shoal__ToWorld *message = message_buffer_unpack(
        &listener->receive_buffer, listener->arena, &shoal__to_world__descriptor, frame);
    if (!message || !message->body_case)
        return error_set_bad_input(error, "expected one frame that holds a shoal.ToWorld");
    return listener->handler(listener->context, connection, message, &listener->receive_buffer,
                             error);
}

static void on_frame(void *context, const peer_t *peer, bytes_t frame) {
    connection_t connection = {context, *peer};
    error_info_t error;
    if (!handle_frame(context, &connection, frame, &error))
        connection_send_text(&connection, SHOAL__FROM_WORLD__BODY_REFUSAL, error.message);
}

static bool send_over_socket(const connection_t *connection, const Shoal__FromWorld *frame) {
    return message_socket_send(connection->listener->socket, &connection->peer, frame);
}

static bool socket_sender_has_role(const connection_t *connection, const char *role) {
    return message_socket_sender_has_role(connection->listener->socket, role);
}

bool listener_open(listener_t *listener, uv_loop_t *loop, const char *endpoint,
                   const char *key_path, error_info_t *error) {
    static const listener_transport_t socket_transport = {send_over_socket, socket_sender_has_role};
    listener->transport = &socket_transport;
    listener->socket = message_socket_listen(
        listener->arena, loop,
        (message_socket_options_t){endpoint, key_path, on_frame, listener, MAX_SOCKET_FRAME_BYTES},
        error);
    return listener->socket;
}
