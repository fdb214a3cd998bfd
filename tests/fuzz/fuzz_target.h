// Fuzz targets: one for each kind of external input, driven by libFuzzer and by the seeded unit
// tests. No target may crash, leak or hang, and a rejection must give a reason. They run from the
// repository's root.
#pragma once

#include "tests/fuzz/input.h"

typedef struct {
    const char *name;
    void (*build_samples)(arena_t *arena, fuzz_input_list_t *samples); // valid inputs
    bool (*read_input)(arena_t *arena, fuzz_input_t input, error_info_t *error);

    // Optional. The first returns the message type of a part's `kind`, or NULL for raw bytes. The
    // second appends a generated part to `input`.
    const ProtobufCMessageDescriptor *(*get_message_type)(unsigned kind);
    void (*extend_input)(arena_t *arena, rng_t *rng, fuzz_input_t *input);
} fuzz_target_t;

extern const fuzz_target_t scenario_fuzz_target, model_fuzz_target, container_fuzz_target,
    recording_fuzz_target, acoustic_fuzz_target, protocol_fuzz_target;

// Returns whether `target` accepts `input`.
bool fuzz_target_run(const fuzz_target_t *target, fuzz_input_t input);

// Returns a copy of `input` with one mutation.
fuzz_input_t fuzz_target_mutate_input(const fuzz_target_t *target, arena_t *arena, rng_t *rng,
                                      fuzz_input_t input);
