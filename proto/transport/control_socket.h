// Locates the Unix socket in a run's output directory, through which its user controls the run.
//
// A socket path is limited to 107 bytes and a directory path is not, so the endpoint refers to the
// directory by a file descriptor.
#pragma once

#include <stdbool.h>

typedef struct {
    int directory_fd; // -1 if it could not be opened
    char endpoint[64];
} control_socket_t;

// Opens `directory` and formats the endpoint, which is valid until control_socket_close.
control_socket_t control_socket_open(const char *directory);
void control_socket_close(control_socket_t *socket, bool should_unlink);

// Returns whether a world is listening on the control socket in `directory`.
bool control_socket_is_listening(const char *directory);
