// Checks the limit on open files in advance, since libuv and libzmq abort when they reach it.
#pragma once

#include "core/error.h"

#include <stddef.h>

enum {
    DESCRIPTORS_PER_LOOP = 10,  // a libuv loop that handles signals
    DESCRIPTORS_PER_SOCKET = 20 // a ZeroMQ socket, with its context and its authenticator
};

// Raises the soft limit on open files to the hard limit.
void descriptors_raise_limit(void);

// Returns whether this process can open `count` more descriptors, after raising the soft limit if
// necessary. `purpose` is the subject of the error message.
bool descriptors_require(size_t count, const char *purpose, error_info_t *error);
