#include "core/os/file_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_lock_apply(int descriptor, int operation, const char *path, const char *busy_message,
                     error_info_t *error) {
    while (flock(descriptor, operation) != 0) {
        if (errno == EWOULDBLOCK)
            return error_set_bad_input(error, "%s", busy_message);
        if (errno != EINTR)
            return error_set_failure(error, "cannot lock %s: %s", path, strerror(errno));
    }
    return true;
}

static bool is_linked_at(int descriptor, const char *path) {
    struct stat opened, linked;
    return fstat(descriptor, &opened) == 0 && stat(path, &linked) == 0 &&
           opened.st_dev == linked.st_dev && opened.st_ino == linked.st_ino;
}

bool file_lock_acquire(file_lock_t *lock, const char *path, int operation, const char *busy_message,
                       error_info_t *error) {
    // The previous holder may remove the file between open and flock, which requires a new attempt.
    for (;;) {
        int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (descriptor < 0)
            return error_set_failure(error, "cannot write %s: %s", path, strerror(errno));
        bool is_locked = file_lock_apply(descriptor, operation, path, busy_message, error);
        if (is_locked && is_linked_at(descriptor, path)) {
            *lock = (file_lock_t){path, descriptor};
            return true;
        }
        close(descriptor);
        if (!is_locked)
            return false;
    }
}

void file_lock_release(file_lock_t *lock) {
    if (!lock->path)
        return;
    if (flock(lock->descriptor, LOCK_EX | LOCK_NB) == 0 &&
        is_linked_at(lock->descriptor, lock->path))
        unlink(lock->path);
    close(lock->descriptor);
    lock->path = NULL;
}
