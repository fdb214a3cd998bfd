#include "proto/transport/world_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PATH_ENV_VAR "SHOAL_WORLD_LOCK"

// The file is written after it is locked, so an empty one means that the world is still starting.
bool world_lock_acquire(error_info_t *error) {
    const char *path = getenv(PATH_ENV_VAR);
    if (!path)
        return true;
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    if (fd < 0 || flock(fd, LOCK_EX) != 0 || dprintf(fd, "%d\n", getpid()) < 0)
        return error_set_failure(error, "cannot lock %s: %s", path, strerror(errno));
    return true;
}

bool world_lock_is_released(void) {
    const char *path = getenv(PATH_ENV_VAR);
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    struct stat file_status;
    bool is_released = fstat(fd, &file_status) == 0 && file_status.st_size > 0 &&
                       flock(fd, LOCK_SH | LOCK_NB) == 0;
    close(fd);
    return is_released;
}
