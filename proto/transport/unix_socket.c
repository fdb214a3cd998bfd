#include "proto/transport/unix_socket.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define IPC_PREFIX "ipc://"

// Only ECONNREFUSED proves that a socket has no listener; a full backlog gives EAGAIN.
bool unix_socket_is_listening(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return false;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int probe_fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (probe_fd < 0)
        return true;
    bool is_listening = connect(probe_fd, (const struct sockaddr *)&address, sizeof address) == 0 ||
                        errno != ECONNREFUSED;
    close(probe_fd);
    return is_listening;
}

static bool check_path_unused(const char *endpoint, const char *path, error_info_t *error) {
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISSOCK(status.st_mode))
        return error_set_bad_input(error, "cannot listen on %s: %s exists, and is not a socket",
                                   endpoint, path);
    if (unix_socket_is_listening(path))
        return error_set_bad_input(
            error, "cannot listen on %s: the socket is in use by another process", endpoint);
    return true;
}

bool unix_socket_reserve_endpoint(file_lock_t *lock, arena_t *arena, const char *endpoint,
                                  error_info_t *error) {
    if (strncmp(endpoint, IPC_PREFIX, strlen(IPC_PREFIX)) != 0)
        return true;
    const char *path = endpoint + strlen(IPC_PREFIX);

    // The kernel arbitrates an abstract name, which starts with `@`.
    error_info_t lock_error;
    if (*path != '@' && !file_lock_acquire(lock, arena_printf(arena, "%s.bind-lock", path), LOCK_EX,
                                           "", &lock_error))
        return error_set_bad_input(error, "cannot listen on %s: %s", endpoint, lock_error.message);
    if (check_path_unused(endpoint, path, error))
        return true;
    file_lock_release(lock);
    return false;
}
