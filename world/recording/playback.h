// Reads a recording's commands and interventions, in order. Together with the scenario and the
// seed, they determine the whole run.
#pragma once

#include "proto/storage/mcap.h"

typedef struct {
    mcap_reader_t *reader; // NULL after the last record
    topic_t topic;
    void *next_record; // NULL until it is read
} playback_t;

bool playback_open(playback_t *playback, const char *path, error_info_t *error);
void playback_close(playback_t *playback);

// Each returns the next record if its kind, `tick` and `seat` match, and otherwise NULL. The record
// is valid until the next call.
const Shoal__Intervention *playback_pop_intervention(playback_t *playback, int64_t tick);
const command_t *playback_pop_command(playback_t *playback, int64_t tick, uint32_t seat);

#define ANY_SEAT UINT32_MAX

// Returns the tick of the next record, or INT64_MAX if there is none. A truncated or corrupt
// recording ends at its last readable record.
int64_t playback_peek_tick(playback_t *playback);
