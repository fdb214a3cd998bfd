// The libFuzzer entry points.
//
// usage: fuzz --reader=NAME CORPUS [libFuzzer's options]
//        fuzz --reader=NAME FINDING
//
// The target's samples are first written into the corpus. libFuzzer ignores arguments that begin
// with `--`.
#include "core/os/files.h"
#include "tests/fuzz/fuzz_target.h"

#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

static const fuzz_target_t *selected_target;

static void write_samples(const char *corpus_directory) {
    arena_t *arena = arena_new();
    fuzz_input_list_t samples = {0};
    selected_target->build_samples(arena, &samples);
    for (size_t i = 0; i < samples.count; i++) {
        bytes_t packed = fuzz_input_pack(arena, samples.items[i]);
        FILE *file = fopen(arena_printf(arena, "%s/sample-%zu", corpus_directory, i), "wbe");
        assert(file);
        fwrite(packed.data, 1, packed.len, file);
        fclose(file);
    }
    arena_destroy(&arena);
}

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
    const fuzz_target_t *const targets[] = {&scenario_fuzz_target,  &model_fuzz_target,
                                            &container_fuzz_target, &recording_fuzz_target,
                                            &acoustic_fuzz_target,  &protocol_fuzz_target};
    const char *name = *argc > 2 ? strchr((*argv)[1], '=') : NULL;
    for (size_t i = 0; name && i < COUNT_OF(targets); i++)
        if (strcmp(name + 1, targets[i]->name) == 0)
            selected_target = targets[i];
    if (!selected_target) {
        fputs("usage: fuzz --reader=NAME CORPUS|FINDING [libFuzzer's options]\n", stderr);
        exit(EXIT_BAD_INPUT);
    }
    if (files_is_directory((*argv)[2]))
        write_samples((*argv)[2]);
    return 0;
}

// A quarter of the mutations are libFuzzer's own, which are guided by the comparisons that the
// target makes.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    rng_t rng = rng_create_stream(seed, "fuzz", "");
    if (rng_bernoulli(&rng, 0.25))
        return LLVMFuzzerMutate(data, size, max_size);
    arena_t *arena = arena_new();
    fuzz_input_t input = fuzz_input_unpack(arena, data, size);
    do
        input = fuzz_target_mutate_input(selected_target, arena, &rng, input);
    while (rng_bernoulli(&rng, 0.6));
    bytes_t packed = fuzz_input_pack(arena, input);
    size = packed.len < max_size ? packed.len : max_size;
    memcpy(data, packed.data, size);
    arena_destroy(&arena);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    arena_t *arena = arena_new();
    fuzz_target_run(selected_target, fuzz_input_unpack(arena, data, size));
    arena_destroy(&arena);
    return 0;
}
