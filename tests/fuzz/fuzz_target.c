#include "tests/fuzz/fuzz_target.h"

bool fuzz_target_run(const fuzz_target_t *target, fuzz_input_t input) {
    if (!input.count)
        return false;
    arena_t *arena = arena_new();
    error_info_t error = {0};
    bool accepted = target->read_input(arena, input, &error);
    assert(accepted || (error.exit_status && *error.message));
    arena_destroy(&arena);
    return accepted;
}

static void add_mutated_part(const fuzz_target_t *target, arena_t *arena, rng_t *rng,
                             fuzz_part_t part, fuzz_input_t *mutated) {
    const ProtobufCMessageDescriptor *type =
        target->get_message_type ? target->get_message_type(part.kind) : NULL;
    void *message =
        type && rng_bernoulli(rng, 0.9) ? fuzz_part_unpack_message(arena, part, type) : NULL;
    if (message) {
        fuzz_mutate_message(arena, rng, message);
        fuzz_input_add_message(arena, mutated, part.kind, message);
        return;
    }
    bytes_t bytes = fuzz_mutate_bytes(arena, rng, part.bytes);
    fuzz_input_add_bytes(arena, mutated,
                         rng_bernoulli(rng, 0.1) ? (unsigned)fuzz_draw_index(rng, 256) : part.kind,
                         bytes.data, bytes.len);
}

fuzz_input_t fuzz_target_mutate_input(const fuzz_target_t *target, arena_t *arena, rng_t *rng,
                                      fuzz_input_t input) {
    bool should_extend = target->extend_input && rng_bernoulli(rng, 0.5);
    size_t chosen_index = SIZE_MAX;
    if (!should_extend)
        chosen_index = rng_bernoulli(rng, 0.2) ? 0 : fuzz_draw_index(rng, input.count);
    fuzz_input_t mutated = {0};
    for (size_t i = 0; i < input.count; i++) {
        bool is_dropped = i && i == chosen_index && rng_bernoulli(rng, 0.05);
        if (i != chosen_index || (!is_dropped && i && rng_bernoulli(rng, 0.1)))
            *LIST_PUSH(arena, mutated) = input.items[i];
        if (i == chosen_index && !is_dropped)
            add_mutated_part(target, arena, rng, input.items[i], &mutated);
    }
    if (should_extend)
        target->extend_input(arena, rng, &mutated);
    return mutated;
}
