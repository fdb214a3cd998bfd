// Summarises any number of (x, value) samples in a fixed number of bins, for plotting.
#pragma once

#include "cli/report/plot.h"

enum { BIN_COUNT = 256 };

// The bins double in width until they cover every x. A zeroed struct is an empty series.
typedef struct {
    double start, bin_width; // `bin_width` is 0 until the series has a start.
    struct bin {
        size_t count;
        double sum_x, sum, min, max;
    } bins[BIN_COUNT];
} binned_series_t;

// Makes the first bin begin at `start`, unless the series already has a start.
void binned_series_ensure_start(binned_series_t *binned, double start);

// Adds a sample, unless `x` or `value` is not finite. By default the bins begin at the first `x`. A
// sample before the start goes into the first bin.
void binned_series_add_sample(binned_series_t *binned, double x, double value);

// Adds each bin's mean to `series`, with its minimum and maximum as the interval. The line is
// broken wherever more than a tenth of the bins in a row are empty.
void binned_series_plot_range(const binned_series_t *binned, plot_series_t *series);

// For values that are 0 or 1: merges the bins into at most `max_bin_count` groups, and adds each
// group's percentage of ones to `series`, with its 95% confidence interval.
void binned_series_plot_proportion(const binned_series_t *binned, size_t max_bin_count,
                                   plot_series_t *series);
