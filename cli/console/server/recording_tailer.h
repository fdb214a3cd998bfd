// Keeps the index of a run directory's recording up to date as the file grows, and reopens it when
// --resume or --force replaces the file.
#pragma once

#include "cli/console/recording_index.h"

#include <sys/types.h>

typedef struct {
    arena_t *arena;
    const char *directory; // NULL while waiting for a run in `parent_directory`.
    const char *parent_directory;
    struct timespec start_time; // Runs that ended before this time are ignored.

    recording_index_t *recording; // NULL until the recording can be read.
    ino_t inode;
    int generation; // The number of recordings opened so far.
    bool is_live, was_live;
} recording_tailer_t;

// Indexes new data for one time slice. Returns whether more can be read without waiting. While
// `tailer->recording` is NULL, `error` gives the reason.
bool recording_tailer_poll(recording_tailer_t *tailer, error_info_t *error);

// Returns whether the run has ended, or its world has died, and the whole recording has been read.
bool recording_tailer_is_done(const recording_tailer_t *tailer);
