// Validates the endpoints that users give, and converts them to the form that libzmq needs. By
// itself, libzmq takes a port modulo 65536, binds no host name, and uses only IPv4.
#pragma once

#include "core/arena.h"

typedef struct {
    const char *address; // for zmq_bind or zmq_connect
    bool is_ipv6;        // the socket needs ZMQ_IPV6
} endpoint_t;

// Resolves the host of `text`. Without `has_key`, only an ipc:// path or a loopback address is
// accepted.
bool endpoint_parse_listen(arena_t *arena, const char *text, bool has_key, endpoint_t *endpoint,
                           error_info_t *error);

// A host name is kept, so that libzmq resolves it again at each reconnection.
bool endpoint_parse_connect(arena_t *arena, const char *text, endpoint_t *endpoint,
                            error_info_t *error);
