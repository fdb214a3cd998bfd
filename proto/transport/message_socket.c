#include "proto/transport/message_socket.h"

#include "core/os/descriptors.h"
#include "proto/transport/authenticator.h"
#include "proto/transport/curve_keys.h"
#include "proto/transport/endpoint.h"
#include "proto/transport/unix_socket.h"

// A busy socket yields to timers and signals after this many frames.
enum { MAX_FRAMES_PER_ITERATION = 256, LINGER_MS = 500, MAX_QUEUED_FRAMES = 64, BACKLOG = 4096 };

// A connection whose frames go unacknowledged this long is closed, so that the session of a failed
// machine is released, and recovery from a network partition does not wait for TCP's back-off.
enum { RETRANSMIT_TIMEOUT_MS = 10000, CONNECT_TIMEOUT_MS = 2000 };

// A listener's send queue is longer, because a trainer receives bursts of unacknowledged samples.
enum { MAX_LISTENER_QUEUED_FRAMES = 8192 };

struct message_socket {
    arena_t *arena;
    message_socket_options_t options;
    zsock_t *zsock;
    void *zmq_handle; // the underlying libzmq socket
    authenticator_t *authenticator;
    bool is_listening;
    bool may_have_input; // input may be waiting that the descriptor will not signal
    zmq_msg_t frame;
    message_buffer_t send_buffer;
    uv_poll_t poll;
    uv_prepare_t prepare;
    uv_idle_t idle;
};

// Passes one frame to the handler. Returns false if no input remains.
static bool receive_frame(message_socket_t *socket) {
    peer_t peer = {0};
    if (socket->is_listening) {
        int size = zmq_recv(socket->zmq_handle, peer.bytes, sizeof peer.bytes, ZMQ_DONTWAIT);
        if (size < 0)
            return errno == EINTR;
        peer.size = size <= (int)sizeof peer.bytes ? (uint8_t)size : 0;
    }
    if (zmq_msg_recv(&socket->frame, socket->zmq_handle, ZMQ_DONTWAIT) < 0)
        return errno == EINTR;

    // A multipart message is never valid, so the handler receives it as an empty frame.
    bool is_single_frame = !zmq_msg_more(&socket->frame);
    while (zmq_msg_more(&socket->frame) && zmq_msg_recv(&socket->frame, socket->zmq_handle, 0) >= 0)
        ;
    bytes_t frame = {is_single_frame ? zmq_msg_size(&socket->frame) : 0,
                     zmq_msg_data(&socket->frame)};
    socket->options.handler(socket->options.context, socket->is_listening ? &peer : NULL, frame);
    return true;
}

// An active idle handle keeps the loop from blocking; the callback has no work.
static void on_idle(uv_idle_t *idle) {
    (void)idle;
}

// ZeroMQ's descriptor is edge-triggered, and a send can consume the edge. Only a receive that finds
// nothing proves that it is safe to block.
static void drain_input(message_socket_t *socket) {
    for (int i = 0; i < MAX_FRAMES_PER_ITERATION && socket->zsock && socket->may_have_input; i++)
        socket->may_have_input = receive_frame(socket);
    if (socket->zsock && socket->may_have_input)
        uv_idle_start(&socket->idle, on_idle);
    else
        uv_idle_stop(&socket->idle);
}

static void on_readable(uv_poll_t *poll, int status, int events) {
    (void)status;
    (void)events;
    message_socket_t *socket = poll->data;
    socket->may_have_input = true;
    drain_input(socket);
}

static void on_prepare(uv_prepare_t *prepare) {
    drain_input(prepare->data);
}

static message_socket_t *create_socket(arena_t *arena, message_socket_options_t options,
                                       bool is_listening, bool is_ipv6) {
    zsys_handler_set(NULL); // signals belong to libuv
    message_socket_t *socket = ARENA_NEW(arena, message_socket_t, 1);
    *socket = (message_socket_t){
        .arena = arena, .options = options, .is_listening = is_listening, .may_have_input = true};
    socket->zsock = zsock_new(is_listening ? ZMQ_ROUTER : ZMQ_DEALER);
    socket->zmq_handle = zsock_resolve(socket->zsock);
    zsock_set_ipv6(socket->zsock, is_ipv6);
    zsock_set_linger(socket->zsock, LINGER_MS);
    zsock_set_sndhwm(socket->zsock, is_listening ? MAX_LISTENER_QUEUED_FRAMES : MAX_QUEUED_FRAMES);
    zsock_set_rcvhwm(socket->zsock, MAX_QUEUED_FRAMES);
    zsock_set_tcp_maxrt(socket->zsock, RETRANSMIT_TIMEOUT_MS);
    zsock_set_connect_timeout(socket->zsock, CONNECT_TIMEOUT_MS);
    return socket;
}

static message_socket_t *destroy_socket(message_socket_t *socket) {
    zsock_destroy(&socket->zsock);
    authenticator_destroy(&socket->authenticator);
    return NULL;
}

