#include "tests/fuzz/fuzz_files.h"

#include "core/os/files.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_SAMPLE_BYTES = 1 << 20 };

static arena_t *process_arena;
static const char *temporary_directory;

static void remove_temporary_directory(void) {
    files_remove_temp_directory(temporary_directory);
    arena_destroy(&process_arena);
}

const char *fuzz_get_temporary_directory(void) {
    if (!temporary_directory) {
        process_arena = arena_new();
        temporary_directory = files_make_temp_directory(process_arena, &(error_info_t){0});
        assert(temporary_directory);
        atexit(remove_temporary_directory);
    }
    return temporary_directory;
}

const char *fuzz_write_temporary_file(arena_t *arena, const char *name, bytes_t content) {
    const char *path = arena_printf(arena, "%s/%s", fuzz_get_temporary_directory(), name);
    FILE *file = fopen(path, "wbe");
    assert(file);
    fwrite(content.data, 1, content.len, file);
    fclose(file);
    return path;
}

bytes_t fuzz_read_sample_file(arena_t *arena, const char *path) {
    bytes_t file;
    file.data =
        (uint8_t *)files_read_all(arena, path, MAX_SAMPLE_BYTES, &file.len, &(error_info_t){0});
    assert(file.data);
    return file;
}
