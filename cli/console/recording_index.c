#include "cli/console/recording_index.h"

#include "core/os/process.h"
#include "proto/belief.h"
#include "runner/recorded_run.h"

#include <ctype.h>
#include <string.h>

enum { MAX_OVERVIEW_POSES = 60000, MIN_OVERVIEW_FRAMES = 8, MAX_MINOR_EVENTS = 20000 };

#define INDEXED_TOPICS                                                                             \
    (1U << TOPIC_TRUTH | 1U << TOPIC_PACKETS | 1U << TOPIC_EVENTS | 1U << TOPIC_PLANS |            \
     1U << TOPIC_SUMMARY)

static bool is_run_valid(const Shoal__Run *run) {
    bool is_valid = run->n_kinds == run->n_ids && run->n_radius_m == run->n_ids && run->n_outfits &&
                    run->n_outfits <= run->n_ids && run->chart && run->goal && run->every_s > 0;
    for (size_t i = 0; i < run->n_outfits; i++)
        is_valid &= !run->outfits[i]->convoy || run->outfits[i]->convoy->leader < run->n_outfits;
    return is_valid;
}

recording_index_t *recording_index_open(const char *path, error_info_t *error) {
    arena_t *arena = arena_new();
    recording_index_t *recording = ARENA_NEW(arena, recording_index_t, 1);
    recording->arena = arena;
    recording->path = arena_printf(arena, "%s", path);
    recording->reader = mcap_reader_open(path, error);
    recording->seek_reader = recording->reader ? mcap_reader_open(path, error) : NULL;
    recording->run =
        recording->seek_reader ? recorded_run_read(arena, recording->reader, path, error) : NULL;
    if (recording->run && !is_run_valid(recording->run)) {
        error_set_bad_input(error, "%s is damaged", path);
        recording->run = NULL;
    }
    if (!recording->run) {
        recording_index_close(&recording);
        return NULL;
    }
    size_t body_count = recording->run->n_ids;
    size_t frame_pair_count =
        (size_t)max_double(MAX_OVERVIEW_POSES / (double)body_count, MIN_OVERVIEW_FRAMES) / 2;
    recording->overview =
        frame_series_new(arena, body_count, FRAME_COLUMNS_TRAIL, 2 * frame_pair_count);
    recording->stride = 1;
    recording->events = json_array();
    return recording;
}

void recording_index_close(recording_index_t **recording) {
    if (!*recording)
        return;
    mcap_reader_close(&(*recording)->reader);
    mcap_reader_close(&(*recording)->seek_reader);
    json_decref((*recording)->events);
    json_decref((*recording)->summary);
    arena_t *arena = (*recording)->arena;
    arena_destroy(&arena);
    *recording = NULL;
}

bool recording_index_validate_message(const recording_index_t *recording, topic_t topic,
                                      const void *message) {
    if (topic == TOPIC_TRUTH)
        return frame_series_validate_poses(message, recording->run->n_ids);
    const Shoal__Passage *passage = message;
    size_t vehicle_count = recording->run->n_outfits;
    return passage->sender < vehicle_count && passage->receiver < vehicle_count &&
           (unsigned)passage->fate < FATE_COUNT && passage->range_m >= 0 &&
           isfinite(passage->range_m);
}

// Returns the entry of the chunk being read, adding it if it is new, and extends its time range.
static chunk_info_t *update_current_chunk(recording_index_t *recording) {
    mcap_position_t position = mcap_get_position(recording->reader);
    size_t chunk_count = recording->chunks.count;
    if (!chunk_count || recording->chunks.items[chunk_count - 1].offset != position.chunk_offset)
        *LIST_PUSH(recording->arena, recording->chunks) =
            (chunk_info_t){.offset = position.chunk_offset,
                           .first_s = position.time_s,
                           .last_frame_s = -1,
                           .size_bytes = position.chunk_bytes};
    chunk_info_t *chunk = &recording->chunks.items[recording->chunks.count - 1];
    chunk->last_s = position.time_s;
    return chunk;
}

static void index_poses(recording_index_t *recording, const Shoal__Poses *poses) {
    update_current_chunk(recording)->last_frame_s = poses->time_s;
    recording->end_s = poses->time_s;
    bool is_overview_frame = recording->frame_count % recording->stride == 0;
    recording->frame_count++;
    if (!is_overview_frame)
        return;
    if (recording->overview.count == recording->overview.capacity) {
        frame_series_decimate(&recording->overview);
        recording->stride *= 2;
    }
    frame_series_append(&recording->overview, poses);
}

bool recording_index_is_key_event(const char *kind) {
    static const char *const kinds[] = {
        "stage",         "fault",    "fault_end", "detect",    "capture",   "collision", "grounded",
        "battery_empty", "failsafe", "leader",    "lost_link", "route_end", "end"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(kind, kinds[i]) == 0)
            return true;
    return false;
}

