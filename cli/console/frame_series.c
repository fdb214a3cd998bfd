#include "cli/console/frame_series.h"

#include <string.h>

enum { REQUIRED_COLUMN_COUNT = 5 }; // Every body has a value in these leading columns.

// Each column is a field of shoal.Poses or of shoal.Beliefs.
static const char *const column_names[FRAME_COLUMNS_ALL] = {"north_m",
                                                            "east_m",
                                                            "depth_m",
                                                            "sonar_on",
                                                            "heading_deg",
                                                            "speed_mps",
                                                            "lost",
                                                            "north_error_m",
                                                            "east_error_m",
                                                            "depth_error_m",
                                                            "heading_error_deg",
                                                            "speed_error_mps",
                                                            "target_north_m",
                                                            "target_east_m",
                                                            "stage",
                                                            "leader"};

typedef struct {
    const void *values;
    size_t count;
    ProtobufCType type;
} column_t;

static column_t find_column(const Shoal__Poses *poses, const char *name) {
    const char *message = (const char *)poses;
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field_by_name(&shoal__poses__descriptor, name);
    if (!field) {
        message = (const char *)poses->beliefs;
        field = protobuf_c_message_descriptor_get_field_by_name(&shoal__beliefs__descriptor, name);
    }
    return message ? (column_t){*(const void *const *)(message + field->offset),
                                *(const size_t *)(message + field->quantifier_offset), field->type}
                   : (column_t){0};
}

// Returns the value of `column` for a body, or NaN if the column has none.
static float get_column_value(column_t column, size_t body_index) {
    if (body_index >= column.count)
        return NAN;
    if (column.type == PROTOBUF_C_TYPE_DOUBLE)
        return (float)((const double *)column.values)[body_index];
    if (column.type == PROTOBUF_C_TYPE_FLOAT)
        return ((const float *)column.values)[body_index];
    return (float)((const int32_t *)column.values)[body_index];
}

frame_series_t frame_series_new(arena_t *arena, size_t body_count, frame_columns_t column_count,
                                size_t capacity) {
    size_t value_count = capacity * column_count * body_count;
    return (frame_series_t){.body_count = body_count,
                            .capacity = capacity,
                            .column_count = column_count,
                            .times_s = ARENA_NEW(arena, double, capacity),
                            .values = ARENA_NEW(arena, float, value_count)};
}

bool frame_series_validate_poses(const Shoal__Poses *poses, size_t body_count) {
    bool is_valid = isfinite(poses->time_s);
    for (size_t i = 0; i < FRAME_COLUMNS_ALL; i++) {
        size_t count = find_column(poses, column_names[i]).count;
        is_valid &= i < REQUIRED_COLUMN_COUNT ? count == body_count : count <= body_count;
    }
    return is_valid;
}

static float *get_frame(const frame_series_t *frames, size_t index) {
    return frames->values + index * frames->column_count * frames->body_count;
}

void frame_series_append(frame_series_t *frames, const Shoal__Poses *poses) {
    assert(frames->count < frames->capacity);
    float *out = get_frame(frames, frames->count);
    frames->times_s[frames->count++] = poses->time_s;
    for (size_t i = 0; i < frames->column_count; i++) {
        column_t column = find_column(poses, column_names[i]);
        for (size_t body_index = 0; body_index < frames->body_count; body_index++)
            *out++ = get_column_value(column, body_index);
    }
}

void frame_series_decimate(frame_series_t *frames) {
    frames->count = (frames->count + 1) / 2;
    for (size_t i = 1; i < frames->count; i++) {
        frames->times_s[i] = frames->times_s[2 * i];
        memcpy(get_frame(frames, i), get_frame(frames, 2 * i),
               frames->column_count * frames->body_count * sizeof(float));
    }
}

json_t *frame_series_to_json(const frame_series_t *frames, size_t first_index) {
    json_t *times = json_array(), *columns = json_array();
    for (size_t i = first_index; i < frames->count; i++)
        json_array_append_new(times, json_real(frames->times_s[i]));
    for (size_t i = 0; i < frames->column_count; i++)
        json_array_append_new(columns, json_string(column_names[i]));
    size_t value_count = json_array_size(times) * frames->column_count * frames->body_count;
    return json_pack(
        "{so so so}", "times_s", times, "columns", columns, "values",
        bytes_to_base64_json(get_frame(frames, first_index), value_count * sizeof(float)));
}
