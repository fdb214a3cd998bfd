#include "world/recording/recorder.h"

#include "core/version.h"
#include "proto/conversion/chart.h"
#include "proto/storage/mcap.h"
#include "proto/storage/message_strings.h"
#include "world/recording/belief_errors.h"
#include "world/recording/foxglove.h"

enum {
    PACKETS_AUTO,
    PACKETS_ALL,
    PACKETS_COUNTS,
    AUTO_PACKETS_MAX_VEHICLES = 64,
    POSE_COLUMN_COUNT = 7
};

static const char *const packet_detail_names[] = {"auto", "all", "counts", NULL};

static const setting_t record_keys[] = {
    KEY_BOOL("enabled", struct record_settings, enabled, "true",
             "Whether to write the recording, run.mcap."),
    KEY_DOUBLE("every_s", struct record_settings, every_s, "1", 1e-4, MAX_DURATION_S,
               "Interval between recorded poses. The first and last ticks are always recorded."),
    KEY_CHOICE("packets", struct record_settings, packets, "auto", packet_detail_names,
               "Packet detail to record: `all` for every packet's outcome at every receiver, or "
               "`counts` for totals only. `auto` selects `all` for up to 64 vehicles."),
    {0}};

const setting_t recorder_keys[] = {
    KEY_GROUP("record", recorder_settings_t, record, record_keys,
              "Settings of the recording. They never change a result."),
    {0}};

struct recorder {
    mcap_writer_t *writer;
    arena_t *repair_arena; // holds the copies of messages with invalid strings
    const world_t *world;
    const world_state_t *state;
    double pose_period_s;
    bool records_packets;
    int64_t next_pose_tick, last_pose_tick;
    Shoal__Poses poses;
    belief_errors_t *belief_errors;
    Foxglove__PosesInFrame *foxglove_frame;
};

// Writes a message that may have strings, which must be valid UTF-8 in a recording.
static void write_message_with_strings(recorder_t *recorder, topic_t topic, double time_s,
                                       const void *message) {
    mcap_write_message(recorder->writer, topic, time_s,
                       message_strings_repair(recorder->repair_arena, message));
}

static void on_event(void *context, const char *kind, const char *id, const char *detail) {
    recorder_t *recorder = context;
    Shoal__Event event = SHOAL__EVENT__INIT;
    event.time_s = recorder->state->time_s;
    event.kind = (char *)kind;
    event.id = (char *)id;
    event.detail = (char *)detail;
    write_message_with_strings(recorder, TOPIC_EVENTS, event.time_s, &event);
}

static void on_passage(void *context, const Shoal__Passage *passage) {
    recorder_t *recorder = context;
    mcap_write_message(recorder->writer, TOPIC_PACKETS, recorder->state->time_s, passage);
}

static void write_run_header(recorder_t *recorder, arena_t *arena, Shoal__Run run) {
    const world_state_t *state = recorder->state;
    run.format_version = RECORDING_VERSION;
    run.product_version = SHOAL_VERSION;
    run.step_s = state->step_s;
    run.every_s = recorder->pose_period_s;
    run.lists_packets = recorder->records_packets;
    run.n_ids = run.n_kinds = run.n_radius_m = state->body_count;
    run.ids = ARENA_NEW(arena, char *, state->body_count);
    run.kinds = ARENA_NEW(arena, body_kind_t, state->body_count);
    run.radius_m = ARENA_NEW(arena, double, state->body_count);
    for (size_t i = 0; i < state->body_count; i++) {
        run.ids[i] = (char *)state->bodies[i].id;
        run.kinds[i] = state->bodies[i].kind;
        run.radius_m[i] = state->bodies[i].radius_m;
    }
    run.chart = chart_to_message(arena, &state->chart);
    write_message_with_strings(recorder, TOPIC_RUN, 0, &run);
}

static Shoal__Poses allocate_poses(arena_t *arena, size_t body_count) {
    Shoal__Poses poses = SHOAL__POSES__INIT;
    double **columns[POSE_COLUMN_COUNT] = {&poses.north_m,  &poses.east_m,    &poses.depth_m,
                                           &poses.roll_deg, &poses.pitch_deg, &poses.heading_deg,
                                           &poses.speed_mps};
    for (size_t i = 0; i < POSE_COLUMN_COUNT; i++)
        *columns[i] = ARENA_NEW(arena, double, body_count);
    poses.n_north_m = poses.n_east_m = poses.n_depth_m = poses.n_roll_deg = body_count;
    poses.n_pitch_deg = poses.n_heading_deg = poses.n_speed_mps = body_count;
    poses.n_sonar_on = poses.n_lost = body_count;
    poses.sonar_on = ARENA_NEW(arena, protobuf_c_boolean, body_count);
    poses.lost = ARENA_NEW(arena, protobuf_c_boolean, body_count);
    return poses;
}

void recorder_describe_vehicles(arena_t *arena, const briefing_t *briefings,
                                Shoal__Run *run_header) {
    run_header->goal = briefings->goal;
    run_header->n_outfits = briefings->n_ids;
    run_header->outfits = ARENA_NEW(arena, Shoal__Outfit *, briefings->n_ids);
    for (size_t i = 0; i < briefings->n_ids; i++) {
        Shoal__Outfit outfit = SHOAL__OUTFIT__INIT;
        outfit.behaviour = briefings[i].behaviour;
        outfit.hull = briefings[i].hull;
        outfit.modem = briefings[i].modem;
        outfit.sonar = briefings[i].sonar;
        outfit.convoy = briefings[i].convoy;
        run_header->outfits[i] = arena_copy(arena, &outfit, sizeof outfit);
    }
}

