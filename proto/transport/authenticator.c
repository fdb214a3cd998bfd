#include "proto/transport/authenticator.h"

#include "proto/transport/curve_keys.h"

#include <libgen.h>

struct authenticator {
    zactor_t *actor;
    const char *public_keys[KEY_ROLE_COUNT]; // by role; empty for a role that is not accepted
};

// Returns NULL if `path` is not a key file. zcert_load alone would read a file of any size.
static zcert_t *load_public_key(const char *path) {
    struct stat file_status;
    if (stat(path, &file_status) != 0 || !S_ISREG(file_status.st_mode) ||
        file_status.st_size > MAX_KEY_FILE_BYTES)
        return NULL;
    return zcert_load(path);
}

authenticator_t *authenticator_new(arena_t *arena, zsock_t *socket, const char *path,
                                   error_info_t *error) {
    zcert_t *key = curve_keys_apply_secret(socket, path, error);
    if (!key)
        return NULL;
    zcert_destroy(&key);
    authenticator_t *authenticator = ARENA_NEW(arena, authenticator_t, 1);
    const char *directory = dirname(arena_printf(arena, "%s", path));

    // Given the directory, zauth would read every file below it, so it gets an in-memory store.
    zcertstore_t *store = zcertstore_new(NULL);
    bool has_client_key = false;
    for (size_t i = 0; i < KEY_ROLE_COUNT; i++) {
        zcert_t *client_key =
            load_public_key(arena_printf(arena, "%s/%s.pub", directory, key_roles[i].name));
        authenticator->public_keys[i] =
            arena_printf(arena, "%s", client_key ? zcert_public_txt(client_key) : "");
        has_client_key |= client_key != NULL;
        if (client_key && !zcertstore_lookup(store, zcert_public_txt(client_key)))
            zcertstore_insert(store, &client_key);
        zcert_destroy(&client_key);
    }
    if (!has_client_key) {
        zcertstore_destroy(&store);
        error_set_bad_input(
            error, "%s is not a key to listen with: no .pub file of a client is beside it", path);
        return NULL;
    }
    zsock_set_curve_server(socket, 1);
    zsock_set_zap_domain(socket, "shoal");
    authenticator->actor = zactor_new(zauth, store); // takes ownership of `store`
    return authenticator;
}

void authenticator_destroy(authenticator_t **authenticator) {
    if (*authenticator)
        zactor_destroy(&(*authenticator)->actor);
    *authenticator = NULL;
}

const char *authenticator_get_role(const authenticator_t *authenticator, const char *public_key) {
    for (size_t i = 0; public_key && *public_key && i < KEY_ROLE_COUNT; i++)
        if (strcmp(authenticator->public_keys[i], public_key) == 0)
            return key_roles[i].name;
    return NULL;
}
