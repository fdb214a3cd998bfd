#include "cli/console/scene.h"

// Limits on the contents of one scene, and on the bytes read to build it.
enum { MAX_SCENE_POSES = 12000, MAX_TRAIL_POSES = 30000, MAX_FRAMES = 240, MAX_RECEPTIONS = 20000 };
enum { MAX_PLAN_BYTES = 1 << 20, MAX_READ_BYTES = 20 << 20 };

// A paced run has many small chunks. Seeking to one costs about as much as decompressing this many
// bytes.
enum { CHUNK_OVERHEAD_BYTES = 8 << 10 };

// A packet is recorded on arrival but drawn from its send time, so a scene reads this far past its
// end.
#define MAX_PACKET_TRANSIT_S 10.0

// The link matrix covers a window of several medium-access cycles.
#define MIN_LINK_WINDOW_S 60.0
#define LINK_WINDOW_PER_VEHICLE_S 6.0

enum { FLOATS_PER_RECEPTION = 5 };

typedef struct {
    arena_t *arena;
    recording_index_t *recording;
    double start_s, end_s;
    double trail_start_s, receptions_start_s;
    double frame_interval_s, next_frame_s; // Frames before `next_frame_s` are skipped.
    frame_series_t trail, frames;
    LIST_OF(float) receptions;
} scene_t;

static double get_last_time_s(const frame_series_t *frames) {
    return frames->count ? frames->times_s[frames->count - 1] : -INFINITY;
}

static bool has_all_frames(const scene_t *scene) {
    return get_last_time_s(&scene->frames) >= scene->end_s ||
           scene->frames.count == scene->frames.capacity;
}

// Adds `poses` to the trail or the frames. The first frame is the last one at or before `start_s`.
static void add_poses(scene_t *scene, const Shoal__Poses *poses) {
    double time_s = poses->time_s;
    if (time_s <= scene->start_s) {
        if (time_s >= scene->trail_start_s && scene->trail.count < scene->trail.capacity)
            frame_series_append(&scene->trail, poses);
        scene->frames.count = 0;
    } else if (has_all_frames(scene) || time_s < min_double(scene->next_frame_s, scene->end_s)) {
        return;
    }
    frame_series_append(&scene->frames, poses);
    scene->next_frame_s = time_s + scene->frame_interval_s;
}

// Times are relative to `start_s`, so that a float keeps their precision however long the run is.
static void add_reception(scene_t *scene, const Shoal__Passage *passage) {
    if (passage->end_s < scene->receptions_start_s || passage->sent_s > scene->end_s)
        return;
    const double row[FLOATS_PER_RECEPTION] = {passage->sent_s - scene->start_s,
                                              passage->end_s - scene->start_s, passage->sender,
                                              passage->receiver, passage->fate};
    for (size_t i = 0; i < FLOATS_PER_RECEPTION; i++)
        *LIST_PUSH(scene->arena, scene->receptions) = (float)row[i];
}

static void read_chunk(scene_t *scene, const chunk_info_t *chunk) {
    recording_index_t *recording = scene->recording;
    topic_t topic;
    void *message;
    mcap_seek_chunk(recording->seek_reader, chunk->offset);
    while (mcap_read_message(recording->seek_reader, 1U << TOPIC_TRUTH | 1U << TOPIC_PACKETS,
                             &topic, &message) == MCAP_OK &&
           recording_index_validate_message(recording, topic, message))
        if (topic == TOPIC_TRUTH)
            add_poses(scene, message);
        else
            add_reception(scene, message);
}