recorder_t *recorder_new(arena_t *arena, const recorder_settings_t *settings, world_t *world,
                         const char *path, Shoal__Run run_header, error_info_t *error) {
    const world_state_t *state = world_get_state(world);
    recorder_t *recorder = ARENA_NEW(arena, recorder_t, 1);
    *recorder = (recorder_t){.writer = mcap_writer_open(path, error),
                             .repair_arena = arena,
                             .world = world,
                             .state = state,
                             .pose_period_s = settings->record.every_s,
                             .last_pose_tick = -1,
                             .poses = allocate_poses(arena, state->body_count),
                             .belief_errors = belief_errors_new(arena, state->vehicle_count),
                             .foxglove_frame = foxglove_frame_new(arena, state->body_count)};
    if (!recorder->writer)
        return NULL;
    int packet_detail = settings->record.packets;
    recorder->records_packets =
        packet_detail == PACKETS_ALL ||
        (packet_detail == PACKETS_AUTO && state->vehicle_count <= AUTO_PACKETS_MAX_VEHICLES);

    write_run_header(recorder, arena, run_header);
    return recorder;
}

void recorder_attach_world(recorder_t *recorder, world_t *world) {
    recorder->world = world;
    recorder->state = world_get_state(world);
    world_set_observer(world, (world_observer_t){recorder, on_event,
                                                 recorder->records_packets ? on_passage : NULL});
}

static void write_poses(recorder_t *recorder) {
    const world_state_t *state = recorder->state;
    Shoal__Poses *poses = &recorder->poses;
    poses->time_s = state->time_s;
    for (size_t i = 0; i < state->body_count; i++) {
        const body_t *body = &state->bodies[i];
        double roll_rad = 0, pitch_rad = 0;
        if (i < state->vehicle_count)
            dynamics_get_attitude(world_get_dynamics(recorder->world), i, &roll_rad, &pitch_rad);
        poses->north_m[i] = body->position.north;
        poses->east_m[i] = body->position.east;
        poses->depth_m[i] = body->depth_m;
        poses->roll_deg[i] = degrees(roll_rad);
        poses->pitch_deg[i] = degrees(pitch_rad);
        poses->heading_deg[i] = rad_to_compass_deg(body->heading_rad);
        poses->speed_mps[i] = body->speed_mps;
        poses->lost[i] = body->is_lost;
    }
    poses->beliefs = belief_errors_build_message(recorder->belief_errors, state->time_s);
    mcap_write_message(recorder->writer, TOPIC_TRUTH, state->time_s, poses);
    foxglove_frame_set_poses(recorder->foxglove_frame, poses);
    mcap_write_message(recorder->writer, TOPIC_POSES, state->time_s, recorder->foxglove_frame);
    recorder->last_pose_tick = state->tick;
}

void recorder_write_tick(recorder_t *recorder) {
    const world_state_t *state = recorder->state;
    if (state->tick < recorder->next_pose_tick)
        return;
    write_poses(recorder);
    int64_t frame_count = time_to_tick_floor(state->time_s, recorder->pose_period_s) + 1;
    recorder->next_pose_tick =
        time_to_tick_ceil((double)frame_count * recorder->pose_period_s, state->step_s);
}

void recorder_write_command(recorder_t *recorder, const command_t *command) {
    const world_state_t *state = recorder->state;
    // Notes are a command's only strings.
    if (command->n_notes)
        write_message_with_strings(recorder, TOPIC_COMMANDS, state->time_s, command);
    else
        mcap_write_message(recorder->writer, TOPIC_COMMANDS, state->time_s, command);

    // Plans are repeated on a separate topic, so that a viewer need not unpack the commands.
    if (command->plan)
        mcap_write_message(recorder->writer, TOPIC_PLANS, state->time_s, command->plan);
    if (command->seat >= state->vehicle_count)
        return;
    belief_errors_record_command(recorder->belief_errors, state, command);
    if (command->sonar_case)
        recorder->poses.sonar_on[command->seat] = command->sonar_on;
}

void recorder_write_intervention(recorder_t *recorder, const Shoal__Intervention *intervention) {
    write_message_with_strings(recorder, TOPIC_INTERVENTIONS, recorder->state->time_s,
                               intervention);
}

bool recorder_flush(recorder_t *recorder, error_info_t *error) {
    return mcap_writer_flush(recorder->writer, error);
}

bool recorder_finish(recorder_t **handle, const run_result_t *result, const char *summary_json,
                     error_info_t *error) {
    recorder_t *recorder = *handle;
    if (!recorder)
        return true;
    if (recorder->last_pose_tick < recorder->state->tick)
        write_poses(recorder);
    Shoal__Summary summary = SHOAL__SUMMARY__INIT;
    summary.json = (char *)summary_json;
    summary.tick = result->tick;
    summary.digest = (char *)result->digest;
    mcap_write_message(recorder->writer, TOPIC_SUMMARY, recorder->state->time_s, &summary);
    *handle = NULL;
    return mcap_writer_close(&recorder->writer, error);
}

void recorder_close(recorder_t **recorder) {
    error_info_t ignored_error;
    if (*recorder)
        mcap_writer_close(&(*recorder)->writer, &ignored_error);
    *recorder = NULL;
}
