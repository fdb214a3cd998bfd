// Creates and loads CURVE keys, one for each role.
//
// A key directory holds ROLE/ROLE.key for each role. A client's file also holds its server's public
// key, and the server's directory holds ROLE.pub for each client that it accepts. A worker's server
// is the trainer; every other client's server is the world.
#pragma once

#include "core/arena.h"

#include <czmq.h>

enum { KEY_ROLE_COUNT = 6, MAX_KEY_FILE_BYTES = 65536 };

typedef struct {
    const char *name;
    int server_index; // of the role that it connects to; -1 for none
} key_role_t;

extern const key_role_t key_roles[KEY_ROLE_COUNT];

// Creates every role's key in `directory`, unless all exist already. Sets `created` accordingly. An
// incomplete set is an error.
bool curve_keys_create(arena_t *arena, const char *directory, bool *created, error_info_t *error);

// Applies the secret key at `path` to `socket`. Returns the certificate, which the caller destroys,
// or NULL on error.
zcert_t *curve_keys_apply_secret(zsock_t *socket, const char *path, error_info_t *error);

// Makes `socket` a CURVE client with the secret key and the server's public key from `path`.
bool curve_keys_configure_client(zsock_t *socket, const char *path, error_info_t *error);
