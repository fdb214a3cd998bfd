#include "proto/transport/curve_keys.h"

#include "core/os/atomic_file.h"
#include "core/os/files.h"
#include "core/os/output_directory.h"

// A role's server precedes it, so that the server's key exists when the client's is saved.
const key_role_t key_roles[KEY_ROLE_COUNT] = {{"world", -1},   {"agent", 0},   {"coordinator", 0},
                                              {"operator", 0}, {"trainer", 0}, {"worker", 4}};

static const char *get_key_path(arena_t *arena, const char *directory, const char *role) {
    return arena_printf(arena, "%s/%s/%s.key", directory, role, role);
}

static const char *get_public_key_path(arena_t *arena, const char *directory, key_role_t role) {
    return arena_printf(arena, "%s/%s/%s.pub", directory, key_roles[role.server_index].name,
                        role.name);
}

static bool is_z85_key(const char *text) {
    uint8_t key[32];
    return text && strlen(text) == 40 && zmq_z85_decode(key, text);
}

// zcert_load would accept a file without a key, and use zeros. zconfig_load would read a file of
// any size, and leaks if it cannot parse it.
static bool is_key_file_valid(const char *path, bool is_secret) {
    arena_t *arena = arena_new();
    size_t size;
    const char *text = files_read_all(arena, path, MAX_KEY_FILE_BYTES, &size, &(error_info_t){0});
    zconfig_t *file = text ? zconfig_str_load(text) : NULL;
    arena_destroy(&arena);
    bool is_valid = file && is_z85_key(zconfig_get(file, "/curve/public-key", NULL)) &&
                    (!is_secret || is_z85_key(zconfig_get(file, "/curve/secret-key", NULL)));
    zconfig_destroy(&file);
    return is_valid;
}

// Writes a key in zcert's format to the temporary file of `file`, and syncs it to the disk. zcert's
// own functions ignore write errors.
static bool write_key_file(atomic_file_t *file, arena_t *arena, const char *path,
                           zcert_t *const *keys, size_t role_index, bool is_secret,
                           error_info_t *error) {
    mode_t previous_umask = umask(0077);
    if (!is_secret)
        umask(previous_umask);
    bool is_open = atomic_file_open(file, arena, path, error);
    umask(previous_umask);
    if (!is_open)
        return false;
    key_role_t role = key_roles[role_index];
    fprintf(file->stream, "# A %s ZeroMQ CURVE key.\nmetadata\n    role = \"%s\"\n",
            is_secret ? "secret" : "public", role.name);
    if (role.server_index >= 0)
        fprintf(file->stream, "    server = \"%s\"\n", zcert_public_txt(keys[role.server_index]));
    fprintf(file->stream, "curve\n    public-key = \"%s\"\n", zcert_public_txt(keys[role_index]));
    if (is_secret)
        fprintf(file->stream, "    secret-key = \"%s\"\n", zcert_secret_txt(keys[role_index]));
    if (fflush(file->stream) != 0 || fsync(fileno(file->stream)) != 0)
        return error_set_failure(error, "cannot write %s: %s", path, strerror(errno));
    return true;
}

// Gives the files their names only once all are written, and removes them all on an error.
static bool write_key_set(arena_t *arena, const char *directory, error_info_t *error) {
    zcert_t *keys[KEY_ROLE_COUNT] = {0};
    atomic_file_t files[2 * KEY_ROLE_COUNT] = {0};
    size_t file_count = 0, committed_count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < KEY_ROLE_COUNT; i++) {
        key_role_t role = key_roles[i];
        keys[i] = zcert_new();
        ok = files_make_directories(arena_printf(arena, "%s/%s", directory, role.name), error) &&
             write_key_file(&files[file_count++], arena, get_key_path(arena, directory, role.name),
                            keys, i, true, error);
        if (ok && role.server_index >= 0)
            ok = write_key_file(&files[file_count++], arena,
                                get_public_key_path(arena, directory, role), keys, i, false, error);
    }
    while (ok && committed_count < file_count) {
        ok = atomic_file_commit(&files[committed_count], error);
        committed_count += ok;
    }
    for (size_t i = 0; !ok && i < committed_count; i++)
        unlink(files[i].path);
    for (size_t i = 0; i < file_count; i++)
        atomic_file_discard(&files[i]);
    for (size_t i = 0; i < KEY_ROLE_COUNT; i++)
        zcert_destroy(&keys[i]);
    return ok;
}

static bool has_content(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > 0;
}

static bool check_key_file(const char *path, bool is_secret, error_info_t *error) {
    if (is_key_file_valid(path, is_secret))
        return true;
    return error_set_bad_input(
        error, "cannot read a key from %s; remove the keys to create a new set", path);
}

// A public key may be absent: removing it is how a role is denied access.
static bool check_key_set(arena_t *arena, const char *directory, error_info_t *error) {
    for (size_t i = 0; i < KEY_ROLE_COUNT; i++) {
        if (!check_key_file(get_key_path(arena, directory, key_roles[i].name), true, error))
            return false;
        if (key_roles[i].server_index < 0)
            continue;
        const char *public_path = get_public_key_path(arena, directory, key_roles[i]);
        if (files_path_exists(public_path) && !check_key_file(public_path, false, error))
            return false;
    }
    return true;
}

bool curve_keys_create(arena_t *arena, const char *directory, bool *created, error_info_t *error) {
    // A complete set never changes, so it needs no lock, and its directory may be read-only.
    *created = false;
    if (check_key_set(arena, directory, error))
        return true;
    file_lock_t lock = {0};
    if (!output_directory_lock_update(&lock, arena, directory, error))
        return false;
    size_t existing_count = 0;
    for (size_t i = 0; i < KEY_ROLE_COUNT; i++)
        existing_count += has_content(get_key_path(arena, directory, key_roles[i].name));
    *created = existing_count == 0;
    bool ok = false;
    if (*created)
        ok = write_key_set(arena, directory, error);
    else if (existing_count == KEY_ROLE_COUNT)
        ok = check_key_set(arena, directory, error);
    else
        error_set_bad_input(error,
                            "%s holds only %zu of the %d keys; remove them to create a new set",
                            directory, existing_count, KEY_ROLE_COUNT);
    file_lock_release(&lock);
    return ok;
}

zcert_t *curve_keys_apply_secret(zsock_t *socket, const char *path, error_info_t *error) {
    zcert_t *key = is_key_file_valid(path, true) ? zcert_load(path) : NULL;
    if (key)
        zcert_apply(key, socket);
    else
        error_set_bad_input(error, "cannot read a secret key from %s; `shoal keys` makes them",
                            path);
    return key;
}

bool curve_keys_configure_client(zsock_t *socket, const char *path, error_info_t *error) {
    zcert_t *key = curve_keys_apply_secret(socket, path, error);
    if (!key)
        return false;
    const char *server_key = zcert_meta(key, "server");
    bool ok = is_z85_key(server_key);
    if (ok)
        zsock_set_curve_serverkey(socket, server_key);
    else
        error_set_bad_input(error, "%s is not a participant's key", path);
    zcert_destroy(&key);
    return ok;
}
