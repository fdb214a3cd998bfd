// Loads the models that a scenario's behaviours require, one for each purpose.
#pragma once

#include "core/config/settings.h"
#include "proto/storage/model_file.h"

typedef LIST_OF(model_t *) model_list_t;

typedef struct {
    arena_t *arena;
    const settings_scope_t *scope;
    model_list_t overrides; // used instead of the model files of the same purpose
    model_list_t loaded;
    string_list_t paths; // of the files that were read
} model_cache_t;

// Returns the model for `requirement`, or NULL with an error in the scope if it is missing or
// incompatible.
model_t *model_cache_load(model_cache_t *cache, const model_requirement_t *requirement);

// Returns the model with this `purpose`, or NULL.
model_t *model_list_find(const model_list_t *list, const char *purpose);

// Reads the model at path `file` if `is_path` is set, and otherwise the built-in model of that
// name.
model_t *model_read_file_or_builtin(arena_t *arena, const char *file, bool is_path,
                                    error_info_t *error);
