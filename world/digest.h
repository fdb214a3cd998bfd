// The hash of a run's history. It hashes values, never memory layouts, and treats -0 as 0.
#pragma once

#include "core/arena.h"
#include "core/math/maths.h"

enum { DIGEST_TEXT_BYTES = 33 };

// XXH3 is fastest on long inputs, so numbers are buffered and hashed in batches.
enum { DIGEST_BATCH_CAPACITY = 128 };

// The members are private. They are declared here so that digest_add_numbers can be inlined.
typedef struct digest {
    struct XXH3_state_s *state;
    size_t batch_count;
    double batch[DIGEST_BATCH_CAPACITY];
} digest_t;

digest_t *digest_new(arena_t *arena);

// Hashes the buffered numbers, which leaves the digest's value unchanged.
void digest_flush_batch(digest_t *digest);

static inline void digest_add_numbers(digest_t *digest, const double *values, size_t count) {
    while (count) {
        size_t copy_count = count < DIGEST_BATCH_CAPACITY ? count : DIGEST_BATCH_CAPACITY;
        if (digest->batch_count + copy_count > DIGEST_BATCH_CAPACITY)
            digest_flush_batch(digest);
        double *restrict destination = digest->batch + digest->batch_count;
#pragma omp simd
        for (size_t i = 0; i < copy_count; i++)
            destination[i] = clear_negative_zero(values[i]);
        digest->batch_count += copy_count;
        values += copy_count;
        count -= copy_count;
    }
}

void digest_add_bytes(digest_t *digest, const void *bytes, size_t size);

// Writes the 128-bit hash of everything added so far to `text`, in hexadecimal.
void digest_format_hex(digest_t *digest, char text[DIGEST_TEXT_BYTES]);

// Adds each argument as a double.
#define DIGEST_ADD(digest, ...)                                                                    \
    digest_add_numbers(digest, (const double[]){__VA_ARGS__},                                      \
                       sizeof((const double[]){__VA_ARGS__}) / sizeof(double))
