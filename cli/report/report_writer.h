// The signature that the reports of runs, batches and trainings share.
#pragma once

#include "core/arena.h"

// Reads the directory or model file `source`, and writes an HTML report to `path`.
typedef bool report_writer_t(arena_t *arena, const char *source, const char *path,
                             error_info_t *error);
