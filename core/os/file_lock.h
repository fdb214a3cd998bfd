// Advisory locks between processes. The kernel releases a lock when its process dies.
#pragma once

#include "core/error.h"

// A zeroed lock is not held.
typedef struct {
    const char *path; // NULL unless the lock is held
    int descriptor;
} file_lock_t;

// Applies the flock `operation` to `descriptor`, the open file `path`. With LOCK_NB, a lock that
// another process holds is a bad input with `busy_message`. Any other error is a failure.
bool file_lock_apply(int descriptor, int operation, const char *path, const char *busy_message,
                     error_info_t *error);

// Creates the lock file `path` and locks it as file_lock_apply does. `path` must remain valid until
// the lock is released.
bool file_lock_acquire(file_lock_t *lock, const char *path, int operation, const char *busy_message,
                       error_info_t *error);

// Releases the lock if it is held. Its last holder removes the file.
void file_lock_release(file_lock_t *lock);
