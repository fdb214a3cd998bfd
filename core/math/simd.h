// SIMD arithmetic on LANES doubles. A file that includes this header is compiled once per width,
// and every width gives bit-identical results in each lane.
#pragma once

#include "core/math/maths.h"

#include <sleef.h>
#include <string.h>

#ifndef LANES
#error "compile this file with -DLANES=1, 2, 4 or 8"
#endif

#define SIMD_PASTE(name, width) name##_x##width
#define SIMD_EXPAND(name, width) SIMD_PASTE(name, width)
#define SIMD_NAME(name) SIMD_EXPAND(name, LANES)

#if LANES == 1
typedef double simd_double_t;
typedef _Bool simd_mask_t;
#define SIMD_SLEEF(name, accuracy) Sleef_cinz_##name##d1_##accuracy##purec
#define simd_sqrt sqrt
#define simd_floor floor

static inline simd_double_t simd_select(simd_mask_t mask, simd_double_t if_true,
                                        simd_double_t if_false) {
    return mask ? if_true : if_false;
}
static inline simd_double_t simd_abs(simd_double_t x) {
    return fabs(x);
}
#define simd_min min_double
#define simd_max max_double

#else
#include <immintrin.h>
typedef double simd_double_t __attribute__((vector_size(8 * LANES)));
typedef int64_t simd_mask_t __attribute__((vector_size(8 * LANES)));

#if LANES == 2
#define SIMD_SLEEF(name, accuracy) Sleef_cinz_##name##d2_##accuracy##sse2
#define simd_sqrt _mm_sqrt_pd
#define simd_floor Sleef_cinz_floord2_sse2
#define simd_min _mm_min_pd
#define simd_max _mm_max_pd
#elif LANES == 4
#define SIMD_SLEEF(name, accuracy) Sleef_cinz_##name##d4_##accuracy##avx
#define simd_sqrt _mm256_sqrt_pd
#define simd_floor _mm256_floor_pd
#define simd_min _mm256_min_pd
#define simd_max _mm256_max_pd
#else
#define SIMD_SLEEF(name, accuracy) Sleef_cinz_##name##d8_##accuracy##avx512fnofma
#define simd_sqrt _mm512_sqrt_pd
#define simd_floor _mm512_floor_pd
#define simd_min _mm512_min_pd
#define simd_max _mm512_max_pd
#endif

static inline simd_double_t simd_select(simd_mask_t mask, simd_double_t if_true,
                                        simd_double_t if_false) {
    return (simd_double_t)(((simd_mask_t)if_true & mask) | ((simd_mask_t)if_false & ~mask));
}

static inline simd_double_t simd_abs(simd_double_t x) {
    return (simd_double_t)((simd_mask_t)x & INT64_MAX);
}
#endif

#define simd_exp SIMD_SLEEF(exp, u10)
#define simd_atan SIMD_SLEEF(atan, u35)
#define simd_atan2 SIMD_SLEEF(atan2, u35)
#define simd_asin SIMD_SLEEF(asin, u35)
#define simd_sin SIMD_SLEEF(sin, u35)
#define simd_cos SIMD_SLEEF(cos, u35)

static inline simd_double_t simd_broadcast(double x) {
    return x - (simd_double_t){0};
}

static inline simd_double_t simd_load(const double *source) {
    simd_double_t x;
    memcpy(&x, source, sizeof x);
    return x;
}

static inline void simd_store(double *destination, simd_double_t x) {
    memcpy(destination, &x, sizeof x);
}

static inline simd_double_t simd_clamp(simd_double_t x, double low, double high) {
    return simd_min(simd_max(x, simd_broadcast(low)), simd_broadcast(high));
}

static inline simd_double_t simd_wrap_rad(simd_double_t angle_rad) {
    return angle_rad - 2 * PI * simd_floor(angle_rad * (1 / (2 * PI)) + 0.5);
}
