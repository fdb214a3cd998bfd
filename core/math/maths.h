// Scalar maths with bit-identical results on every CPU.
//
// glibc selects its transcendental functions by CPU, so these use SLEEF's `cinz` variants instead.
// sqrt, fabs, floor and similar functions are exactly specified, and are used directly.
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define PI 3.14159265358979323846
#define LN_10 2.30258509299404568402
#define KNOT_MPS (1852.0 / 3600.0)

typedef struct {
    double sine, cosine;
} sine_cosine_t;

// These are defined in maths.c, because <sleef.h> includes every x86 intrinsic, which takes several
// times longer to parse than a typical source file.
__attribute__((const)) double maths_exp(double x);
__attribute__((const)) double maths_log(double x);
__attribute__((const)) double maths_atan2(double y, double x);
__attribute__((const)) double maths_asin(double x);
__attribute__((const)) sine_cosine_t maths_sine_cosine(double angle_rad);

static inline double maths_log10(double x) {
    return maths_log(x) / LN_10;
}

static inline void maths_sincos(double angle_rad, double *sine, double *cosine) {
    sine_cosine_t result = maths_sine_cosine(angle_rad);
    *sine = result.sine;
    *cosine = result.cosine;
}

static inline double power_from_db(double level_db) {
    return maths_exp(level_db * (LN_10 / 10));
}
static inline double power_to_db(double power) {
    return 10 * maths_log10(power);
}

static inline double radians(double angle_deg) {
    return angle_deg * (PI / 180);
}
static inline double degrees(double angle_rad) {
    return angle_rad * (180 / PI);
}
static inline double square(double x) {
    return x * x;
}
static inline double min_double(double a, double b) {
    return a < b ? a : b;
}
static inline double max_double(double a, double b) {
    return a > b ? a : b;
}
static inline double clamp(double x, double low, double high) {
    return min_double(max_double(x, low), high);
}

// Wraps `angle_rad` to [-pi, pi).
static inline double wrap_rad(double angle_rad) {
    return angle_rad - 2 * PI * floor(angle_rad / (2 * PI) + 0.5);
}

// Converts `angle_rad` to a compass heading in [0, 360) degrees.
static inline double rad_to_compass_deg(double angle_rad) {
    double angle_deg = degrees(angle_rad);
    angle_deg -= 360 * floor(angle_deg / 360);
    return angle_deg > 0 && angle_deg < 360 ? angle_deg : 0;
}

// Converts -0 to 0. proto3 drops the sign of zero, so any value that may cross a socket is
// normalised first.
static inline double clear_negative_zero(double x) {
    return x + 0.0;
}

// Returns the first tick at or after `time_s`, with a tolerance for rounding error.
static inline int64_t time_to_tick_ceil(double time_s, double step_s) {
    return (int64_t)ceil(clamp(time_s / step_s - 1e-6, 0, 1e18));
}

// Returns the last tick at or before `time_s`, with the same tolerance.
static inline int64_t time_to_tick_floor(double time_s, double step_s) {
    return (int64_t)floor(clamp(time_s / step_s + 1e-6, 0, 1e18));
}

// Returns the first integer multiple of `period_s` that is later than `now_s`.
static inline double get_next_multiple(double now_s, double period_s) {
    return (double)(time_to_tick_floor(now_s, period_s) + 1) * period_s;
}
