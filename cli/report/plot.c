#include "cli/report/plot.h"

#include "cli/report/axis_scale.h"
#include "cli/report/markup.h"
#include "core/math/maths.h"

#include <string.h>

#define FOREGROUND_COLOUR "#1f2a33"
#define CHAR_WIDTH_PX 7.0 // The mean character width in the widest of the fonts.
#define LINE_HEIGHT_PX 17.0

enum {
    DEFAULT_WIDTH_PX = 460,
    DEFAULT_HEIGHT_PX = 290,
    MAX_LABEL_CHARS = 48,
    MAX_ROTATED_LABEL_CHARS = 24,
    MAX_TOOLTIPS = 200
};

typedef struct {
    const plot_t *plot;
    FILE *out;
    double width_px, height_px;
    axis_scale_t x, y;
    bool has_rotated_labels; // The category labels of the x axis are rotated to fit.
} renderer_t;

// The palette is Okabe and Ito's, which is safe for colour-blind readers. Marker shapes differ too,
// for greyscale printing.
const char *plot_get_colour(size_t index) {
    static const char *const palette[] = {"#0072b2", "#d55e00", "#009e73",        "#cc79a7",
                                          "#e69f00", "#56b4e9", FOREGROUND_COLOUR};
    return palette[index % COUNT_OF(palette)];
}

static const char *const marker_shapes[] = {"m-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0z",
                                            "m-2.9-2.9h5.8v5.8h-5.8z", "m0-4l3.8 6.6h-7.6z",
                                            "m0-4l4 4l-4 4l-4-4z", "m0 4l3.8-6.6h-7.6z"};

plot_series_t *plot_add_series(plot_t *plot, const char *name, int style) {
    plot_series_t *series = ARENA_NEW(plot->arena, plot_series_t, 1);
    *series =
        (plot_series_t){plot->arena, name, style, .colour = plot_get_colour(plot->series.count)};
    *LIST_PUSH(plot->arena, plot->series) = series;
    return series;
}

void plot_add_point(plot_series_t *series, double x, double y) {
    *LIST_PUSH(series->arena, series->points) = (plot_point_t){x, y, NAN, NAN};
}

void plot_add_estimate(plot_series_t *series, double x, interval_estimate_t estimate) {
    *LIST_PUSH(series->arena, series->points) =
        (plot_point_t){x, estimate.value, estimate.low, estimate.high};
}

// Returns the length in bytes of the first `*char_count` characters of UTF-8 `text`. If the text is
// shorter, sets `*char_count` to its length in characters.
static size_t measure_utf8_prefix(const char *text, size_t *char_count) {
    size_t byte_count = 0, seen_count = 0;
    for (; text[byte_count]; byte_count++) {
        bool is_continuation_byte = (text[byte_count] & 0xc0) == 0x80;
        if (is_continuation_byte)
            continue;
        if (seen_count == *char_count)
            return byte_count;
        seen_count++;
    }
    *char_count = seen_count;
    return byte_count;
}

static double estimate_text_width_px(const char *text) {
    size_t char_count = MAX_LABEL_CHARS;
    measure_utf8_prefix(text, &char_count);
    return CHAR_WIDTH_PX * (double)char_count;
}

static void draw_text(const renderer_t *renderer, double x, double y, const char *anchor,
                      int rotation_deg, const char *text, size_t max_char_count) {
    FILE *out = renderer->out;
    size_t byte_count = measure_utf8_prefix(text, &max_char_count);
    fprintf(out, "<text transform=\"translate(%.1f %.1f) rotate(%d)\" text-anchor=\"%s\">", x, y,
            rotation_deg, anchor);
    markup_write_escaped(out, arena_printf(renderer->plot->arena, "%.*s", (int)byte_count, text));
    fprintf(out, "%s</text>\n", text[byte_count] ? "…" : "");
}

static void begin_line_path(FILE *out, const plot_series_t *series) {
    fprintf(out,
            "<path fill=\"%s\" fill-opacity=\".2\" stroke=\"%s\" stroke-width=\"%s\" "
            "stroke-linejoin=\"round\"%s d=\"",
            series->style & PLOT_AREA ? series->colour : "none",
            series->style & PLOT_LINE ? series->colour : "none",
            series->style & PLOT_AREA ? ".8" : "1.6",
            series->style & PLOT_DASHED ? " stroke-dasharray=\"5 3\"" : "");
}

