// The names of a scenario's stages, which its coordinator supplies. Outside the coordinator, a
// stage is an index into this list, and that index is also the value of a message's `stage` field.
#pragma once

#include <stdint.h>

enum { NO_STAGE = 0 };

#define NO_STAGE_NAME "none"

typedef struct {
    const char *const *names; // NO_STAGE_NAME, then the name of each stage, then NULL.
    uint32_t last_index;      // Equal to the number of stages, since NO_STAGE is not one.
} stage_list_t;
