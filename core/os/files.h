// File and directory operations.
#pragma once

#include "core/arena.h"

#include <stdio.h>

// Returns the NUL-terminated contents of `path` and sets `*size`. Returns NULL if the file is
// unreadable or larger than `max_bytes`.
char *files_read_all(arena_t *arena, const char *path, size_t max_bytes, size_t *size,
                     error_info_t *error);

bool files_path_exists(const char *path);
bool files_is_directory(const char *path);

// Creates the directory `path` and any missing parents.
bool files_make_directories(const char *path, error_info_t *error);

// Replaces the file `path` with `text` atomically.
bool files_write_text(arena_t *arena, const char *path, const char *text, error_info_t *error);

// Resolves `relative_path`, such as "share/shoal/configs", against the installation prefix of this
// executable.
const char *files_get_installed_path(arena_t *arena, const char *relative_path);

// Creates a directory that only this user can access, with a path short enough for Unix sockets.
// Returns NULL on error.
const char *files_make_temp_directory(arena_t *arena, error_info_t *error);

// Removes `directory` and the files in it, without recursing.
void files_remove_temp_directory(const char *directory);