static void draw_legend_entry(const renderer_t *renderer, size_t series_index, double x, double y) {
    const plot_series_t *series = renderer->plot->series.items[series_index];
    FILE *out = renderer->out;
    if (series->style & PLOT_BARS) {
        fprintf(out, "<path fill=\"%s\" d=\"M%.1f %.1fm4-5h14v10h-14z\"/>", series->colour, x, y);
    } else {
        begin_line_path(out, series);
        fprintf(out, "M%.1f %.1f%s\"/>", x, y,
                series->style & PLOT_AREA ? "m4-5h14v10h-14z" : "h20");
    }
    if (series->style & PLOT_MARKERS)
        fprintf(out, "<path fill=\"%s\" d=\"M%.1f %.1f%s\"/>", series->colour, x + 10, y,
                marker_shapes[series_index % COUNT_OF(marker_shapes)]);
    draw_text(renderer, x + (series->style == PLOT_MARKERS ? 19 : 25), y + 4, "start", 0,
              series->name, MAX_LABEL_CHARS);
}

// Wraps the legend's entries into rows above the plot, and returns their height in pixels. Draws
// them only if `should_draw` is set.
static double lay_out_legend(const renderer_t *renderer, bool should_draw) {
    double left = renderer->x.start_px, x = left, height = 0;
    const char *title = renderer->plot->legend_title;
    if (title && *title) {
        height = LINE_HEIGHT_PX;
        x += estimate_text_width_px(title) + 8;
        if (should_draw)
            draw_text(renderer, left, height - 3, "start", 0, title, MAX_LABEL_CHARS);
    }
    for (size_t i = 0; i < renderer->plot->series.count; i++) {
        const char *name = renderer->plot->series.items[i]->name;
        if (!name)
            continue;
        double inset_px = renderer->plot->series.items[i]->style == PLOT_MARKERS ? 6 : 0,
               width = 25 - 2 * inset_px + estimate_text_width_px(name);
        if (height == 0 || x + width > renderer->width_px) {
            x = left;
            height += LINE_HEIGHT_PX;
        }
        if (should_draw)
            draw_legend_entry(renderer, i, x - inset_px, height - 7);
        x += width + 12;
    }
    return height;
}

static double get_max_tick_width_px(const axis_scale_t *scale) {
    double max_width_px = 0;
    for (size_t i = 0; i < scale->ticks.count; i++)
        max_width_px =
            max_double(max_width_px, estimate_text_width_px(scale->ticks.items[i].label));
    return max_width_px;
}

static void fit_scales_to_data(renderer_t *renderer) {
    const plot_t *plot = renderer->plot;
    for (size_t i = 0; i < plot->series.count; i++) {
        const plot_series_t *series = plot->series.items[i];
        renderer->y.includes_zero |= (series->style & PLOT_BARS) != 0;
        for (size_t j = 0; j < series->points.count; j++) {
            const plot_point_t *point = &series->points.items[j];
            axis_scale_include_value(&renderer->x, point->x);
            axis_scale_include_value(&renderer->y, point->y);
            axis_scale_include_value(&renderer->y, point->low);
            axis_scale_include_value(&renderer->y, point->high);
        }
    }
    axis_scale_finalise_range(&renderer->x);
    axis_scale_finalise_range(&renderer->y);
}

// The margins depend on the tick labels, and the ticks on the available space, so the y axis is
// laid out first.
static void lay_out_plot(renderer_t *renderer) {
    arena_t *arena = renderer->plot->arena;
    axis_scale_t *x = &renderer->x, *y = &renderer->y;
    y->start_px = renderer->height_px - 42;
    axis_scale_generate_ticks(arena, y, 36);
    x->start_px = 30 + max_double(get_max_tick_width_px(y), 3 * CHAR_WIDTH_PX);
    x->end_px = renderer->width_px - 14;
    y->end_px = 8 + lay_out_legend(renderer, false);
    y->start_px += y->end_px;
    renderer->height_px += y->end_px;
    if (renderer->plot->has_equal_scales) {
        axis_scale_equalise(x, y);
        axis_scale_generate_ticks(arena, y, 56);
    }
    axis_scale_generate_ticks(arena, x, 56);
    if (!x->axis->categories.count)
        axis_scale_generate_ticks(arena, x, max_double(56, 1.25 * (get_max_tick_width_px(x) + 5)));
    double category_width_px = (x->end_px - x->start_px) / max_double((double)x->ticks.count, 1);
    renderer->has_rotated_labels =
        x->axis->categories.count && get_max_tick_width_px(x) > category_width_px;
    if (renderer->has_rotated_labels) {
        double label_width_px =
            min_double(get_max_tick_width_px(x), MAX_ROTATED_LABEL_CHARS * CHAR_WIDTH_PX);
        renderer->height_px += 0.65 * label_width_px;
        x->start_px = max_double(x->start_px, 0.77 * label_width_px - category_width_px / 3);
    }
}

