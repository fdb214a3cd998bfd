#include "world/digest.h"

#include <inttypes.h>
#include <stdio.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

digest_t *digest_new(arena_t *arena) {
    digest_t *digest = ARENA_NEW(arena, digest_t, 1);
    digest->state = ARENA_NEW(arena, XXH3_state_t, 1);
    XXH3_128bits_reset(digest->state);
    return digest;
}

void digest_flush_batch(digest_t *digest) {
    XXH3_128bits_update(digest->state, digest->batch, digest->batch_count * sizeof(double));
    digest->batch_count = 0;
}

void digest_add_bytes(digest_t *digest, const void *bytes, size_t size) {
    digest_flush_batch(digest);
    XXH3_128bits_update(digest->state, bytes, size);
}

void digest_format_hex(digest_t *digest, char text[DIGEST_TEXT_BYTES]) {
    digest_flush_batch(digest);
    XXH128_hash_t hash = XXH3_128bits_digest(digest->state);
    snprintf(text, DIGEST_TEXT_BYTES, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}
