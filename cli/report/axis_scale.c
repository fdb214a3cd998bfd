#include "cli/report/axis_scale.h"

#include "cli/report/markup.h"
#include "core/math/maths.h"

// The margin as a fraction of the range, which keeps markers off the frame.
#define MARGIN_FRACTION 0.04

static double transform_value(const axis_scale_t *scale, double value) {
    double result = scale->axis->is_logarithmic ? log10(value) : value;
    return isfinite(result) ? result : NAN;
}

axis_scale_t axis_scale_new(const plot_axis_t *axis) {
    return (axis_scale_t){
        .axis = axis, .includes_zero = axis->includes_zero, .low = INFINITY, .high = -INFINITY};
}

void axis_scale_include_value(axis_scale_t *scale, double value) {
    scale->low = fmin(scale->low, transform_value(scale, value));
    scale->high = fmax(scale->high, transform_value(scale, value));
}

void axis_scale_finalise_range(axis_scale_t *scale) {
    const plot_axis_t *axis = scale->axis;
    if (axis->categories.count) {
        scale->low = -0.5;
        scale->high = (double)axis->categories.count - 0.5;
        return;
    }
    if (scale->includes_zero)
        axis_scale_include_value(scale, 0);
    if (axis->low != axis->high) {
        scale->low = transform_value(scale, axis->low);
        scale->high = transform_value(scale, axis->high);
    }
    if (!(scale->low <= scale->high))
        scale->low = scale->high = 0;
    double magnitude = max_double(fabs(scale->low), fabs(scale->high)),
           span = scale->high - scale->low;
    double margin = MARGIN_FRACTION * span;
    if (!(span > 1e-9 * magnitude))
        margin = magnitude > 0 ? magnitude / 10 : 1;
    if (!scale->includes_zero || scale->low != 0)
        scale->low -= margin;
    scale->high += margin;
}

static double get_units_per_px(const axis_scale_t *scale) {
    return (scale->high - scale->low) / fabs(scale->end_px - scale->start_px);
}

void axis_scale_equalise(axis_scale_t *a, axis_scale_t *b) {
    axis_scale_t *finer = get_units_per_px(a) < get_units_per_px(b) ? a : b,
                 *coarser = finer == a ? b : a;
    double extra_range =
        (finer->high - finer->low) * (get_units_per_px(coarser) / get_units_per_px(finer) - 1);
    finer->low -= extra_range / 2;
    finer->high += extra_range / 2;
}

// Returns the smallest of 1, 2 or 5 times a power of ten that is at least 80% of `requested_step`.
static double round_tick_step(double requested_step) {
    double power = pow(10, floor(log10(requested_step))), digit = 0.8 * requested_step / power;
    if (digit <= 1)
        return power;
    if (digit <= 2)
        return power * 2;
    return power * (digit <= 5 ? 5 : 10);
}

static void add_tick(arena_t *arena, axis_scale_t *scale, double value, double step) {
    int decimals = (int)clamp(-floor(log10(step) + 1e-9), 0, 15);
    *LIST_PUSH(arena, scale->ticks) =
        (axis_tick_t){value, markup_format_fixed(arena, value, decimals)};
}

static void add_decade_ticks(arena_t *arena, axis_scale_t *scale, double spacing) {
    static const double digits[] = {1, 2, 5};
    int stride = (int)ceil(spacing);
    for (int decade = (int)floor(scale->low); decade <= scale->high; decade += stride)
        for (size_t i = 0; i < (spacing < 0.5 ? COUNT_OF(digits) : 1); i++) {
            double power = pow(10, decade), log_value = log10(digits[i] * power);
            if (log_value >= scale->low && log_value <= scale->high)
                add_tick(arena, scale, digits[i] * power, power);
        }
}

void axis_scale_generate_ticks(arena_t *arena, axis_scale_t *scale, double spacing_px) {
    const plot_axis_t *axis = scale->axis;
    double spacing = spacing_px * get_units_per_px(scale);
    scale->ticks.count = 0;
    if (axis->categories.count) {
        for (size_t i = 0; i < axis->categories.count; i += (size_t)ceil(spacing / 4))
            *LIST_PUSH(arena, scale->ticks) = (axis_tick_t){(double)i, axis->categories.items[i]};
    } else if (axis->is_logarithmic && scale->high - scale->low > 1) {
        add_decade_ticks(arena, scale, spacing);
    } else {
        double low = axis->is_logarithmic ? pow(10, scale->low) : scale->low,
               high = axis->is_logarithmic ? pow(10, scale->high) : scale->high,
               step = round_tick_step((high - low) * spacing / (scale->high - scale->low));
        for (int64_t i = (int64_t)ceil(low / step); (double)i * step <= high; i++)
            add_tick(arena, scale, (double)i * step, step);
    }
}

double axis_scale_value_to_px(const axis_scale_t *scale, double value) {
    return scale->start_px + (scale->end_px - scale->start_px) *
                                 (transform_value(scale, value) - scale->low) /
                                 (scale->high - scale->low);
}
