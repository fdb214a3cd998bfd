#include "core/rng.h"

#include <string.h>
#include <xxhash.h>

rng_t rng_create_stream(uint64_t seed, const char *purpose, const char *entity) {
    uint64_t key = XXH3_64bits_withSeed(purpose, strlen(purpose), rng_mix(seed + 1));
    return (rng_t){XXH3_64bits_withSeed(entity, strlen(entity), key), 0};
}

vec_t rng_uniform_in_box(rng_t *rng, box_t box) {
    double north = rng_uniform_range(rng, box.min.north, box.max.north);
    return (vec_t){north, rng_uniform_range(rng, box.min.east, box.max.east)};
}

double rng_exponential(rng_t *rng) {
    return -maths_log(rng_uniform(rng));
}

// Uses Marsaglia's polar method.
vec_t rng_normal_pair(rng_t *rng) {
    for (;;) {
        vec_t point = rng_uniform_in_box(rng, (box_t){{-1, -1}, {1, 1}});
        double radius_squared = vec_dot(point, point);
        if (radius_squared < 1 && radius_squared > 0)
            return vec_scale(point, sqrt(-2 * maths_log(radius_squared) / radius_squared));
    }
}
