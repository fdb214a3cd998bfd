// Fuzzes model files. The part is a Model message, and its kind selects the preset that runs it. A
// kind from KIND_RAW_FILE up marks the part as a raw file.
#include "tests/fuzz/fuzz_episode.h"
#include "tests/fuzz/fuzz_files.h"
#include "tests/fuzz/fuzz_target.h"

enum { TICK_COUNT = 40, KIND_RAW_FILE = 128 };

static void build_samples(arena_t *arena, fuzz_input_list_t *inputs) {
    static const struct {
        const char *path;
        unsigned preset_index;
    } builtin_models[] = {{"configs/follow.model", 0},
                          {"configs/follow-improved.model", 1},
                          {"configs/capture.model", 2},
                          {"configs/lstm-paper.model", 2},
                          {"configs/surround.model", 3}};
    for (size_t i = 0; i < COUNT_OF(builtin_models); i++) {
        fuzz_input_t input = {0};
        fuzz_input_add_message(arena, &input, builtin_models[i].preset_index,
                               model_read_file(arena, builtin_models[i].path, &(error_info_t){0}));
        *LIST_PUSH(arena, *inputs) = input;
    }
    bytes_t file = fuzz_read_sample_file(arena, builtin_models->path);
    fuzz_input_t input = {0};
    fuzz_input_add_bytes(arena, &input, KIND_RAW_FILE, file.data, file.len);
    *LIST_PUSH(arena, *inputs) = input;
}

static const ProtobufCMessageDescriptor *get_message_type(unsigned kind) {
    return kind < KIND_RAW_FILE ? &shoal__model__descriptor : NULL;
}

static bool read_model(arena_t *arena, fuzz_input_t input, error_info_t *error) {
    fuzz_part_t part = *input.items;
    const char *path = fuzz_write_temporary_file(arena, "model", part.bytes);
    model_t *model = get_message_type(part.kind)
                         ? fuzz_part_unpack_message(arena, part, get_message_type(part.kind))
                         : NULL;
    if (model && !model_write_file(arena, model, path, error))
        return false;
    model = model_read_file(arena, path, error);
    if (!model)
        return false;
    scenario_source_t source = fuzz_get_preset_source(arena, part.kind % KIND_RAW_FILE);
    *LIST_PUSH(arena, source.models) = model;
    fuzz_episode_t run = {0};
    bool accepted = fuzz_episode_open(&run, arena, source, error);
    if (accepted)
        fuzz_episode_run(&run, TICK_COUNT);
    fuzz_episode_close(&run);
    return accepted;
}

const fuzz_target_t model_fuzz_target = {"model", build_samples, read_model, get_message_type,
                                         NULL};