static void draw_axes(const renderer_t *renderer) {
    const axis_scale_t *x = &renderer->x, *y = &renderer->y;
    FILE *out = renderer->out;
    for (size_t i = 0; i < y->ticks.count; i++) {
        double tick_px = axis_scale_value_to_px(y, y->ticks.items[i].value);
        fprintf(out, "<path stroke=\"#e3e7ea\" d=\"M%.1f %.1fH%.1f\"/>", x->start_px, tick_px,
                x->end_px);
        fprintf(out, "<path stroke=\"" FOREGROUND_COLOUR "\" d=\"M%.1f %.1fh-4\"/>", x->start_px,
                tick_px);
        draw_text(renderer, x->start_px - 7, tick_px + 4, "end", 0, y->ticks.items[i].label,
                  MAX_LABEL_CHARS);
    }
    for (size_t i = 0; i < x->ticks.count; i++) {
        double tick_px = axis_scale_value_to_px(x, x->ticks.items[i].value);
        fprintf(out, "<path stroke=\"" FOREGROUND_COLOUR "\" d=\"M%.1f %.1fv4\"/>", tick_px,
                y->start_px);
        draw_text(renderer, tick_px, y->start_px + LINE_HEIGHT_PX,
                  renderer->has_rotated_labels ? "end" : "middle",
                  renderer->has_rotated_labels ? -40 : 0, x->ticks.items[i].label,
                  renderer->has_rotated_labels ? MAX_ROTATED_LABEL_CHARS : MAX_LABEL_CHARS);
    }
    fprintf(out,
            "<path fill=\"none\" stroke=\"" FOREGROUND_COLOUR "\" d=\"M%.1f %.1fV%.1fH%.1f\"/>\n",
            x->start_px, y->end_px, y->start_px, x->end_px);
    if (x->axis->label)
        draw_text(renderer, (x->start_px + x->end_px) / 2, renderer->height_px - 6, "middle", 0,
                  x->axis->label, SIZE_MAX);
    if (y->axis->label)
        draw_text(renderer, 14, (y->start_px + y->end_px) / 2, "middle", -90, y->axis->label,
                  SIZE_MAX);
}

static double get_max_slot_width_px(int style) {
    if (style & PLOT_BARS)
        return 56;
    return style & PLOT_LINE ? 3.8 : 12;
}

// Series are drawn side by side within a category. Returns the width of one series' slot in pixels,
// and sets `offset_px` to the offset of series `series_index` from the category's centre.
static double compute_series_slot(const renderer_t *renderer, size_t series_index,
                                  double *offset_px) {
    const plot_t *plot = renderer->plot;
    double preceding_count = 0, total_count = 0;
    for (size_t i = 0; i < plot->series.count; i++)
        if (plot->series.items[i]->style & (PLOT_BARS | PLOT_MARKERS)) {
            preceding_count += i < series_index;
            total_count++;
        }
    int style = plot->series.items[series_index]->style;
    double category_width_px = plot->x.categories.count
                                   ? axis_scale_value_to_px(&renderer->x, 1) -
                                         axis_scale_value_to_px(&renderer->x, 0)
                                   : min_double(5 * total_count, 28),
           width_px = min_double(0.76 * category_width_px / max_double(total_count, 1),
                                 get_max_slot_width_px(style));
    bool is_grouped =
        (plot->x.categories.count || plot->staggered) && style & (PLOT_BARS | PLOT_MARKERS);
    *offset_px = is_grouped ? width_px * (preceding_count - (total_count - 1) / 2) : 0;
    return width_px;
}

// Skips points within half a pixel of the last one drawn, which keeps the file small for long
// tracks.
static void draw_line(const renderer_t *renderer, const plot_series_t *series, double offset_px) {
    double last_x = NAN, last_y = NAN;
    begin_line_path(renderer->out, series);
    for (size_t i = 0; i < series->points.count; i++) {
        double x = axis_scale_value_to_px(&renderer->x, series->points.items[i].x) + offset_px,
               y = axis_scale_value_to_px(&renderer->y, series->points.items[i].y);
        if (hypot(x - last_x, y - last_y) < 0.5)
            continue;
        if (!isnan(x + y))
            fprintf(renderer->out, "%c%.1f %.1f", isnan(last_x + last_y) ? 'M' : 'L', x, y);
        last_x = x;
        last_y = y;
    }
    fputs("\"/>\n", renderer->out);
}

// Converts an interval's bound to pixels. A bound that a logarithmic axis cannot show maps to its
// bottom.
static double interval_bound_to_px(const renderer_t *renderer, double value) {
    return value <= 0 && renderer->y.axis->is_logarithmic
               ? renderer->y.start_px
               : axis_scale_value_to_px(&renderer->y, value);
}

