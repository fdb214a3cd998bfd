// A ZeroMQ socket on a libuv loop, carrying one protobuf message per frame.
#pragma once

#include "proto/messages.h"

#include <uv.h>

enum { MAX_FRAME_BYTES = 1 << 20 }; // of a frame sent to the world

typedef struct message_socket message_socket_t;

// The routing id of one connection to a listening socket. ZeroMQ generates it, and generates a new
// one after a reconnect.
typedef struct {
    uint8_t size, bytes[15];
} peer_t;

// `peer` is NULL on a connecting socket. `frame` is valid until the handler returns.
typedef void message_socket_handler_t(void *context, const peer_t *peer, bytes_t frame);

typedef struct {
    const char *endpoint;
    const char *key_path; // NULL for none, which only a Unix socket or loopback allows
    message_socket_handler_t *handler;
    void *context;
    int64_t max_frame_bytes; // accepted by a listening socket; 0 for MAX_FRAME_BYTES
} message_socket_options_t;

// These bind a ROUTER socket and connect a DEALER socket. Each returns NULL on error.
message_socket_t *message_socket_listen(arena_t *arena, uv_loop_t *loop,
                                        message_socket_options_t options, error_info_t *error);
message_socket_t *message_socket_connect(arena_t *arena, uv_loop_t *loop,
                                         message_socket_options_t options, error_info_t *error);

// Closes the socket, with a short linger for queued frames. The loop must run once more before the
// arena is destroyed.
void message_socket_close(message_socket_t **socket);

// Each returns false if the peer has disconnected (errno is EHOSTUNREACH) or its queue is full.
bool message_socket_send(message_socket_t *socket, const peer_t *peer, const void *message);
bool message_socket_send_packed(message_socket_t *socket, const peer_t *peer, bytes_t packed);

// Returns whether the sender of the current frame has `role`; without keys, every sender has every
// role. Call it only from the handler.
bool message_socket_sender_has_role(message_socket_t *socket, const char *role);

// Closes every handle, then the loop, then ZeroMQ.
void message_socket_shutdown_loop(uv_loop_t *loop);
