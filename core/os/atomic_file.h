// Writes a file under a temporary name and renames it when complete, so no reader sees a partial
// file.
#pragma once

#include "core/arena.h"

#include <stdio.h>

typedef struct {
    FILE *stream;
    const char *path, *temporary_path;
} atomic_file_t;

// Opens `file->stream` on a temporary file beside `path`. `path` must remain valid until the file
// is committed or discarded.
bool atomic_file_open(atomic_file_t *file, arena_t *arena, const char *path, error_info_t *error);

// Closes the stream and renames the temporary file to its path. On error, removes it and returns
// false.
bool atomic_file_commit(atomic_file_t *file, error_info_t *error);

// Closes and removes the temporary file. Does nothing if the stream is not open.
void atomic_file_discard(atomic_file_t *file);
