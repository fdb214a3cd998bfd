// Fuzzes the packets that vehicles receive. The first part's kind selects the preset. Each later
// part is a packet to every vehicle, from the sender that its kind selects. These replace all
// receptions from the channel.
#include "tests/fuzz/fuzz_episode.h"
#include "tests/fuzz/fuzz_target.h"

enum {
    SAMPLE_PACKET_COUNT = 16,
    SAMPLE_TICK_COUNT = 2000,
    PACKET_INTERVAL_TICKS = 15,
    MAX_PACKETS = 32
};

typedef struct {
    arena_t *arena;
    fuzz_input_t input;
    const episode_t *episode;
    size_t *received_counts; // indexed by seat
    size_t due_count;
} packet_context_t;

static void record_packets(void *context, const command_t *command) {
    packet_context_t *packets = context;
    for (size_t i = 0; i < command->n_transmissions && packets->input.count <= SAMPLE_PACKET_COUNT;
         i++)
        fuzz_input_add_bytes(packets->arena, &packets->input, command->seat,
                             command->transmissions[i]->payload.data,
                             command->transmissions[i]->payload.len);
}

static void build_samples(arena_t *arena, fuzz_input_list_t *inputs) {
    for (unsigned i = 0; i < FUZZ_PRESET_COUNT; i++) {
        packet_context_t packets = {.arena = arena};
        fuzz_input_add_bytes(arena, &packets.input, i, "", 0);
        fuzz_episode_t run = {.on_command = record_packets, .context = &packets};
        bool is_open =
            fuzz_episode_open(&run, arena, fuzz_get_preset_source(arena, i), &(error_info_t){0});
        assert(is_open);
        fuzz_episode_run(&run, SAMPLE_TICK_COUNT);
        fuzz_episode_close(&run);
        assert(packets.input.count > 1);
        *LIST_PUSH(arena, *inputs) = packets.input;
    }
}

// Skips the packets that the world never delivers: empty, too long for the modem, or the receiver's
// own.
static void inject_packets(void *context, uint32_t seat, observation_t *observation) {
    packet_context_t *packets = context;
    const briefing_t *briefing = &packets->episode->briefings[seat];
    LIST_OF(reception_t *) receptions = {0};
    while (seat < briefing->n_ids && packets->received_counts[seat] < packets->due_count) {
        packets->received_counts[seat]++;
        fuzz_part_t part = packets->input.items[packets->received_counts[seat]];
        reception_t reception = SHOAL__RECEPTION__INIT;
        reception.sender = part.kind % (uint32_t)briefing->n_ids;
        reception.end_s = observation->time_s;
        reception.payload =
            (bytes_t){part.bytes.len, arena_copy(packets->arena, part.bytes.data, part.bytes.len)};
        reception.ranging_case = SHOAL__RECEPTION__RANGING_RANGE_M;
        reception.range_m = part.kind;
        if (reception.sender != seat && part.bytes.len &&
            part.bytes.len <= briefing->modem->max_bytes)
            *LIST_PUSH(packets->arena, receptions) =
                arena_copy(packets->arena, &reception, sizeof reception);
    }
    observation->receptions = receptions.items;
    observation->n_receptions = receptions.count;
}

static bool read_packets(arena_t *arena, fuzz_input_t input, error_info_t *error) {
    packet_context_t packets = {.arena = arena, .input = input};
    fuzz_episode_t run = {.on_observation = inject_packets, .context = &packets};
    bool is_open =
        fuzz_episode_open(&run, arena, fuzz_get_preset_source(arena, input.items->kind), error);
    assert(is_open);
    packets.episode = run.episode;
    packets.received_counts = ARENA_NEW(arena, size_t, run.episode->seat_count);
    while (packets.due_count + 1 < input.count && packets.due_count < MAX_PACKETS) {
        packets.due_count++;
        fuzz_episode_run(&run, PACKET_INTERVAL_TICKS);
    }
    fuzz_episode_run(&run, 4 * PACKET_INTERVAL_TICKS);
    fuzz_episode_close(&run);
    return true;
}

const fuzz_target_t acoustic_fuzz_target = {"acoustic", build_samples, read_packets, NULL, NULL};
