// Counter-based random streams. A draw depends only on its seed, purpose, entity and counter, so
// adding a vehicle or a sensor changes no other draw.
#pragma once

#include "core/math/geometry.h"

typedef struct {
    uint64_t key, counter;
} rng_t;

// Derives a stream from `seed` and two labels. Changing a label changes the digest of every run
// that uses it.
rng_t rng_create_stream(uint64_t seed, const char *purpose, const char *entity);

// The finaliser of SplitMix64.
static inline uint64_t rng_mix(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

// Derives an independent substream of `parent`, such as for one tick, packet or peer.
static inline rng_t rng_fork(rng_t parent, uint64_t substream_id) {
    return (rng_t){rng_mix(parent.key ^ rng_mix(substream_id + 0x632be59bd9b4e019U)), 0};
}

// Draws uniformly from the open interval (0, 1).
static inline double rng_uniform(rng_t *rng) {
    uint64_t bits = rng_mix(rng->key + ++rng->counter * 0x9e3779b97f4a7c15U);
    return ((double)(int64_t)(bits >> 12) + 0.5) * 0x1p-52;
}

static inline double rng_uniform_range(rng_t *rng, double low, double high) {
    return low + (high - low) * rng_uniform(rng);
}

// Draws uniformly from (-half_width, half_width).
static inline double rng_uniform_symmetric(rng_t *rng, double half_width) {
    return rng_uniform_range(rng, -half_width, half_width);
}

// Returns the standard deviation of the sum of a normal error with deviation `sd` and a uniform
// error within +/- `half_width`.
static inline double rng_combine_sd(double sd, double half_width) {
    return sqrt(square(sd) + square(half_width) / 3);
}

static inline bool rng_bernoulli(rng_t *rng, double probability) {
    return rng_uniform(rng) < probability;
}

vec_t rng_uniform_in_box(rng_t *rng, box_t box);

// Draws from the exponential distribution with mean 1.
double rng_exponential(rng_t *rng);

// Draws two independent standard normal values.
vec_t rng_normal_pair(rng_t *rng);
