// Restricts a listening socket to clients with known CURVE keys, and maps each key to its role.
#pragma once

#include "core/arena.h"

#include <czmq.h>

typedef struct authenticator authenticator_t;

// Makes `socket` a CURVE server with the secret key at `path`. It accepts the clients whose public
// keys are the ROLE.pub files in the same directory. Returns NULL on error.
authenticator_t *authenticator_new(arena_t *arena, zsock_t *socket, const char *path,
                                   error_info_t *error);
void authenticator_destroy(authenticator_t **authenticator);

// Returns the role of an authenticated `public_key`, or NULL if it has none.
const char *authenticator_get_role(const authenticator_t *authenticator, const char *public_key);
