// Sample files and temporary files for the fuzz targets.
#pragma once

#include "proto/messages.h"

// Returns a temporary directory that is removed when the process exits.
const char *fuzz_get_temporary_directory(void);

// Writes `content` to the file `name` in that directory. Returns its path.
const char *fuzz_write_temporary_file(arena_t *arena, const char *name, bytes_t content);

bytes_t fuzz_read_sample_file(arena_t *arena, const char *path);
