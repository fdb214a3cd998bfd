#include "proto/transport/control_socket.h"

#include "proto/transport/unix_socket.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SOCKET_NAME "control.sock"
#define PATH_FORMAT "/proc/self/fd/%d/" SOCKET_NAME

control_socket_t control_socket_open(const char *directory) {
    control_socket_t control_socket = {.directory_fd =
                                           open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC)};
    snprintf(control_socket.endpoint, sizeof control_socket.endpoint, "ipc://" PATH_FORMAT,
             control_socket.directory_fd);
    return control_socket;
}

void control_socket_close(control_socket_t *socket, bool should_unlink) {
    if (socket->directory_fd < 0)
        return;
    if (should_unlink)
        unlinkat(socket->directory_fd, SOCKET_NAME, 0);
    close(socket->directory_fd);
    socket->directory_fd = -1;
}

bool control_socket_is_listening(const char *directory) {
    control_socket_t control_socket = control_socket_open(directory);
    bool is_listening = unix_socket_is_listening(control_socket.endpoint + strlen("ipc://"));
    control_socket_close(&control_socket, false);
    return is_listening;
}
