#include "world/environment/hyperslab.h"

#include "core/os/files.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>

enum { CACHE_CAPACITY = 12 };

typedef struct {
    arena_t *arena;
    const char *key;
    const grid_t *grid;
} cache_entry_t;

// Guards the cache, and also the NetCDF library, which is not thread-safe.
static pthread_mutex_t cache_mutex = PTHREAD_MUTEX_INITIALIZER;
static cache_entry_t cache[CACHE_CAPACITY];
static size_t read_count;

// The key includes the file's inode, size and change time, so that an edit invalidates the entry.
static const char *make_cache_key(arena_t *arena, const hyperslab_t *hyperslab,
                                  const struct stat *file_status) {
    const char *key = arena_printf(
        arena, "%s\n%s\n%d %a %lld %lld %lld.%ld", hyperslab->path,
        hyperslab->variable_name ? hyperslab->variable_name : "", hyperslab->quantity,
        hyperslab->start_s, (long long)file_status->st_ino, (long long)file_status->st_size,
        (long long)file_status->st_ctim.tv_sec, file_status->st_ctim.tv_nsec);
    for (int i = 0; i < AXIS_COUNT; i++)
        key = arena_printf(arena, "%s %a %a", key, hyperslab->ranges[i].low,
                           hyperslab->ranges[i].high);
    return key;
}

static const grid_t *read_through_cache(const hyperslab_t *hyperslab, const char *key,
                                        error_info_t *error) {
    for (const cache_entry_t *entry = cache; entry < cache + CACHE_CAPACITY; entry++)
        if (entry->grid && strcmp(entry->key, key) == 0)
            return entry->grid;
    cache_entry_t *entry = &cache[read_count % CACHE_CAPACITY];
    read_count++;
    arena_destroy(&entry->arena);
    *entry = (cache_entry_t){.arena = arena_new()};
    entry->key = arena_printf(entry->arena, "%s", key);
    void *module =
        dlopen(files_get_installed_path(entry->arena, "libexec/shoal-netcdf.so"), RTLD_LAZY);
    hyperslab_reader_t *reader = module ? (hyperslab_reader_t *)dlsym(module, "netcdf_read") : NULL;
    if (reader)
        entry->grid = reader(entry->arena, hyperslab, error);
    else
        error_set_failure(error, "cannot load the NetCDF reader: %s", dlerror());
    return entry->grid;
}

grid_t *hyperslab_read(arena_t *arena, const hyperslab_t *hyperslab, error_info_t *error) {
    // The scenario loader makes the path of every existing file absolute. Any other path is
    // rejected here, since NetCDF would fetch a URL.
    struct stat file_status;
    errno = ENOENT;
    if (*hyperslab->path != '/' || stat(hyperslab->path, &file_status) != 0) {
        error_set_bad_input(error, "cannot be read: %s", strerror(errno));
        return NULL;
    }
    if (!S_ISREG(file_status.st_mode)) {
        error_set_bad_input(error, "is not a file");
        return NULL;
    }
    pthread_mutex_lock(&cache_mutex);
    const grid_t *grid =
        read_through_cache(hyperslab, make_cache_key(arena, hyperslab, &file_status), error);
    grid_t *copy = grid ? grid_copy(arena, grid) : NULL;
    pthread_mutex_unlock(&cache_mutex);
    return copy;
}
