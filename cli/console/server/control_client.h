// An asynchronous client for the control socket of the world that is running in a run directory.
#pragma once

#include "proto/transport/control_socket.h"
#include "proto/transport/message_socket.h"

// Receives the result of a request: `reply` is the world's JSON, or NULL if `rejection_reason` is
// set.
typedef void control_reply_handler_t(void *request_context, const char *reply,
                                     const char *rejection_reason);

enum { CONTROL_CLIENT_MAX_PENDING = 64 };

typedef struct {
    arena_t *arena;
    uv_loop_t *loop;
    control_reply_handler_t *on_reply;
    control_socket_t control_socket;
    message_socket_t *socket;
    uv_timer_t timeout_timer;
    message_buffer_t receive_buffer;
    void *request_contexts[CONTROL_CLIENT_MAX_PENDING]; // A FIFO: the world replies in order.
    size_t pending_count;
} control_client_t;

void control_client_init(control_client_t *client, arena_t *arena, uv_loop_t *loop,
                         control_reply_handler_t *on_reply);

// Sends `request` to the world in `directory`. Calls `on_reply` with `request_context` exactly
// once, possibly before returning.
void control_client_send_request(control_client_t *client, const char *directory,
                                 Shoal__Control *request, void *request_context);

// Closes the connection, and rejects every pending request with `reason`.
void control_client_disconnect(control_client_t *client, const char *reason);
