// An x-y plot, drawn as self-contained SVG that can be embedded in a page or saved as a file.
//
//     plot_t plot = {arena, .x = {"Range (m)"}, .y = {"Delivered (%)", .high = 100}};
//     plot_series_t *series = plot_add_series(&plot, "nm3", PLOT_LINE | PLOT_MARKERS);
//     plot_add_estimate(series, 500, estimate_proportion(91, 100));
//     plot_write_svg(&plot, out);
#pragma once

#include "cli/report/interval_estimate.h"
#include "core/config/settings.h"

#include <stdio.h>

// Style flags of a series, which may be combined. Intervals are whiskers unless PLOT_BAND is set.
enum {
    PLOT_LINE = 1,
    PLOT_MARKERS = 2,
    PLOT_BAND = 4,
    PLOT_BARS = 8,  // Bars from zero, on a categorical x axis.
    PLOT_AREA = 16, // Fills the region that the line encloses.
    PLOT_DASHED = 32,
    PLOT_END_MARKERS = 64, // A marker at the end of each unbroken part of the line.
};

// A NaN in `x` or `y` breaks the line, or begins another area. `low` and `high` bound the interval
// of `y`.
typedef struct {
    double x, y, low, high;
} plot_point_t;

typedef struct {
    arena_t *arena;
    const char *name; // NULL omits the series from the legend.
    int style;
    const char *colour; // Defaults to the next colour of the palette.
    LIST_OF(plot_point_t) points;
} plot_series_t;

typedef struct {
    const char *label;
    double low, high; // The axis range. If they are equal, it is fitted to the data.
    bool includes_zero, is_logarithmic;
    string_list_t categories; // The labels of the values 0, 1, ... on a categorical x axis.
} plot_axis_t;

typedef struct {
    arena_t *arena;
    plot_axis_t x, y;
    const char *legend_title;   // May be NULL.
    bool staggered;             // Offsets series with markers by a few pixels, to avoid overlap.
    bool has_equal_scales;      // Uses the same scale on both axes, as a map needs.
    double width_px, height_px; // 0 selects the default size.
    LIST_OF(plot_series_t *) series;
} plot_t;

#define PLOT_GREY "#8a939b"

// Returns colour `index` of the palette, which repeats.
const char *plot_get_colour(size_t index);

plot_series_t *plot_add_series(plot_t *plot, const char *name, int style);
void plot_add_point(plot_series_t *series, double x, double y);
void plot_add_estimate(plot_series_t *series, double x, interval_estimate_t estimate);

void plot_write_svg(const plot_t *plot, FILE *out);