// Returns the index of the first chunk that begins after `time_s`, or the chunk count.
static size_t find_chunk_after(const recording_index_t *recording, double time_s) {
    size_t low = 0, high = recording->chunks.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (recording->chunks.items[middle].first_s <= time_s)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Reads the chunks before `end_index` for the trail and the link matrix, as far back as the limits
// allow, and always far enough to find one frame.
static void read_preceding_chunks(scene_t *scene, size_t end_index) {
    const chunk_info_t *chunks = scene->recording->chunks.items;
    size_t first_index = end_index, reception_count = 0, total_bytes = 0;
    for (; first_index > 0; first_index--) {
        const chunk_info_t *previous = &chunks[first_index - 1];
        if (total_bytes >= MAX_READ_BYTES || reception_count >= MAX_RECEPTIONS) {
            scene->receptions_start_s =
                clamp(previous->last_s, scene->receptions_start_s, scene->start_s);
            break;
        }
        if (previous->last_s < min_double(scene->trail_start_s, scene->receptions_start_s))
            break;
        reception_count += previous->reception_count;
        total_bytes += previous->size_bytes + CHUNK_OVERHEAD_BYTES;
    }
    size_t frame_end_index = first_index;
    while (frame_end_index > 0 && chunks[frame_end_index - 1].last_frame_s < 0)
        frame_end_index--;
    if (frame_end_index > 0)
        read_chunk(scene, &chunks[frame_end_index - 1]);
    for (size_t i = first_index; i < end_index; i++)
        read_chunk(scene, &chunks[i]);
}

// Reads the chunks from `first_index` on, and shortens the scene if they exceed the limits.
static void read_following_chunks(scene_t *scene, size_t first_index) {
    const recording_index_t *recording = scene->recording;
    size_t total_bytes = 0, reception_count = 0;
    for (size_t i = first_index; i < recording->chunks.count; i++) {
        const chunk_info_t *chunk = &recording->chunks.items[i];
        bool is_over_budget = total_bytes >= MAX_READ_BYTES || reception_count >= MAX_RECEPTIONS;
        if (is_over_budget)
            scene->end_s = min_double(scene->end_s, chunk->first_s);
        bool needs_packets =
            !is_over_budget && chunk->first_s <= scene->end_s + MAX_PACKET_TRANSIT_S;
        if (!needs_packets && has_all_frames(scene))
            break;
        if ((needs_packets && chunk->reception_count) ||
            (!has_all_frames(scene) &&
             chunk->last_frame_s >= min_double(scene->next_frame_s, scene->end_s))) {
            read_chunk(scene, chunk);
            total_bytes += chunk->size_bytes + CHUNK_OVERHEAD_BYTES;
            reception_count += chunk->reception_count;
        }
    }
}

// Returns each vehicle's route and grid at `start_s`, then every later change. Shortens the scene
// if the changes exceed MAX_PLAN_BYTES.
static json_t *build_plans_json(scene_t *scene) {
    const plan_record_t *plans = scene->recording->plans.items;
    size_t vehicle_count = scene->recording->run->n_outfits, end_index = 0, total_bytes = 0;
    size_t *route_indices = ARENA_NEW(scene->arena, size_t, vehicle_count),
           *grid_indices = ARENA_NEW(scene->arena, size_t, vehicle_count);
    for (; end_index < scene->recording->plans.count && plans[end_index].time_s <= scene->end_s;
         end_index++) {
        const plan_record_t *plan = &plans[end_index];
        if (plan->time_s > scene->start_s) {
            total_bytes += plan->packed.len + 100;
            if (total_bytes > MAX_PLAN_BYTES)
                scene->end_s = plan->time_s;
            continue;
        }
        if (plan->has_route)
            route_indices[plan->vehicle_index] = end_index;
        if (plan->has_grid)
            grid_indices[plan->vehicle_index] = end_index;
    }
    json_t *list = json_array();
    message_buffer_t buffer = {0};
    for (size_t i = 0; i < end_index; i++) {
        const plan_record_t *plan = &plans[i];
        if (plan->time_s <= scene->start_s && route_indices[plan->vehicle_index] != i &&
            grid_indices[plan->vehicle_index] != i)
            continue;
        json_t *json = message_to_json(
            message_buffer_unpack(&buffer, scene->arena, &shoal__plan__descriptor, plan->packed));
        json_object_set_new(json, "time_s", json_real(plan->time_s));
        json_array_append_new(list, json);
    }
    return list;
}

json_t *scene_build_json(recording_index_t *recording, double start_s, double duration_s) {
    const Shoal__Run *run = recording->run;
    double period_s = max_double(run->every_s, run->step_s);
    size_t frame_count = (size_t)clamp(MAX_SCENE_POSES / (double)run->n_ids, 2, MAX_FRAMES),
           trail_frame_count = (size_t)clamp(MAX_TRAIL_POSES / (double)run->n_ids, 2, MAX_FRAMES);
    double link_window_s =
        max_double(MIN_LINK_WINDOW_S, LINK_WINDOW_PER_VEHICLE_S * (double)run->n_outfits);
    scene_t scene = {.arena = arena_new(),
                     .recording = recording,
                     .start_s = clamp(start_s, 0, recording->end_s)};
    scene.end_s = min_double(scene.start_s + duration_s, recording->end_s);
    scene.trail_start_s = scene.start_s - (double)trail_frame_count * period_s;
    scene.receptions_start_s = scene.start_s - (run->lists_packets ? link_window_s : 0);
    scene.frame_interval_s = (scene.end_s - scene.start_s) / (double)frame_count;
    scene.trail =
        frame_series_new(scene.arena, run->n_ids, FRAME_COLUMNS_TRAIL, trail_frame_count + 2);
    scene.frames = frame_series_new(scene.arena, run->n_ids, FRAME_COLUMNS_ALL, frame_count + 3);

    json_t *plans = build_plans_json(&scene);
    size_t next_chunk_index = find_chunk_after(recording, scene.start_s);
    read_preceding_chunks(&scene, next_chunk_index);
    read_following_chunks(&scene, next_chunk_index);
    scene.end_s = clamp(get_last_time_s(&scene.frames), scene.start_s, scene.end_s);
    json_t *json = json_pack(
        "{sf sf sf so so so so}", "from_s", scene.start_s, "to_s", scene.end_s, "link_window_s",
        scene.start_s - scene.receptions_start_s, "trail", frame_series_to_json(&scene.trail, 0),
        "frames", frame_series_to_json(&scene.frames, 0), "passages",
        bytes_to_base64_json(scene.receptions.items, scene.receptions.count * sizeof(float)),
        "plans", plans);
    arena_destroy(&scene.arena);
    return json;
}
