#include "cli/formats/geojson.h"

#include "core/geo/calendar.h"
#include "core/text.h"

#include <jansson.h>
#include <string.h>

enum { DEGREE_DECIMALS = 8, CIRCLE_POINT_COUNT = 48, POINTS_PER_EDGE = 8 };

typedef struct {
    geodetic_position_t position;
    double depth_m, time_s;
} geo_point_t;

typedef LIST_OF(geo_point_t) line_string_t;

typedef struct {
    const Shoal__Event *event;
    size_t body_index, next_point_index; // The first track point after the event.
} event_marker_t;

struct geojson {
    arena_t *arena;
    const Shoal__Run *run;
    const chart_t *chart;
    line_string_t *tracks;
    LIST_OF(event_marker_t) markers;
};

geojson_t *geojson_new(arena_t *arena, const Shoal__Run *run, const chart_t *chart) {
    geojson_t geojson = {arena, run, chart, ARENA_NEW(arena, line_string_t, run->n_ids), {0}};
    return arena_copy(arena, &geojson, sizeof geojson);
}

static geo_point_t position_to_geo_point(const geojson_t *geojson, vec_t position) {
    return (geo_point_t){projection_to_geodetic(&geojson->chart->projection, position, NULL), 0, 0};
}

void geojson_add_poses(geojson_t *geojson, const Shoal__Poses *poses) {
    for (size_t i = 0; i < geojson->run->n_ids; i++)
        *LIST_PUSH(geojson->arena, geojson->tracks[i]) = (geo_point_t){
            position_to_geo_point(geojson, (vec_t){poses->north_m[i], poses->east_m[i]}).position,
            poses->depth_m[i], poses->time_s};
}

void geojson_add_event(geojson_t *geojson, const Shoal__Event *event) {
    static const char *const exported_kinds[] = {"grounded", "battery_empty", "collision", "detect",
                                                 "capture"};
    for (size_t kind_index = 0; kind_index < COUNT_OF(exported_kinds); kind_index++)
        for (size_t i = 0;
             strcmp(event->kind, exported_kinds[kind_index]) == 0 && i < geojson->run->n_ids; i++)
            if (strcmp(event->id, geojson->run->ids[i]) == 0)
                *LIST_PUSH(geojson->arena, geojson->markers) = (event_marker_t){
                    message_copy(geojson->arena, event), i, geojson->tracks[i].count};
}

static void write_position(FILE *out, const char *prefix, geo_point_t point) {
    char coordinates[3][NUMBER_BUFFER_BYTES];
    fprintf(out, "%s[%s,%s,%s]", prefix,
            text_format_fixed(coordinates[0], point.position.lon_deg, DEGREE_DECIMALS),
            text_format_fixed(coordinates[1], point.position.lat_deg, DEGREE_DECIMALS),
            text_format_fixed(coordinates[2], -point.depth_m, 2));
}

// Writes a feature up to its coordinates, and releases the caller's reference to `properties`.
static void begin_feature(FILE *out, bool is_first, json_t *properties, const char *type) {
    fprintf(out, "%s\n{\"type\":\"Feature\",\"properties\":", is_first ? "" : ",");
    if (json_dumpf(properties, out, JSON_COMPACT | JSON_REAL_PRECISION(12)) != 0)
        fputs("null", out);
    json_decref(properties);
    fprintf(out, ",\"geometry\":{\"type\":\"%s\",\"coordinates\":", type);
}

static json_t *time_to_utc_json(const geojson_t *geojson, double time_s) {
    char text[DATE_BUFFER_BYTES];
    const projection_t *projection = &geojson->chart->projection;
    return projection->has_start_time
               ? json_string(date_format_iso8601(text, projection->start_time_s + time_s))
               : NULL;
}

// Returns whether the segment from `point[-1]` to `point[0]` crosses the antimeridian.
static bool crosses_date_line(const geo_point_t *point) {
    return fabs(point[0].position.lon_deg - point[-1].position.lon_deg) > 180;
}

// Writes `line` as one feature. It is split at the antimeridian, or a map would draw it around the
// globe.
static void write_line_feature(FILE *out, bool is_first, json_t *properties, line_string_t line) {
    bool is_split = false;
    for (size_t i = 1; i < line.count; i++)
        is_split |= crosses_date_line(&line.items[i]);
    const char *type = "Point", *opening = "", *closing = "";
    if (is_split) {
        type = "MultiLineString";
        opening = "[[";
        closing = "]]";
    } else if (line.count > 1) {
        type = "LineString";
        opening = "[";
        closing = "]";
    }
    begin_feature(out, is_first, properties, type);
    write_position(out, opening, line.items[0]);
    for (const geo_point_t *point = line.items + 1; point < line.items + line.count; point++) {
        if (crosses_date_line(point)) {
            geodetic_position_t from = point[-1].position;
            geo_point_t crossing = {{from.lat_deg, copysign(180, from.lon_deg)}, point->depth_m, 0};
            double delta_lon_deg = wrap_deg(point->position.lon_deg - from.lon_deg);
            crossing.position.lat_deg += (point->position.lat_deg - from.lat_deg) *
                                         (crossing.position.lon_deg - from.lon_deg) /
                                         (delta_lon_deg + 1e-300);
            write_position(out, ",", crossing);
            crossing.position.lon_deg *= -1;
            write_position(out, "],[", crossing);
        }
        write_position(out, ",", *point);
    }
    fprintf(out, "%s}}", closing);
}

