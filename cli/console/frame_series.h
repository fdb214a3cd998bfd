// A series of recorded poses in the console page's format: floats indexed by frame, column and
// body.
#pragma once

#include "cli/console/message_json.h"

// The number of leading columns that a series stores.
typedef enum { FRAME_COLUMNS_TRAIL = 4, FRAME_COLUMNS_ALL = 16 } frame_columns_t;

typedef struct {
    size_t body_count, count, capacity;
    frame_columns_t column_count;
    double *times_s;
    float *values;
} frame_series_t;

frame_series_t frame_series_new(arena_t *arena, size_t body_count, frame_columns_t column_count,
                                size_t capacity);

// Returns whether `poses` has a finite time, and column lengths that are valid for `body_count`
// bodies.
bool frame_series_validate_poses(const Shoal__Poses *poses, size_t body_count);

// Appends one frame, with NaN for missing values. The series must have spare capacity.
void frame_series_append(frame_series_t *frames, const Shoal__Poses *poses);

// Halves the series by keeping the frames with even indices.
void frame_series_decimate(frame_series_t *frames);

// Returns the frames from `first_index` on, with their values in base64.
json_t *frame_series_to_json(const frame_series_t *frames, size_t first_index);
