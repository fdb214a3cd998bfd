// Prints the receptions per CPU second of the physical channel, with fading and the digest. Fixed
// nodes in a 2 km square broadcast 35 bytes at 1000 bit/s, by pure ALOHA at a load of 0.5.
//
// usage: receptions NODES
#include "runner/scenario/scenario.h"
#include "world/objects/spatial_index.h"

#include <stdlib.h>
#include <time.h>

enum { RECEPTION_COUNT = 4000000, PAYLOAD_BYTES = 35 };

#define MEAN_SEND_INTERVAL_S (PAYLOAD_BYTES * 8 / 1000.0 / 0.5)

static const char SCENARIO_YAML[] =
    "channel: {bit_rate_bps: 1000, preamble_s: 0, calibrate: false, source_level_db: 180,"
    " frequency_khz: 25, bandwidth_khz: 4, ranging_sd_m: -1}";

static void count_reception(void *decoded_count, size_t receiver_index,
                            const reception_t *reception) {
    (void)receiver_index;
    (void)reception;
    ++*(size_t *)decoded_count;
}

int main(int argc, char **argv) {
    assert(argc == 2);
    error_info_t error;
    arena_t *arena = arena_new();
    const scenario_t *scenario = scenario_load(
        &(scenario_source_t){
            .path = "bench", .text = SCENARIO_YAML, .size = sizeof SCENARIO_YAML - 1},
        &error);
    if (!scenario)
        return error_report(&error);
    size_t node_count = strtoul(argv[1], NULL, 10), decoded_count = 0;
    assert(node_count > 1);
    rng_t rng = rng_create_stream(1, "bench", "");
    world_state_t state = {
        .step_s = 0.1, .vehicle_count = node_count, .bodies = ARENA_NEW(arena, body_t, node_count)};
    for (size_t i = 0; i < node_count; i++) {
        vec_t position = rng_uniform_in_box(&rng, (box_t){{0, 0}, {2000, 2000}});
        state.bodies[i] = (body_t){.id = arena_printf(arena, "%zu", i),
                                   .rng_key = i,
                                   .position = position,
                                   .previous_position = position};
    }
    state.spatial_index = spatial_index_new(arena, &state);
    channel_dependencies_t dependencies = {
        &scenario->world->channel, &state,         &(fault_schedule_t){0}, &(world_observer_t){0},
        digest_new(arena),         &decoded_count, count_reception};
    channel_t *channel = channel_new(arena, dependencies, 1);

    clock_t start = clock();
    uint8_t payload[PAYLOAD_BYTES] = {0};
    size_t reception_count = 0;
    for (double next_send_s = 0; reception_count < RECEPTION_COUNT;) {
        for (; next_send_s < state.time_s + state.step_s; reception_count += node_count - 1) {
            channel_send(channel, (size_t)rng_uniform_range(&rng, 0, (double)node_count),
                         next_send_s, (bytes_t){PAYLOAD_BYTES, payload});
            next_send_s += MEAN_SEND_INTERVAL_S * rng_exponential(&rng);
        }
        state.tick++;
        state.time_s = (double)state.tick * state.step_s;
        channel_step(channel);
    }
    channel_finish(channel);
    printf("%.0f\n", (double)reception_count * CLOCKS_PER_SEC / (double)(clock() - start));

    // Theory gives 0.37 to 0.39, and the capture effect adds a little.
    assert(fabs((double)decoded_count / (double)reception_count - 0.41) < 0.04);
    scenario_destroy(&scenario);
    arena_destroy(&arena);
    return EXIT_SUCCESS;
}
