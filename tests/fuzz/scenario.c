// Fuzzes scenario loading. The first part is YAML text, and each later part is a KEY=VALUE
// override. A scenario that loads is written back as YAML and run for TICK_COUNT ticks.
#include "tests/fuzz/fuzz_episode.h"
#include "tests/fuzz/fuzz_files.h"
#include "tests/fuzz/fuzz_target.h"

#include <string.h>

enum { TICK_COUNT = 20, MAX_SIMULATED_VEHICLES = 64 };

static void build_samples(arena_t *arena, fuzz_input_list_t *inputs) {
    for (unsigned i = 0; i < FUZZ_PRESET_COUNT; i++) {
        scenario_source_t source = fuzz_get_preset_source(arena, i);
        bytes_t text =
            fuzz_read_sample_file(arena, arena_printf(arena, "configs/%s.yaml", source.name));
        fuzz_input_t input = {0};
        fuzz_input_add_bytes(arena, &input, 0, text.data, text.len);
        for (size_t j = 0; j < source.overrides.count; j++)
            fuzz_input_add_bytes(arena, &input, 0, source.overrides.items[j],
                                 strlen(source.overrides.items[j]));
        *LIST_PUSH(arena, *inputs) = input;
    }
    static const char text[] = "ocean: {origin: {lat_deg: 47, lon_deg: -30}}\n"
                               "vehicles:\n"
                               "- &a {id: auv-1, script: [{at_s: 1, send_bytes: 8}]}\n"
                               "- {<<: *a, id: b, start: {lat_deg: 47.001, lon_deg: -30}}\n"
                               "faults: [{kind: link, from: auv-1, to: b}]\n";
    fuzz_input_t input = {0};
    fuzz_input_add_bytes(arena, &input, 0, text, strlen(text));
    *LIST_PUSH(arena, *inputs) = input;
}

static void append_override(arena_t *arena, rng_t *rng, fuzz_input_t *input) {
    key_table_list_t tables = scenario_get_key_tables(arena);
    const key_table_t *table = NULL;

    // The world's table is the second, and holds about half of the keys.
    while (!table || !table->keys)
        table = &tables.items[rng_bernoulli(rng, 0.4) ? 1 : fuzz_draw_index(rng, tables.count)];
    const char *text = fuzz_generate_override(arena, rng, table->keys);
    if (table->list_key)
        text = arena_printf(arena, "%s.0.%s", table->list_key, text);
    fuzz_input_add_bytes(arena, input, 0, text, strlen(text));
}

static bool read_scenario(arena_t *arena, fuzz_input_t input, error_info_t *error) {
    scenario_source_t source = {.path = "scenario.yaml",
                                .text = (const char *)input.items->bytes.data,
                                .size = input.items->bytes.len};
    for (size_t i = 1; i < input.count; i++)
        *LIST_PUSH(arena, source.overrides) = (const char *)input.items[i].bytes.data;
    fuzz_episode_t run = {.scenario = scenario_load(&source, error)};
    bool accepted = run.scenario && scenario_to_yaml(arena, run.scenario);
    if (accepted && run.scenario->world->vehicles.count <= MAX_SIMULATED_VEHICLES) {
        run.episode = episode_new(run.scenario, 1, error);
        accepted = run.episode;
    }
    if (run.episode)
        fuzz_episode_run(&run, TICK_COUNT);
    assert(accepted || error->exit_status == EXIT_BAD_INPUT);
    fuzz_episode_close(&run);
    return accepted;
}

const fuzz_target_t scenario_fuzz_target = {"scenario", build_samples, read_scenario, NULL,
                                            append_override};
