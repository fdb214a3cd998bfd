// The world's listening sockets, and the client connections on them.
#pragma once

#include "proto/transport/message_socket.h"

// Where a seat's participant runs, which determines the listener that it must connect to.
typedef enum {
    ORIGIN_LOCAL,    // this process; its listener accepts only operators
    ORIGIN_LAUNCHED, // `shoal run`, over its private socket
    ORIGIN_EXTERNAL, // any client of the public endpoint
    ORIGIN_COUNT,
} participant_origin_t;

typedef struct listener listener_t;

// One client's connection to a listener.
typedef struct {
    const listener_t *listener;
    peer_t peer;
} connection_t;

// `message` is stored in `buffer`, which the handler may exchange for one of its own. If the
// handler returns false, the client is sent a refusal with the message of `error`.
typedef bool listener_handler_t(void *context, const connection_t *connection,
                                const Shoal__ToWorld *message, message_buffer_t *buffer,
                                error_info_t *error);

// How a listener reaches its clients. listener_open installs ZeroMQ's.
typedef struct {
    // Returns false if the frame was not queued; errno is EHOSTUNREACH if the connection has
    // closed.
    bool (*send)(const connection_t *connection, const Shoal__FromWorld *frame);
    // Returns whether the sender of the message that is being handled has `role`.
    bool (*sender_has_role)(const connection_t *connection, const char *role);
} listener_transport_t;

struct listener {
    arena_t *arena;
    participant_origin_t origin;
    uint64_t run_id;
    listener_handler_t *handler;
    void *context;
    const listener_transport_t *transport;
    message_socket_t *socket;
    message_buffer_t receive_buffer;
};

// Binds `endpoint`. The caller must have set the members from `arena` to `context`.
bool listener_open(listener_t *listener, uv_loop_t *loop, const char *endpoint,
                   const char *key_path, error_info_t *error);

static inline bool connection_equals(const connection_t *a, const connection_t *b) {
    return a->listener == b->listener && __builtin_memcmp(&a->peer, &b->peer, sizeof a->peer) == 0;
}

// Each sends a FromWorld whose body is of `kind`, and returns false if it could not be queued.
bool connection_send(const connection_t *connection, Shoal__FromWorld__BodyCase kind,
                     const void *body);
bool connection_send_text(const connection_t *connection, Shoal__FromWorld__BodyCase kind,
                          const char *text);

// Sends END with `outcome`. A `failure` that is not NULL precedes it as the text of a heartbeat,
// and makes the client exit with an error, so that its supervisor restarts it for the resumed run.
bool connection_send_end(const connection_t *connection, const char *outcome, const char *failure);

// Sends a heartbeat. Returns false if the connection has closed.
bool connection_probe(const connection_t *connection);

// Returns whether the sender's key has `role`. Call it only from the handler.
bool connection_has_role(const connection_t *connection, const char *role);

// Checks the protocol version and level of `hello`, and that the sender's key has the role that it
// claims. Call it only from the handler.
bool connection_validate_hello(const connection_t *connection, const Shoal__Hello *hello,
                               error_info_t *error);
