// Runs the fuzz targets of tests/fuzz on seeded mutations of their samples.
#include "tests/fuzz/fuzz_target.h"
#include "tests/support/simulation_fixture.h"

// Runs `target` on `input_count` mutated samples. Returns the number that it rejected.
static size_t count_rejected_mutations(const fuzz_target_t *target, size_t input_count) {
    cr_assert(freopen("/dev/null", "w", stdout)); // an export lists its files
    fuzz_input_list_t samples = {0};
    target->build_samples(get_test_arena(), &samples);
    assert(samples.count);
    for (size_t i = 0; i < samples.count; i++)
        cr_assert(fuzz_target_run(target, samples.items[i]), "sample %zu was rejected", i);
    size_t rejected_count = 0;
    for (size_t seed = 1; seed <= input_count; seed++) {
        arena_t *arena = arena_new();
        rng_t rng = rng_create_stream(seed, "bad input", target->name);
        fuzz_input_t input = samples.items[seed % samples.count];
        for (size_t mutation_count = 1 + seed % 4; mutation_count > 0; mutation_count--)
            input = fuzz_target_mutate_input(target, arena, &rng, input);
        rejected_count += !fuzz_target_run(target, input);
        arena_destroy(&arena);
    }
    return rejected_count;
}

// Mutations that were all rejected, or all accepted, would cover little of the target.
#define EXPECT_SOME_REJECTED(target, count)                                                        \
    expect_between((double)count_rejected_mutations(&(target), count), 0.02 * (count),             \
                   0.98 * (count))

Test(invalid_input, mutated_scenario_runs_or_is_rejected) {
    EXPECT_SOME_REJECTED(scenario_fuzz_target, 300);
}

Test(invalid_input, mutated_model_runs_or_is_rejected) {
    EXPECT_SOME_REJECTED(model_fuzz_target, 100);
}

Test(invalid_input, mutated_container_is_read_or_rejected) {
    EXPECT_SOME_REJECTED(container_fuzz_target, 300);
}

Test(invalid_input, mutated_recording_is_processed_or_rejected) {
    EXPECT_SOME_REJECTED(recording_fuzz_target, 60);
}

Test(invalid_input, mutated_frame_is_applied_or_rejected) {
    EXPECT_SOME_REJECTED(protocol_fuzz_target, 120);
}

Test(invalid_input, mutated_packet_never_causes_an_invalid_command) {
    cr_expect_eq(count_rejected_mutations(&acoustic_fuzz_target, 150), 0);
}

// One NaN would propagate into the fleet's navigation_error_m metric.
Test(invalid_input, nan_correction_is_rejected) {
    simulation_fixture_t *fixture = fixture_open("duration_s: 1");
    fixture_step(fixture);
    Shoal__Correction correction = SHOAL__CORRECTION__INIT;
    command_t command = SHOAL__COMMAND__INIT;
    command.correction = &correction;
    error_info_t error;
    cr_expect(world_validate_command(fixture->world, &command, fixture->runner.episode->briefings,
                                     &error));
    correction.east_m = NAN;
    cr_expect_not(world_validate_command(fixture->world, &command,
                                         fixture->runner.episode->briefings, &error));
}
