#include "cli/report/binned_series.h"

#include "core/math/maths.h"

#define MIN_BIN_WIDTH (1.0 / 1024)

static struct bin merge_bins(struct bin a, struct bin b) {
    if (!a.count || !b.count)
        return a.count ? a : b;
    return (struct bin){a.count + b.count, a.sum_x + b.sum_x, a.sum + b.sum,
                        min_double(a.min, b.min), max_double(a.max, b.max)};
}

static void double_bin_width(binned_series_t *binned) {
    binned->bin_width *= 2;
    for (size_t i = 0; i < BIN_COUNT; i++)
        binned->bins[i] = i < BIN_COUNT / 2
                              ? merge_bins(binned->bins[2 * i], binned->bins[2 * i + 1])
                              : (struct bin){0};
}

void binned_series_ensure_start(binned_series_t *binned, double start) {
    if (binned->bin_width != 0)
        return;
    binned->start = start;
    binned->bin_width = MIN_BIN_WIDTH;
}

void binned_series_add_sample(binned_series_t *binned, double x, double value) {
    if (!isfinite(x + value))
        return;
    binned_series_ensure_start(binned, x);
    while ((x - binned->start) / binned->bin_width >= BIN_COUNT)
        double_bin_width(binned);
    struct bin *bin = &binned->bins[(size_t)(max_double(x - binned->start, 0) / binned->bin_width)];
    *bin = merge_bins(*bin, (struct bin){1, x, value, value, value});
}

void binned_series_plot_range(const binned_series_t *binned, plot_series_t *series) {
    size_t empty_bin_count = 0;
    for (const struct bin *bin = binned->bins; bin < binned->bins + BIN_COUNT; bin++) {
        if (bin->count && empty_bin_count > BIN_COUNT / 10 && series->points.count > 1)
            plot_add_point(series, NAN, NAN);
        empty_bin_count = bin->count ? 0 : empty_bin_count + 1;
        if (bin->count)
            plot_add_estimate(series, bin->sum_x / (double)bin->count,
                              (interval_estimate_t){bin->sum / (double)bin->count, bin->min,
                                                    bin->max, bin->count});
    }
}

void binned_series_plot_proportion(const binned_series_t *binned, size_t max_bin_count,
                                   plot_series_t *series) {
    size_t used_bin_count = BIN_COUNT;
    while (used_bin_count && !binned->bins[used_bin_count - 1].count)
        used_bin_count--;
    size_t total_count = 0;
    for (size_t i = 0; i < used_bin_count; i++)
        total_count += binned->bins[i].count;

    // A group with very few samples has an uninformative interval, so it is merged into the next.
    size_t min_sample_count = (size_t)clamp((double)total_count / 200, 1, 30);
    size_t stride = (used_bin_count + max_bin_count - 1) / max_bin_count;
    struct bin bin = {0};
    for (size_t i = 0; i < used_bin_count; i++) {
        bin = merge_bins(bin, binned->bins[i]);
        bool ends_group = (i + 1) % stride == 0;
        if (i + 1 < used_bin_count && (!ends_group || bin.count < min_sample_count))
            continue;
        plot_add_estimate(series, bin.sum_x / (double)bin.count,
                          estimate_proportion((size_t)bin.sum, bin.count));
        bin = (struct bin){0};
    }
}
