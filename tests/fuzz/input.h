// Structured fuzz input: a list of parts, each a protobuf message or raw bytes. Structure-aware
// mutations get past a target's first checks, where random bytes would not.
#pragma once

#include "core/config/settings.h"
#include "core/rng.h"
#include "proto/messages.h"

typedef struct {
    uint8_t kind; // interpreted by the target
    bytes_t bytes;
} fuzz_part_t;

typedef LIST_OF(fuzz_part_t) fuzz_input_t;
typedef LIST_OF(fuzz_input_t) fuzz_input_list_t;

// These append a copy of their data as a new part. The copy is NUL-terminated, so it can be read as
// a string.
void fuzz_input_add_bytes(arena_t *arena, fuzz_input_t *input, unsigned kind, const void *data,
                          size_t size);
void fuzz_input_add_message(arena_t *arena, fuzz_input_t *input, unsigned kind,
                            const void *message);

// In a corpus file, each part is a 1-byte kind, a 4-byte length and its bytes. Every file unpacks
// to an input.
fuzz_input_t fuzz_input_unpack(arena_t *arena, const uint8_t *data, size_t size);
bytes_t fuzz_input_pack(arena_t *arena, fuzz_input_t input);

// Returns NULL if `part` is not a valid message of `type`.
void *fuzz_part_unpack_message(arena_t *arena, fuzz_part_t part,
                               const ProtobufCMessageDescriptor *type);

// Draws uniformly from 0 to `count` - 1.
static inline size_t fuzz_draw_index(rng_t *rng, size_t count) {
    return (size_t)(rng_uniform(rng) * (double)count);
}

// Returns `bytes` with a bit flipped, a byte replaced, the end truncated or a range duplicated.
bytes_t fuzz_mutate_bytes(arena_t *arena, rng_t *rng, bytes_t bytes);

// Sets one field of `message`, at any depth, to an extreme value, or removes it.
void fuzz_mutate_message(arena_t *arena, rng_t *rng, ProtobufCMessage *message);

// Returns KEY=VALUE for one of `keys`, with a boundary value or one of its choices.
const char *fuzz_generate_override(arena_t *arena, rng_t *rng, const setting_t *keys);
