// Two fuzz targets for run.mcap. `container` mutates the file's bytes. `recording` mutates its
// messages, with each part's kind as the topic, then exports, reports on and replays the result.
#include "cli/commands/commands.h"
#include "cli/console/run_report.h"
#include "runner/recorded_run.h"
#include "tests/fuzz/fuzz_episode.h"
#include "tests/fuzz/fuzz_files.h"
#include "tests/fuzz/fuzz_target.h"
#include "world/recording/replay_log.h"

#include <getopt.h>
#include <string.h>
#include <zstd.h>

enum { TICK_COUNT = 200, MAX_SAMPLE_BYTES = 1 << 20 };

// Returns the fixture recording without its schemas and index, which are most of its size and are
// never read.
static bytes_t load_sample_recording(arena_t *arena) {
    bytes_t compressed =
        fuzz_read_sample_file(arena, "tests/fixtures/releases/0.1.0/follow/run.mcap.zst");
    uint8_t *file = arena_alloc(arena, MAX_SAMPLE_BYTES, 1), *end = file + MCAP_MAGIC_BYTES,
            opcode = 0;
    size_t size = ZSTD_decompress(file, MAX_SAMPLE_BYTES, compressed.data, compressed.len);
    assert(!ZSTD_isError(size));
    for (const uint8_t *record = end; opcode != MCAP_DATA_END; record += size) {
        opcode = *record;
        memcpy(&size, record + 1, sizeof size);
        size += MCAP_RECORD_HEADER_BYTES;
        if (opcode != MCAP_SCHEMA)
            end = (uint8_t *)memmove(end, record, size) + size;
    }
    return (bytes_t){(size_t)(end - file), file};
}

static bool read_messages(arena_t *arena, const char *path, fuzz_input_t *messages,
                          error_info_t *error) {
    mcap_reader_t *reader = mcap_reader_open(path, error);
    if (!reader)
        return false;
    topic_t topic;
    void *message;
    mcap_status_t status;
    while ((status = mcap_read_message(reader, ~(1U << TOPIC_POSES), &topic, &message)) == MCAP_OK)
        fuzz_input_add_message(arena, messages, topic, message);
    mcap_reader_close(&reader);
    return status == MCAP_EOF ||
           error_set_bad_input(error, "the recording is truncated or corrupt");
}

static void build_container_samples(arena_t *arena, fuzz_input_list_t *inputs) {
    bytes_t file = load_sample_recording(arena);
    fuzz_input_t input = {0};
    fuzz_input_add_bytes(arena, &input, 0, file.data, file.len);
    *LIST_PUSH(arena, *inputs) = input;
}

static bool read_container(arena_t *arena, fuzz_input_t input, error_info_t *error) {
    return read_messages(arena, fuzz_write_temporary_file(arena, "run.mcap", input.items->bytes),
                         &(fuzz_input_t){0}, error);
}

const fuzz_target_t container_fuzz_target = {"container", build_container_samples, read_container,
                                             NULL, NULL};

// Builds two samples: all messages, and only the world's own, so that mutations reach the rarer
// types.
static void build_recording_samples(arena_t *arena, fuzz_input_list_t *inputs) {
    fuzz_input_t all_messages = {0}, world_messages = {0};
    read_messages(arena, fuzz_write_temporary_file(arena, "run.mcap", load_sample_recording(arena)),
                  &all_messages, &(error_info_t){0});
    for (size_t i = 0; i < all_messages.count; i++)
        if (all_messages.items[i].kind != TOPIC_COMMANDS &&
            all_messages.items[i].kind != TOPIC_INTERVENTIONS)
            *LIST_PUSH(arena, world_messages) = all_messages.items[i];
    *LIST_PUSH(arena, *inputs) = all_messages;
    *LIST_PUSH(arena, *inputs) = world_messages;
}

static const ProtobufCMessageDescriptor *get_message_type(unsigned kind) {
    return recording_topics[kind % TOPIC_COUNT].descriptor;
}

static bool write_messages(arena_t *arena, const char *path, fuzz_input_t input,
                           error_info_t *error) {
    mcap_writer_t *writer = mcap_writer_open(path, error);
    assert(writer);
    for (size_t i = 0; i < input.count; i++) {
        const void *message =
            fuzz_part_unpack_message(arena, input.items[i], get_message_type(input.items[i].kind));
        if (message)
            mcap_write_message(writer, input.items[i].kind % TOPIC_COUNT, 0.1 * (double)i, message);
    }
    return mcap_writer_close(&writer, error);
}

static bool on_intervention_replayed(void *context, const Shoal__Intervention *intervention,
                                     error_info_t *error) {
    (void)context;
    (void)intervention;
    (void)error;
    return true;
}

// Supplies no live command, and suspends the loop at the end of the recording.
static bool get_command(void *replay_log, uint32_t seat, const command_t **command) {
    (void)seat;
    (void)command;
    return replay_log_is_replaying(replay_log);
}

// Replays the recording as a resumed run does, but without checking which version wrote it.
static bool replay_recording(arena_t *arena, const char *path, error_info_t *error) {
    mcap_reader_t *reader = mcap_reader_open(path, error);
    const Shoal__Run *run = recorded_run_read(arena, reader, path, error);
    mcap_reader_close(&reader);
    fuzz_episode_t fuzz_episode = {0};
    replay_log_t replay_log = {.path = path, .on_replayed = on_intervention_replayed};
    bool ok =
        run &&
        fuzz_episode_open(
            &fuzz_episode, arena,
            recorded_run_to_scenario_source(arena, run, fuzz_get_temporary_directory()), error) &&
        playback_open(&replay_log.playback, path, error);
    if (ok) {
        replay_log_set_world(&replay_log, fuzz_episode.episode->world);
        replay_log.briefings = fuzz_episode.episode->briefings;
    }
    const step_driver_t driver = {.context = &replay_log, .get_command = get_command};
    step_loop_t *loop = &replay_log.loop;
    for (int tick = 0; ok && !loop->is_finished && tick < TICK_COUNT; tick++) {
        ok = replay_log_run(&replay_log, &driver, tick, error);
        step_loop_discard_pending_seats(loop);
    }
    replay_log_close(&replay_log);
    fuzz_episode_close(&fuzz_episode);
    return ok;
}

static bool read_recording(arena_t *arena, fuzz_input_t input, error_info_t *error) {
    char *directory = arena_printf(arena, "%s", fuzz_get_temporary_directory());
    const char *path = arena_printf(arena, "%s/run.mcap", directory);
    if (!write_messages(arena, path, input, error))
        return false;
    optind = 0;
    bool exported =
             export_main(arena, 3, (char *[]){"export", "--geojson", directory, NULL}, error),
         reported = run_report_generate(arena, directory,
                                        arena_printf(arena, "%s/report.html", directory), error);
    return replay_recording(arena, path, error) && exported && reported;
}

const fuzz_target_t recording_fuzz_target = {"recording", build_recording_samples, read_recording,
                                             get_message_type, NULL};
