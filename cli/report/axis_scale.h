// Maps the values of one plot axis to pixels, and chooses its ticks.
#pragma once

#include "cli/report/plot.h"

typedef struct {
    double value;
    const char *label;
} axis_tick_t;

typedef struct {
    const plot_axis_t *axis;
    bool includes_zero;
    double low, high; // The range; base-10 logarithms on a logarithmic axis.
    double start_px, end_px;
    LIST_OF(axis_tick_t) ticks;
} axis_scale_t;

// Returns a scale for `axis` with an empty range.
axis_scale_t axis_scale_new(const plot_axis_t *axis);

// Extends the range to include `value`, unless the axis cannot show it.
void axis_scale_include_value(axis_scale_t *scale, double value);

// Applies the axis's explicit range, if any, and adds a margin. Call it after including all values.
void axis_scale_finalise_range(axis_scale_t *scale);

// Widens the range of `a` or `b` so that both have the same units per pixel.
void axis_scale_equalise(axis_scale_t *a, axis_scale_t *b);

// Places ticks at round values, about `spacing_px` apart.
void axis_scale_generate_ticks(arena_t *arena, axis_scale_t *scale, double spacing_px);

// Returns the pixel coordinate of `value`, or NaN if the axis cannot show it.
double axis_scale_value_to_px(const axis_scale_t *scale, double value);