static message_socket_t *start_polling(message_socket_t *socket, uv_loop_t *loop) {
    zmq_msg_init(&socket->frame);
    socket->poll.data = socket->prepare.data = socket;
    uv_poll_init(loop, &socket->poll, zsock_fd(socket->zsock));
    uv_poll_start(&socket->poll, UV_READABLE, on_readable);
    uv_prepare_init(loop, &socket->prepare);
    uv_prepare_start(&socket->prepare, on_prepare);
    uv_idle_init(loop, &socket->idle);
    return socket;
}

message_socket_t *message_socket_listen(arena_t *arena, uv_loop_t *loop,
                                        message_socket_options_t options, error_info_t *error) {
    endpoint_t endpoint;
    descriptors_raise_limit(); // each peer costs a descriptor
    if (!descriptors_require(DESCRIPTORS_PER_SOCKET, "a listening socket", error) ||
        !endpoint_parse_listen(arena, options.endpoint, options.key_path, &endpoint, error))
        return NULL;
    message_socket_t *socket = create_socket(arena, options, true, endpoint.is_ipv6);
    zsock_set_router_mandatory(socket->zsock, 1);
    zsock_set_maxmsgsize(socket->zsock,
                         options.max_frame_bytes ? (int)options.max_frame_bytes : MAX_FRAME_BYTES);
    zsock_set_backlog(socket->zsock, BACKLOG);
    if (options.key_path) {
        socket->authenticator = authenticator_new(arena, socket->zsock, options.key_path, error);
        if (!socket->authenticator)
            return destroy_socket(socket);
    }
    file_lock_t path_lock = {0};
    if (!unix_socket_reserve_endpoint(&path_lock, arena, endpoint.address, error))
        return destroy_socket(socket);
    if (zmq_bind(socket->zmq_handle, endpoint.address) != 0) {
        bool is_address_in_use = errno == EADDRINUSE;
        error_set_failure(error, "cannot listen on %s: %s", options.endpoint, zmq_strerror(errno));
        if (!is_address_in_use)
            error->exit_status = EXIT_BAD_INPUT;
        file_lock_release(&path_lock);
        return destroy_socket(socket);
    }
    file_lock_release(&path_lock);
    return start_polling(socket, loop);
}

message_socket_t *message_socket_connect(arena_t *arena, uv_loop_t *loop,
                                         message_socket_options_t options, error_info_t *error) {
    endpoint_t endpoint;
    if (!descriptors_require(DESCRIPTORS_PER_SOCKET, "a connection", error) ||
        !endpoint_parse_connect(arena, options.endpoint, &endpoint, error))
        return NULL;
    message_socket_t *socket = create_socket(arena, options, false, endpoint.is_ipv6);
    if (options.key_path && !curve_keys_configure_client(socket->zsock, options.key_path, error))
        return destroy_socket(socket);
    if (zmq_connect(socket->zmq_handle, endpoint.address) != 0) {
        error_set_bad_input(error, "cannot connect to `%s`: %s", options.endpoint,
                            zmq_strerror(errno));
        return destroy_socket(socket);
    }
    return start_polling(socket, loop);
}

void message_socket_close(message_socket_t **socket) {
    if (!*socket)
        return;
    uv_close((uv_handle_t *)&(*socket)->poll, NULL);
    uv_close((uv_handle_t *)&(*socket)->prepare, NULL);
    uv_close((uv_handle_t *)&(*socket)->idle, NULL);
    zmq_msg_close(&(*socket)->frame);
    *socket = destroy_socket(*socket);
}

static bool send_frame(message_socket_t *socket, const void *data, size_t size, int flags) {
    while (zmq_send(socket->zmq_handle, data, size, flags | ZMQ_DONTWAIT) < 0)
        if (errno != EINTR)
            return false;
    return true;
}

bool message_socket_send(message_socket_t *socket, const peer_t *peer, const void *message) {
    return message_socket_send_packed(
        socket, peer, message_buffer_pack(&socket->send_buffer, socket->arena, message));
}

bool message_socket_send_packed(message_socket_t *socket, const peer_t *peer, bytes_t packed) {
    socket->may_have_input = true;
    if (peer && !send_frame(socket, peer->bytes, peer->size, ZMQ_SNDMORE))
        return false;
    return send_frame(socket, packed.data, packed.len, 0);
}

bool message_socket_sender_has_role(message_socket_t *socket, const char *role) {
    if (!socket->authenticator)
        return true;
    const char *sender_role =
        authenticator_get_role(socket->authenticator, zmq_msg_gets(&socket->frame, "User-Id"));
    return sender_role && strcmp(sender_role, role) == 0;
}

static void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

void message_socket_shutdown_loop(uv_loop_t *loop) {
    uv_walk(loop, close_handle, NULL);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
    zsys_shutdown();
}
