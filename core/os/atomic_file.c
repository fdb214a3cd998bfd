#include "core/os/atomic_file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

bool atomic_file_open(atomic_file_t *file, arena_t *arena, const char *path, error_info_t *error) {
    file->path = path;
    file->temporary_path = arena_printf(arena, "%s.%d.part", path, getpid());
    file->stream = fopen(file->temporary_path, "wbe");
    if (!file->stream)
        return error_set_failure(error, "cannot write %s: %s", path, strerror(errno));
    return true;
}

bool atomic_file_commit(atomic_file_t *file, error_info_t *error) {
    // A network file system may report a write error only when the file is closed.
    bool ok = !ferror(file->stream);
    ok &= fclose(file->stream) == 0;
    file->stream = NULL;
    if (ok && rename(file->temporary_path, file->path) == 0)
        return true;
    error_set_failure(error, "cannot write %s: %s", file->path, strerror(errno));
    unlink(file->temporary_path);
    return false;
}

void atomic_file_discard(atomic_file_t *file) {
    if (!file->stream)
        return;
    fclose(file->stream);
    unlink(file->temporary_path);
    file->stream = NULL;
}