static line_string_t build_box_outline(const geojson_t *geojson, box_t box) {
    const vec_t corners[] = {
        box.min, {box.min.north, box.max.east}, box.max, {box.max.north, box.min.east}};
    line_string_t line = {0};
    for (int i = 0; i <= 4 * POINTS_PER_EDGE; i++) {
        vec_t from = corners[i / POINTS_PER_EDGE % 4], to = corners[(i / POINTS_PER_EDGE + 1) % 4];
        *LIST_PUSH(geojson->arena, line) = position_to_geo_point(
            geojson, vec_add_scaled(from, vec_sub(to, from),
                                    (double)(i % POINTS_PER_EDGE) / POINTS_PER_EDGE));
    }
    return line;
}

static line_string_t build_circle_outline(const geojson_t *geojson, const obstacle_t *obstacle) {
    line_string_t line = {0};
    for (int i = 0; i <= CIRCLE_POINT_COUNT; i++)
        *LIST_PUSH(geojson->arena, line) = position_to_geo_point(
            geojson,
            vec_add_scaled(obstacle->position,
                           vec_from_heading(2 * PI * (i % CIRCLE_POINT_COUNT) / CIRCLE_POINT_COUNT),
                           obstacle->radius_m));
    return line;
}

void geojson_write(const geojson_t *geojson, FILE *out) {
    const Shoal__Run *run = geojson->run;
    const chart_t *chart = geojson->chart;
    fputs("{\"type\":\"FeatureCollection\",\"features\":[", out);
    write_line_feature(out, true, json_pack("{ss}", "kind", "area"),
                       build_box_outline(geojson, chart->area));
    if (run->n_kinds && run->kinds[run->n_kinds - 1] == BODY(TARGET))
        write_line_feature(out, false, json_pack("{ss}", "kind", "search_area"),
                           build_box_outline(geojson, chart->search_area));
    for (size_t i = 0; i < chart->obstacle_count; i++)
        write_line_feature(out, false, json_pack("{ss}", "kind", "static_obstacle"),
                           build_circle_outline(geojson, &chart->obstacles[i]));
    for (size_t i = 0; i < run->n_ids && geojson->tracks[i].count; i++) {
        line_string_t track = geojson->tracks[i];
        double start_s = track.items->time_s, end_s = track.items[track.count - 1].time_s;
        write_line_feature(out, false,
                           json_pack("{ss ss sf sf so* so*}", "id", run->ids[i], "kind",
                                     body_kind_names[run->kinds[i]], "start_s", start_s, "end_s",
                                     end_s, "start_time", time_to_utc_json(geojson, start_s),
                                     "end_time", time_to_utc_json(geojson, end_s)),
                           track);
    }

    // An event's position is interpolated between the poses before and after it.
    for (size_t i = 0; i < geojson->markers.count; i++) {
        const event_marker_t *marker = &geojson->markers.items[i];
        const Shoal__Event *event = marker->event;
        line_string_t track = geojson->tracks[marker->body_index];
        if (!track.count)
            continue;
        geo_point_t point =
            track.items[marker->next_point_index ? marker->next_point_index - 1 : 0];
        const geo_point_t *next =
            &track.items[marker->next_point_index < track.count ? marker->next_point_index
                                                                : track.count - 1];
        double fraction =
            clamp((event->time_s - point.time_s) / (next->time_s - point.time_s + 1e-9), 0, 1);
        point.position.lat_deg += fraction * (next->position.lat_deg - point.position.lat_deg);
        point.position.lon_deg =
            wrap_deg(point.position.lon_deg +
                     fraction * wrap_deg(next->position.lon_deg - point.position.lon_deg));
        write_line_feature(out, false,
                           json_pack("{ss ss ss sf so*}", "id", event->id, "kind", event->kind,
                                     "detail", event->detail, "t_s", event->time_s, "time",
                                     time_to_utc_json(geojson, event->time_s)),
                           (line_string_t){&point, 1, 1});
    }
    fputs("\n]}\n", out);
}