static void draw_band(const renderer_t *renderer, const plot_series_t *series) {
    char path_command = 'M';
    fprintf(renderer->out, "<path fill=\"%s\" fill-opacity=\".18\" d=\"", series->colour);
    for (size_t i = 0, point_count = series->points.count; i < 2 * point_count; i++) {
        const plot_point_t *point =
            &series->points.items[i < point_count ? i : 2 * point_count - 1 - i];
        double x = axis_scale_value_to_px(&renderer->x, point->x),
               y = interval_bound_to_px(renderer, i < point_count ? point->high : point->low);
        if (!isnan(x + y)) {
            fprintf(renderer->out, "%c%.1f %.1f", path_command, x, y);
            path_command = 'L';
        }
    }
    fputs("\"/>\n", renderer->out);
}

static void draw_series(const renderer_t *renderer, size_t series_index) {
    const plot_series_t *series = renderer->plot->series.items[series_index];
    FILE *out = renderer->out;
    double offset_px, width_px = compute_series_slot(renderer, series_index, &offset_px);
    if (series->style & PLOT_BAND)
        draw_band(renderer, series);
    if (series->style & (PLOT_LINE | PLOT_AREA))
        draw_line(renderer, series, offset_px);
    for (size_t i = 0; i < series->points.count; i++) {
        const plot_point_t *point = &series->points.items[i];
        bool is_segment_end = i + 1 == series->points.count || isnan(point[1].x + point[1].y);
        if (!(series->style & (PLOT_BARS | PLOT_MARKERS | (is_segment_end ? PLOT_END_MARKERS : 0))))
            continue;
        double x = axis_scale_value_to_px(&renderer->x, point->x) + offset_px,
               y = axis_scale_value_to_px(&renderer->y, point->y);
        if (isnan(x + y))
            continue;
        fprintf(out, "<path fill=\"%s\" d=\"M%.1f %.1f", series->colour, x, y);
        if (series->style & PLOT_BARS)
            fprintf(out, "h%.1fV%.1fh%.1fV%.1fz", 0.46 * width_px,
                    interval_bound_to_px(renderer, 0), -0.92 * width_px, y);
        else
            fputs(marker_shapes[series_index % COUNT_OF(marker_shapes)], out);
        fputs("\">", out);
        if (series->points.count <= MAX_TOOLTIPS)
            fprintf(out, "<title>%s</title>",
                    estimate_to_string(series->arena, (interval_estimate_t){point->y, point->low,
                                                                            point->high, 0}));
        fputs("</path>\n", out);
        if (point->high > point->low && !(series->style & PLOT_BAND))
            fprintf(
                out,
                "<path fill=\"none\" stroke=\"%s\" d=\"M%.1f %.1fm-3 0h6m-3 0V%.1fm-3 0h6\"/>\n",
                series->style & PLOT_BARS ? FOREGROUND_COLOUR : series->colour, x,
                interval_bound_to_px(renderer, point->low),
                interval_bound_to_px(renderer, point->high));
    }
}

void plot_write_svg(const plot_t *plot, FILE *out) {
    renderer_t renderer = {plot,
                           out,
                           plot->width_px > 0 ? plot->width_px : DEFAULT_WIDTH_PX,
                           plot->height_px > 0 ? plot->height_px : DEFAULT_HEIGHT_PX,
                           axis_scale_new(&plot->x),
                           .y = axis_scale_new(&plot->y)};
    fit_scales_to_data(&renderer);
    lay_out_plot(&renderer);
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" "
            "viewBox=\"0 0 %.0f %.0f\" font-family=\"Helvetica, Arial, sans-serif\" "
            "font-size=\"12\" fill=\"" FOREGROUND_COLOUR "\">\n",
            renderer.width_px, renderer.height_px, renderer.width_px, renderer.height_px);
    fputs("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n", out);
    draw_axes(&renderer);
    lay_out_legend(&renderer, true);

    // A nested svg element clips to the frame. Unlike a clipPath, it needs no id that could clash
    // within a page.
    double clip_margin_px = plot->has_equal_scales ? 0 : 4, left = renderer.x.start_px,
           top = renderer.y.end_px, width = renderer.x.end_px + clip_margin_px - left,
           height = renderer.y.start_px + clip_margin_px - top;
    fprintf(out,
            "<svg x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" "
            "viewBox=\"%.1f %.1f %.1f %.1f\">\n",
            left, top, width, height, left, top, width, height);
    for (size_t i = 0; i < plot->series.count; i++)
        draw_series(&renderer, i);
    fputs("</svg></svg>\n", out);
}
