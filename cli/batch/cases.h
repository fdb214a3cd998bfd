// Reads the file that --cases names. A case is a set of settings that change together.
#pragma once

#include "core/config/settings.h"

// The column that holds a case's name, in the cases file and in runs.csv.
#define CASE_COLUMN "case"

typedef struct {
    const char *name;
    const char *seed;    // The case's only seed, or NULL to use the seeds of the batch.
    const char **values; // A YAML value for each key. An empty one overrides nothing.
} batch_case_t;

typedef struct {
    string_list_t keys;
    LIST_OF(batch_case_t) entries;
    bool has_seeds; // Every case has its own seed. Otherwise none has.
} case_list_t;

// Reads `cases` from `path`: a CSV file with a header of keys, or a .yaml, .yml or .json file with
// a list of maps.
bool cases_read(arena_t *arena, const char *path, case_list_t *cases, error_info_t *error);
