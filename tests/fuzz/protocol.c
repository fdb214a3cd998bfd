// Fuzzes the ToWorld frames that real-time participants and operators send to a running world. The
// first part's kind selects the preset, and each later part is a frame.
#include "tests/fuzz/fuzz_episode.h"
#include "tests/fuzz/fuzz_target.h"

#include <string.h>

enum {
    SAMPLE_FRAME_COUNT = 12,
    SAMPLE_TICK_COUNT = 600,
    FRAME_INTERVAL_TICKS = 3,
    MAX_FRAMES = 32
};

typedef struct {
    arena_t *arena;
    fuzz_input_t input;
} command_collector_t;

// Records the first commands, and after those only the rare ones with `wires` or `experience`.
static void record_command(void *context, const command_t *command) {
    command_collector_t *collector = context;
    Shoal__ToWorld frame = SHOAL__TO_WORLD__INIT;
    frame.body_case = SHOAL__TO_WORLD__BODY_COMMAND;
    frame.command = (command_t *)command;
    if (collector->input.count <=
        (command->n_wires || command->experience ? SAMPLE_FRAME_COUNT : SAMPLE_FRAME_COUNT / 3))
        fuzz_input_add_message(collector->arena, &collector->input, 0, &frame);
}

static void build_samples(arena_t *arena, fuzz_input_list_t *inputs) {
    for (unsigned i = 0; i < FUZZ_PRESET_COUNT; i++) {
        command_collector_t collector = {.arena = arena};
        fuzz_input_add_bytes(arena, &collector.input, i, "", 0);
        fuzz_episode_t run = {.on_command = record_command, .context = &collector};
        bool is_open =
            fuzz_episode_open(&run, arena, fuzz_get_preset_source(arena, i), &(error_info_t){0});
        assert(is_open);
        fuzz_episode_run(&run, SAMPLE_TICK_COUNT);
        fuzz_episode_close(&run);
        *LIST_PUSH(arena, *inputs) = collector.input;
    }
}

static const ProtobufCMessageDescriptor *get_message_type(unsigned kind) {
    (void)kind;
    return &shoal__to_world__descriptor;
}

// Appends a control frame that injects a random fault.
static void append_fault_control(arena_t *arena, rng_t *rng, fuzz_input_t *input) {
    size_t kind_count = 0;
    while (fault_kinds[kind_count])
        kind_count++;
    size_t kind_index = fuzz_draw_index(rng, kind_count);
    const char *arguments[] = {arena_printf(arena, "kind=%s", fault_kinds[kind_index]->name),
                               fuzz_generate_override(arena, rng, fault_kinds[kind_index]->keys),
                               fuzz_generate_override(arena, rng, fault_keys)};
    Shoal__Control control = SHOAL__CONTROL__INIT;
    control.verb = "fault";
    control.arguments = (char **)arguments;
    control.n_arguments = 1 + fuzz_draw_index(rng, COUNT_OF(arguments));
    if (!*arguments[1])
        arguments[1] = arguments[2];
    Shoal__ToWorld frame = SHOAL__TO_WORLD__INIT;
    frame.body_case = SHOAL__TO_WORLD__BODY_CONTROL;
    frame.control = &control;
    fuzz_input_add_message(arena, input, 0, &frame);
}

static bool handle_command(episode_t *episode, command_t *command, error_info_t *error) {
    if (command->seat >= episode->seat_count)
        return error_set_bad_input(error, "no such seat");
    command->tick = (uint64_t)world_get_state(episode->world)->tick;
    if (!world_validate_command(episode->world, command, &episode->briefings[command->seat], error))
        return false;
    step_loop_apply_async_command(&episode->loop, command);
    return true;
}

static bool handle_frame(episode_t *episode, const Shoal__ToWorld *frame, error_info_t *error) {
    if (frame && frame->body_case == SHOAL__TO_WORLD__BODY_COMMAND)
        return handle_command(episode, frame->command, error);
    if (!frame || frame->body_case != SHOAL__TO_WORLD__BODY_CONTROL)
        return error_set_bad_input(error, "neither a command nor a control");
    Shoal__Intervention intervention = SHOAL__INTERVENTION__INIT;
    intervention.kind =
        strcmp(frame->control->verb, "fault") == 0 ? INTERVENTION(FAULT) : INTERVENTION(CLEAR);
    intervention.settings = frame->control->arguments;
    intervention.n_settings = frame->control->n_arguments;
    return world_apply_intervention(episode->world, &intervention, error);
}

static void ignore_sample(void *context, const Shoal__Sample *sample) {
    (void)context;
    (void)sample;
}

static bool read_frames(arena_t *arena, fuzz_input_t input, error_info_t *error) {
    fuzz_episode_t run = {0};
    bool accepted =
        fuzz_episode_open(&run, arena, fuzz_get_preset_source(arena, input.items->kind), error);
    assert(accepted);
    world_set_sample_sink(run.episode->world, (sample_sink_t){NULL, ignore_sample});
    for (size_t i = 1; i < input.count && i <= MAX_FRAMES; i++) {
        fuzz_episode_run(&run, FRAME_INTERVAL_TICKS);
        if (!run.is_finished)
            accepted &= handle_frame(
                run.episode, fuzz_part_unpack_message(arena, input.items[i], get_message_type(0)),
                error);
    }
    fuzz_episode_run(&run, 10 * FRAME_INTERVAL_TICKS);
    fuzz_episode_close(&run);
    return accepted;
}

const fuzz_target_t protocol_fuzz_target = {"protocol", build_samples, read_frames,
                                            get_message_type, append_fault_control};