// Key events have a higher limit, so that frequent minor events cannot displace them from the
// timeline.
static void index_event(recording_index_t *recording, const Shoal__Event *event) {
    size_t capacity =
        recording_index_is_key_event(event->kind) ? 5 * MAX_MINOR_EVENTS : MAX_MINOR_EVENTS;
    if (json_array_size(recording->events) < capacity)
        json_array_append_new(recording->events, message_to_json(event));
    else
        recording->omitted_event_count++;
}

static bool index_plan(recording_index_t *recording, const Shoal__Plan *plan) {
    if (plan->vehicle >= recording->run->n_outfits || !belief_is_plan_valid(plan))
        return false;
    bytes_t packed = {protobuf_c_message_get_packed_size(&plan->base), NULL};
    packed.data = arena_alloc(recording->arena, packed.len + 1, 1);
    protobuf_c_message_pack(&plan->base, packed.data);
    *LIST_PUSH(recording->arena, recording->plans) =
        (plan_record_t){mcap_get_position(recording->reader).time_s, plan->vehicle, plan->route,
                        plan->grid, packed};
    return true;
}

static bool index_message(recording_index_t *recording, topic_t topic, const void *message) {
    switch (topic) {
    case TOPIC_SUMMARY:
        json_decref(recording->summary);
        recording->summary = json_loads(((const Shoal__Summary *)message)->json, 0, NULL);
        return recording->summary != NULL;
    case TOPIC_EVENTS:
        index_event(recording, message);
        return true;
    case TOPIC_PLANS:
        return index_plan(recording, message);
    default:
        if (!recording_index_validate_message(recording, topic, message))
            return false;
        if (topic == TOPIC_TRUTH)
            index_poses(recording, message);
        else
            update_current_chunk(recording)->reception_count++;
        if (recording->observer)
            recording->observer(recording->context, topic, message);
        return true;
    }
}

void recording_index_update(recording_index_t *recording, double time_budget_s) {
    if (recording->status == MCAP_EOF || recording->status == MCAP_CORRUPT)
        return;
    double deadline_s = process_get_monotonic_time_s() + time_budget_s;
    topic_t topic;
    void *message;
    do {
        recording->status = mcap_read_message(recording->reader, INDEXED_TOPICS, &topic, &message);
        if (recording->status == MCAP_OK && !index_message(recording, topic, message))
            recording->status = MCAP_CORRUPT;
    } while (recording->status == MCAP_OK &&
             (topic != TOPIC_TRUTH || process_get_monotonic_time_s() < deadline_s));
}

static json_t *names_to_json(const char *const *names) {
    json_t *list = json_array();
    for (; *names; names++)
        json_array_append_new(list, json_string(*names));
    return list;
}

// Release 0.1.0 recorded no names. Its stages are the values of the Stage enum, whose names are
// those of the outputs in upper case, with a prefix.
static json_t *stage_names_to_json(const Shoal__Run *run) {
    json_t *list = json_array();
    for (size_t i = 0; i < run->n_stage_names; i++)
        json_array_append_new(list, text_to_json(run->stage_names[i]));
    for (size_t i = 0; !run->n_stage_names && i < shoal__stage__descriptor.n_values; i++) {
        char name[32];
        snprintf(name, sizeof name, "%s",
                 shoal__stage__descriptor.values[i].name + strlen("STAGE_"));
        for (char *cursor = name; *cursor; cursor++)
            *cursor = (char)tolower((unsigned char)*cursor);
        json_array_append_new(list, json_string(name));
    }
    return list;
}

json_t *recording_index_run_to_json(const recording_index_t *recording, const char *title) {
    Shoal__Run run = *recording->run;
    run.n_models = 0;
    run.scenario_yaml = "";
    run.editable_scenario_yaml = "";
    json_t *json = message_to_json(&run);
    json_object_set_new(json, "title", text_to_json(title));
    json_object_set_new(json, "fates", names_to_json(fate_names));
    json_object_del(json, "stage_names");
    json_object_set_new(json, "stages", stage_names_to_json(recording->run));
    return json;
}

json_t *recording_index_history_to_json(const recording_index_t *recording,
                                        history_cursor_t cursor) {
    static const char *const status_names[] = {[MCAP_OK] = "reading",
                                               [MCAP_EOF] = "finished",
                                               [MCAP_TRUNCATED] = "unfinished",
                                               [MCAP_CORRUPT] = "damaged"};
    size_t first_frame_index =
        cursor.stride == recording->stride && cursor.frame_count <= recording->overview.count
            ? cursor.frame_count
            : 0;
    json_t *events = json_array();
    for (size_t i = cursor.event_count; i < json_array_size(recording->events); i++)
        json_array_append(events, json_array_get(recording->events, i));
    return json_pack("{ss sf sI sI so so sI sO?}", "state", status_names[recording->status],
                     "end_s", recording->end_s, "stride", (json_int_t)recording->stride, "first",
                     (json_int_t)first_frame_index, "overview",
                     frame_series_to_json(&recording->overview, first_frame_index), "events",
                     events, "omitted_event_count", (json_int_t)recording->omitted_event_count,
                     "summary", recording->summary);
}
