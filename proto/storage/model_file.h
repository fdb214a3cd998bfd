// Builds, reads and writes trained models, and finds the one that a behaviour requires.
#pragma once

#include "proto/messages.h"

enum { MODEL_VERSION = 1, MODEL_MAX_BYTES = 16 << 20 };

typedef Shoal__Model model_t;

// A model that a behaviour's settings require.
typedef struct {
    const char *purpose;
    const char *const *path; // the bound key that names it
    // Returns whether the behaviour supports the model's method, inputs and sizes. The error
    // message is a clause, to which the caller adds the path.
    bool (*is_compatible)(const model_t *model, error_info_t *error);
} model_requirement_t;

// Returns a model with `network_count` empty networks, for model_set_network to fill. `inputs` and
// `outputs` are terminated by NULL. Neither function copies its arguments.
model_t *model_new(arena_t *arena, const char *purpose, const char *method,
                   const char *const *inputs, const char *const *outputs, size_t network_count);
void model_set_network(model_t *model, size_t index, const uint32_t *sizes, size_t size_count,
                       const float *weights, size_t weight_count);

// Returns NULL if the file is unreadable, truncated or corrupt, or has a newer format.
model_t *model_read_file(arena_t *arena, const char *path, error_info_t *error);
bool model_write_file(arena_t *arena, const model_t *model, const char *path, error_info_t *error);

// Returns the hash of the serialised model, which is also its file's checksum.
uint64_t model_compute_hash(arena_t *arena, const model_t *model);

// A helper for `is_compatible`. Returns whether `actual` equals the NULL-terminated list
// `expected`. `label` names an item in the error message.
bool model_names_match(const char *label, char *const *actual, size_t actual_count,
                       const char *const *expected, error_info_t *error);

// Returns the briefing's model for `purpose`, or NULL if it has none.
const model_t *briefing_find_model(const briefing_t *briefing, const char *purpose);
