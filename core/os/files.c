#include "core/os/files.h"

#include "core/os/atomic_file.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *files_read_all(arena_t *arena, const char *path, size_t max_bytes, size_t *size,
                     error_info_t *error) {
    // Allocating the maximum also works for a pipe, and the unused pages are never touched.
    char *bytes = arena_alloc(arena, max_bytes + 1, 1);
    FILE *stream = fopen(path, "rbe");
    *size = stream ? fread(bytes, 1, max_bytes + 1, stream) : 0;
    bool ok = true;
    if (!stream || ferror(stream))
        ok = error_set_bad_input(error, "cannot read %s: %s", path, strerror(errno));
    else if (*size > max_bytes)
        ok = error_set_bad_input(error, "%s is larger than %zu MiB", path, max_bytes >> 20);
    if (stream)
        fclose(stream);
    return ok ? bytes : NULL;
}

bool files_path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool files_is_directory(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool files_make_directories(const char *path, error_info_t *error) {
    char path_prefix[PATH_MAX];
    size_t length = strlen(path);
    for (size_t end = 1; end <= length; end++) {
        if (path[end] && path[end] != '/')
            continue;
        snprintf(path_prefix, sizeof path_prefix, "%.*s", (int)end, path);
        if (mkdir(path_prefix, 0777) != 0 && errno != EEXIST)
            return error_set_failure(error, "cannot create the directory %s: %s", path_prefix,
                                     strerror(errno));
    }
    if (!files_is_directory(path))
        return error_set_bad_input(error, "`%s` is not a directory", path);
    return true;
}

bool files_write_text(arena_t *arena, const char *path, const char *text, error_info_t *error) {
    atomic_file_t file;
    if (!atomic_file_open(&file, arena, path, error))
        return false;
    fputs(text, file.stream);
    return atomic_file_commit(&file, error);
}

// The module that contains this code is one directory below the prefix: in bin/, libexec/ or lib/.
const char *files_get_installed_path(arena_t *arena, const char *relative_path) {
    static const char module_symbol;
    struct link_map *object;
    dladdr1(&module_symbol, &(Dl_info){0}, (void **)&object, RTLD_DL_LINKMAP);
    char module_path[PATH_MAX];
    bool found = realpath(*object->l_name ? object->l_name : "/proc/self/exe", module_path);
    return arena_printf(arena, "%s/%s", found ? dirname(dirname(module_path)) : "", relative_path);
}

const char *files_make_temp_directory(arena_t *arena, error_info_t *error) {
    const char *directory = mkdtemp(arena_printf(arena, "%s/shoal-XXXXXX", P_tmpdir));
    if (!directory)
        error_set_failure(error, "cannot create a directory in %s: %s", P_tmpdir, strerror(errno));
    return directory;
}

void files_remove_temp_directory(const char *directory) {
    DIR *stream = opendir(directory);
    if (!stream)
        return;
    for (const struct dirent *entry; (entry = readdir(stream));)
        unlinkat(dirfd(stream), entry->d_name, 0);
    closedir(stream);
    rmdir(directory);
}
