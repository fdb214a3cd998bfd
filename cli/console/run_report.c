#include "cli/console/run_report.h"

#include "cli/console/run_statistics.h"
#include "cli/console/scene.h"
#include "cli/report/markup.h"
#include "cli/report/page.h"
#include "runner/recorded_run.h"

#include <stdlib.h>
#include <string.h>

enum { RANGE_BIN_COUNT = 20, TIME_BIN_COUNT = 60, MAX_LISTED_EVENTS = 40, JSON_DIGITS = 9 };

extern const char run_report_script[];
__asm__(".pushsection .rodata\n"
        "run_report_script: .incbin \"run_report.js\"\n.byte 0\n"
        ".popsection");

static double get_json_number(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static const char *get_json_string(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static void write_summary(page_t *page, const recording_index_t *recording) {
    const json_t *summary = recording->summary;
    page_add_summary_field(page, "Outcome",
                           summary ? get_json_string(summary, "outcome") : "unfinished");
    page_add_summary_field(page, "Simulated time (s)",
                           markup_format_number(page->arena, recording->end_s));
    page_add_summary_field(page, "Vehicles",
                           markup_format_number(page->arena, (double)recording->run->n_outfits));
    if (!summary) {
        page_add_paragraph(
            page, "The recording is unfinished. This report covers the part recorded so far.");
        return;
    }
    const json_t *goal_met = json_object_get(summary, "goal_met");
    bool is_legacy_success =
        !goal_met && strcmp(get_json_string(summary, "outcome"), "success") == 0;
    page_add_summary_field(page, "Goal met",
                           json_is_true(goal_met) || is_legacy_success ? "yes" : "no");
    page_add_summary_field(
        page, "Collisions",
        markup_format_fixed(page->arena, get_json_number(summary, "collisions"), 0));
    page_add_summary_field(
        page, "Packets sent",
        markup_format_fixed(page->arena,
                            get_json_number(json_object_get(summary, "packets"), "sent"), 0));
    page_add_summary_field(page, "Seed",
                           arena_printf(page->arena, "%.0f", get_json_number(summary, "seed")));
    if (*get_json_string(summary, "reason"))
        page_add_paragraph(
            page, arena_printf(page->arena, "Reason: %s.", get_json_string(summary, "reason")));
    if (!goal_met)
        page_add_paragraph(page, "This run is from Shoal 0.1.0, which had no requirements: its "
                                 "`success` is read as `goal_met`.");
}

// Writes a canvas element, on which page/report.js draws with the console's chart code.
static void write_canvas(page_t *page, const char *id, int height_px, const char *caption) {
    page_close_group(page);
    fprintf(page->out,
            "<figure style=\"width: 100%%; margin: 16px 0\"><canvas id=\"%s\" role=\"img\" "
            "style=\"display: block; width: 100%%; height: %dpx\"></canvas><figcaption>%s "
            "<button class=\"save\" id=\"save-%s\">Save PNG</button></figcaption></figure>\n",
            id, height_px, caption, id);
}

static void write_stages_and_events(page_t *page, const recording_index_t *recording) {
    arena_t *arena = page->arena;
    const json_t *stages = json_object_get(recording->summary, "stages");
    page_add_heading(page, json_array_size(stages) ? "Stages and events" : "Events");
    write_canvas(page, "timeline", 54,
                 "Bars above the band are faults; dots are detections, captures and collisions.");
    for (size_t i = 0; i < json_array_size(stages); i++) {
        const json_t *stage = json_array_get(stages, i);
        double start_s = get_json_number(stage, "start_s"), end_s = get_json_number(stage, "end_s");
        if (!i)
            PAGE_ADD_ROW(page, "Stage", "Start (s)", "End (s)", "Duration (s)");
        PAGE_ADD_ROW(page, get_json_string(stage, "name"), markup_format_fixed(arena, start_s, 1),
                     markup_format_fixed(arena, end_s, 1),
                     markup_format_fixed(arena, end_s - start_s, 1));
    }

    size_t event_count = json_array_size(recording->events), listed_count = 0;
    page_close_group(page);
    for (size_t i = 0; i < event_count && listed_count < MAX_LISTED_EVENTS; i++) {
        const json_t *event = json_array_get(recording->events, i);
        if (!recording_index_is_key_event(get_json_string(event, "kind")) ||
            strcmp(get_json_string(event, "kind"), "stage") == 0)
            continue;
        if (!listed_count)
            PAGE_ADD_ROW(page, "Time (s)", "Event", "Of", "Detail");
        listed_count++;
        PAGE_ADD_ROW(page, markup_format_fixed(arena, get_json_number(event, "time_s"), 1),
                     get_json_string(event, "kind"), get_json_string(event, "id"),
                     get_json_string(event, "detail"));
    }
    if (event_count + recording->omitted_event_count > listed_count + json_array_size(stages))
        page_add_paragraph(
            page,
            arena_printf(arena, "All %s events are in events.csv, which shoal export writes.",
                         markup_format_fixed(
                             arena, (double)(event_count + recording->omitted_event_count), 0)));
}

static void write_error_plots(page_t *page, const run_statistics_t *statistics) {
    const struct {
        const binned_series_t *errors;
        const char *name, *axis_label, *caption;
    } figures[] = {
        {&statistics->station_error_m, "station-range", "Range error (m)",
         "Difference between the true range to the leader and the station's range."},
        {&statistics->station_error_deg, "station-bearing", "Bearing error (°)",
         "Difference between the true bearing and the station's bearing."},
        {&statistics->target_error_m, "estimate", "Estimate error (m)",
         statistics->station_error_m.bin_width > 0
             ? "Error of the followers' estimates of the leader's position."
             : "Error of the pursuers' estimates of the target's position."},
        {&statistics->position_error_m, "position", "Position error (m)",
         "Distance between the vehicles' estimated and true positions."},
        {&statistics->heading_error_deg, "heading", "Heading error (°)",
         "Difference between the vehicles' estimated and true headings."},
    };
    for (size_t i = 0, drawn_count = 0; i < COUNT_OF(figures); i++) {
        if (figures[i].errors->bin_width == 0)
            continue;
        if (!drawn_count) {
            page_add_heading(page, "Errors");
            page_add_paragraph(
                page, "Each line is the mean over the vehicles and a short interval of the "
                      "recorded frames. Its band spans the minimum and maximum errors.");
        }
        drawn_count++;
        plot_t plot = {page->arena, .x = {"Time (s)"},
                       .y = {figures[i].axis_label, .includes_zero = true}};
        binned_series_plot_range(figures[i].errors,
                                 plot_add_series(&plot, NULL, PLOT_LINE | PLOT_BAND));
        page_add_plot(page, &plot, figures[i].name, figures[i].caption);
    }
}

static void write_packet_losses(page_t *page, const double counts[FATE_COUNT], double total) {
    plot_t plot = {page->arena, .x = {"Reason"}, .y = {"Lost (% of all)", .includes_zero = true}};
    plot_series_t *bars = plot_add_series(&plot, NULL, PLOT_BARS);
    bars->colour = "#c2185b";
    for (size_t outcome = 0; outcome < FATE(DELIVERED); outcome++) {
        *LIST_PUSH(page->arena, plot.x.categories) =
            markup_format_label(page->arena, fate_names[outcome]);
        plot_add_point(bars, (double)outcome, 100 * counts[outcome] / total);
    }
    page_add_plot(page, &plot, "losses",
                  "Losses by reason: the first that applies, from the left.");
    PAGE_ADD_ROW(page, "Outcome", "Count", "Share (%)");
    for (size_t outcome = FATE_COUNT; outcome-- > 0;)
        if (counts[outcome] > 0)
            PAGE_ADD_ROW(page, markup_format_label(page->arena, fate_names[outcome]),
                         markup_format_fixed(page->arena, counts[outcome], 0),
                         markup_format_fixed(page->arena, 100 * counts[outcome] / total, 1));
}

static void write_packet_statistics(page_t *page, const recording_index_t *recording,
                                    const run_statistics_t *statistics) {
    const json_t *summary_counts = json_object_get(recording->summary, "packets");
    double counts[FATE_COUNT], total = 0;
    for (size_t outcome = 0; outcome < FATE_COUNT; outcome++) {
        counts[outcome] = summary_counts ? get_json_number(summary_counts, fate_names[outcome])
                                         : (double)statistics->outcome_counts[outcome];
        total += counts[outcome];
    }
    if (!(total > 0))
        return;
    page_add_heading(page, "Packets");
    page_add_paragraph(
        page, recording->run->lists_packets
                  ? "A packet counts once for each vehicle other than its sender."
                  : "A packet counts once for each vehicle other than its sender. Only the "
                    "counts were recorded; record.packets=all adds delivery against range.");
    if (recording->run->lists_packets) {
        plot_t range_plot = {page->arena, .x = {"Range (m)", .includes_zero = true},
                             .y = {"Delivered (%)", .high = 100}};
        binned_series_plot_proportion(&statistics->delivery_by_range, RANGE_BIN_COUNT,
                                      plot_add_series(&range_plot, NULL, PLOT_LINE | PLOT_MARKERS));
        page_add_plot(page, &range_plot, "delivery-by-range",
                      "Delivery against range (95% intervals), without dropouts.");
        plot_t time_plot = {page->arena, .x = {"Time (s)", .includes_zero = true},
                            .y = range_plot.y};
        binned_series_plot_proportion(&statistics->delivery_by_time, TIME_BIN_COUNT,
                                      plot_add_series(&time_plot, NULL, PLOT_LINE | PLOT_BAND));
        page_add_plot(page, &time_plot, "delivery-by-time",
                      "Delivery against time (95% intervals).");
    }
    write_packet_losses(page, counts, total);
}

static void write_metrics_and_scenario(page_t *page, const recording_index_t *recording) {
    json_t *metrics = json_object_get(recording->summary, "metrics"), *value;
    const char *name;
    if (json_object_size(metrics)) {
        page_add_heading(page, "Metrics");
        PAGE_ADD_ROW(page, "Metric", "Value");
    }
    json_object_foreach(metrics, name, value) {
        PAGE_ADD_ROW(page, markup_format_label(page->arena, name),
                     markup_format_number(page->arena, json_number_value(value)));
    }
    page_add_heading(page, "Scenario");
    if (recording->summary)
        page_add_paragraph(page, arena_printf(page->arena, "Simulated by Shoal %s, with digest %s.",
                                              recording->run->product_version,
                                              get_json_string(recording->summary, "digest")));
    page_add_collapsed_code(page, "scenario.yaml", recorded_run_get_editable_yaml(recording->run));
}

// Writes JSON text with every `<` escaped, so that no string in it can close the script element.
static int write_escaped_json(const char *text, size_t size, void *out) {
    for (size_t i = 0; i < size; i++)
        if (text[i] == '<')
            fputs("\\u003c", out);
        else
            putc_unlocked(text[i], out);
    return 0;
}

static void write_script(page_t *page, recording_index_t *recording, const char *title) {
    json_t *data =
        json_pack("{so so so}", "run", recording_index_run_to_json(recording, title), "history",
                  recording_index_history_to_json(recording, (history_cursor_t){0}), "scene",
                  scene_build_json(recording, recording->end_s, 0));
    page_close_group(page);
    fputs("<script type=\"application/json\" id=\"recording\">", page->out);
    json_dump_callback(data, write_escaped_json, page->out,
                       JSON_COMPACT | JSON_REAL_PRECISION(JSON_DIGITS));
    fprintf(page->out, "</script>\n<script type=\"module\">\n%s</script>\n", run_report_script);
    json_decref(data);
}

static bool write_page(arena_t *arena, recording_index_t *recording,
                       const run_statistics_t *statistics, const char *title, const char *path,
                       error_info_t *error) {
    page_t page;
    if (!page_open(&page, arena, path, "Run", title, error))
        return false;
    write_summary(&page, recording);
    page_add_heading(&page, "Map");
    write_canvas(&page, "map", 620,
                 "The true tracks. Drag to pan, and hold Ctrl and scroll to zoom.");
    write_canvas(&page, "ending", 420, "The fleet's final true and estimated positions.");
    write_stages_and_events(&page, recording);
    write_error_plots(&page, statistics);
    write_packet_statistics(&page, recording, statistics);
    write_metrics_and_scenario(&page, recording);
    write_script(&page, recording, title);
    return page_close(&page, error);
}

// Returns the last component of `directory`, so that a shared report does not reveal its full path.
static const char *get_report_title(arena_t *arena, const char *directory) {
    char *absolute_path = realpath(directory, NULL);
    const char *title =
        arena_printf(arena, "%s", basename(absolute_path ? absolute_path : directory));
    free(absolute_path);
    return title;
}

bool run_report_generate(arena_t *arena, const char *source, const char *path,
                         error_info_t *error) {
    recording_index_t *recording =
        recording_index_open(arena_printf(arena, "%s/run.mcap", source), error);
    if (!recording)
        return false;
    run_statistics_t *statistics = ARENA_NEW(arena, run_statistics_t, 1);
    statistics->run = recording->run;
    recording->observer = run_statistics_add_message;
    recording->context = statistics;
    recording_index_update(recording, INFINITY);
    bool ok = false;
    if (recording->status == MCAP_CORRUPT)
        error_set_bad_input(error, "%s is damaged after %.10g s", recording->path,
                            recording->end_s);
    else if (!recording->frame_count)
        error_set_bad_input(error, "%s holds no poses yet", recording->path);
    else
        ok = write_page(arena, recording, statistics, get_report_title(arena, source), path, error);
    recording_index_close(&recording);
    return ok;
}
