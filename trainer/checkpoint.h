// Saves and restores a training's whole state, which is a list of memory regions, in one file.
#pragma once

#include "core/arena.h"

#include <stdint.h>

typedef struct {
    void *data;
    size_t size;
} memory_region_t;

typedef struct {
    arena_t *arena;
    const char *path;
    uint64_t signature; // a hash of every input that affects the training
    LIST_OF(memory_region_t) regions;
} checkpoint_t;

// Replaces the file atomically, so a killed process leaves the previous checkpoint intact.
bool checkpoint_save(const checkpoint_t *checkpoint, error_info_t *error);

// Fills the regions from the file. Fails if its signature or checksum does not match.
bool checkpoint_load(const checkpoint_t *checkpoint, error_info_t *error);
