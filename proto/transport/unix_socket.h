// Checks the path of an ipc:// endpoint. libzmq unlinks whatever is at the path before it binds.
#pragma once

#include "core/arena.h"
#include "core/os/file_lock.h"

// Returns whether `path` is a socket on which a process may be listening.
bool unix_socket_is_listening(const char *path);

// Fails if `endpoint` is ipc://PATH and PATH exists, unless it is a socket without a listener. The
// caller binds and then releases `lock`, which excludes a concurrent bind to the same path.
bool unix_socket_reserve_endpoint(file_lock_t *lock, arena_t *arena, const char *endpoint,
                                  error_info_t *error);
