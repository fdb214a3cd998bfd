// An index of a recording, built in one pass and extended as the file grows. It holds the location
// of each chunk, and an overview of the whole run in bounded memory.
#pragma once

#include "cli/console/frame_series.h"
#include "proto/storage/mcap.h"

typedef struct {
    uint64_t offset;
    double first_s, last_s; // The time range of the chunk's poses and receptions.
    double last_frame_s;    // -1 if the chunk holds no poses.
    size_t reception_count, size_bytes;
} chunk_info_t;

typedef struct {
    double time_s;
    uint32_t vehicle_index;
    bool has_route, has_grid;
    bytes_t packed;
} plan_record_t;

typedef struct {
    arena_t *arena;
    const char *path;
    mcap_reader_t *reader, *seek_reader;
    mcap_status_t status; // MCAP_OK while more data can be read without waiting.
    const Shoal__Run *run;
    json_t *summary; // NULL until the run has ended.
    double end_s;    // The time of the last frame.

    LIST_OF(chunk_info_t) chunks;
    LIST_OF(plan_record_t) plans;
    json_t *events;
    size_t omitted_event_count;
    frame_series_t overview; // Holds one frame in every `stride`.
    size_t stride, frame_count;

    // If set, this is called once for each message of /truth and /packets, when it is indexed.
    void (*observer)(void *context, topic_t topic, const void *message);
    void *context;
} recording_index_t;

// Opens the recording at `path` and reads its Run message. Returns NULL on failure.
recording_index_t *recording_index_open(const char *path, error_info_t *error);
void recording_index_close(recording_index_t **recording);

// Indexes further messages, for at most about `time_budget_s` of wall-clock time.
void recording_index_update(recording_index_t *recording, double time_budget_s);

// Returns whether a `message` of /truth or /packets is consistent with the run's bodies.
bool recording_index_validate_message(const recording_index_t *recording, topic_t topic,
                                      const void *message);

// Returns whether events of `kind` are key events, which the timeline and the report show.
bool recording_index_is_key_event(const char *kind);

// Returns the run's bodies, chart and vehicle equipment, without its models and scenario text.
json_t *recording_index_run_to_json(const recording_index_t *recording, const char *title);

// The amount of history that a client has already received.
typedef struct {
    size_t stride, frame_count, event_count;
} history_cursor_t;

// Returns the overview frames and the events after `cursor`. If the overview has been decimated
// since, all of its frames are returned.
json_t *recording_index_history_to_json(const recording_index_t *recording,
                                        history_cursor_t cursor);
