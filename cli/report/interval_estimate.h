// Estimates of means and proportions, with 95% confidence intervals.
#pragma once

#include "core/arena.h"

// A value or a bound is NaN if there are too few samples to compute it.
typedef struct {
    double value, low, high;
    size_t sample_count;
} interval_estimate_t;

// A running mean and variance (Welford's algorithm). Initialise it with {0}.
typedef struct {
    size_t count;
    double mean, squared_deviation_sum;
} sample_stats_t;

// Adds `value`, unless it is NaN, which marks a metric that does not apply.
void sample_stats_add(sample_stats_t *stats, double value);

// Returns the sample standard deviation, or NaN for fewer than two samples.
double sample_stats_get_sd(const sample_stats_t *stats);

// Returns the mean, with Student's t interval.
interval_estimate_t estimate_mean(const sample_stats_t *stats);

// Returns the proportion of successes in percent, with Wilson's score interval.
interval_estimate_t estimate_proportion(size_t success_count, size_t trial_count);

// Returns the second proportion of paired trials minus the first, in percentage points, with
// Newcombe's interval. `pair_counts[a][b]` counts the pairs whose first result is a and whose
// second is b.
interval_estimate_t estimate_proportion_difference(const size_t pair_counts[2][2]);

// Formats `estimate` as in "91.0 (86.2 to 94.2)".
const char *estimate_to_string(arena_t *arena, interval_estimate_t estimate);
