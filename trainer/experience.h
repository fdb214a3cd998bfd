// Collects samples from a running world into an experience file, and reads such files.
//
// The file is the 8 bytes "SHOALXP1", then each packed shoal.Sample after its length in 4
// little-endian bytes.
#pragma once

#include "trainer/training.h"

typedef LIST_OF(Shoal__Sample *) sample_list_t;

// Connects to the options' `world_endpoint`, and writes its samples to `path` until the run ends.
bool experience_collect(training_t *training, const char *path, error_info_t *error);

// Appends the samples in `path` to `samples`. A truncated file yields its complete samples.
bool experience_read(arena_t *arena, const char *path, sample_list_t *samples, error_info_t *error);
