#include "core/geo/polygon.h"

#include <stdlib.h>

polygon_t polygon_from_coordinates(arena_t *arena, const double *north_m, const double *east_m,
                                   size_t vertex_count, vec_t forward) {
    polygon_t polygon = {ARENA_NEW(arena, vec_t, vertex_count), vertex_count};
    for (size_t i = 0; i < vertex_count; i++)
        polygon.vertices[i] = vec_rotate_inverse((vec_t){north_m[i], east_m[i]}, forward);
    return polygon;
}

static vec_t get_next_vertex(polygon_t polygon, size_t index) {
    return polygon.vertices[index + 1 < polygon.vertex_count ? index + 1 : 0];
}

double polygon_compute_area(polygon_t polygon) {
    double twice_area = 0;
    for (size_t i = 0; i < polygon.vertex_count; i++)
        twice_area += vec_cross(vec_sub(polygon.vertices[i], polygon.vertices[0]),
                                vec_sub(get_next_vertex(polygon, i), polygon.vertices[0]));
    return fabs(twice_area) / 2;
}

box_t polygon_compute_bounds(polygon_t polygon) {
    box_t box = {polygon.vertices[0], polygon.vertices[0]};
    for (size_t i = 1; i < polygon.vertex_count; i++)
        box = box_include_point(box, polygon.vertices[i]);
    return box;
}

static bool straddles_line(vec_t from, vec_t to, vec_t a, vec_t b) {
    vec_t direction = vec_sub(to, from);
    return vec_cross(direction, vec_sub(a, from)) * vec_cross(direction, vec_sub(b, from)) < 0;
}

bool polygon_find_self_intersection(polygon_t polygon, size_t *first_index, size_t *second_index) {
    for (*first_index = 0; *first_index < polygon.vertex_count; ++*first_index)
        for (*second_index = *first_index + 2; *second_index < polygon.vertex_count;
             ++*second_index) {
            vec_t a = polygon.vertices[*first_index], b = get_next_vertex(polygon, *first_index);
            vec_t c = polygon.vertices[*second_index], d = get_next_vertex(polygon, *second_index);
            if (straddles_line(a, b, c, d) && straddles_line(c, d, a, b))
                return true;
        }
    return false;
}

static double interpolate_northing(vec_t from, vec_t to, double east_m) {
    return from.north + (to.north - from.north) * (east_m - from.east) / (to.east - from.east);
}

static int compare_spans(const void *a, const void *b) {
    const polygon_span_t *first = a, *second = b;
    return (first->low > second->low) - (first->low < second->low);
}

static void sort_spans(polygon_span_list_t *spans) {
    if (spans->count)
        qsort(spans->items, spans->count, sizeof *spans->items, compare_spans);
}

// Replaces `spans` with the parts of the line at easting `east_m` that are inside `polygon`.
static void intersect_scanline(polygon_t polygon, double east_m, arena_t *arena,
                               polygon_span_list_t *spans) {
    spans->count = 0;
    for (size_t i = 0; i < polygon.vertex_count; i++) {
        vec_t from = polygon.vertices[i], to = get_next_vertex(polygon, i);
        if ((from.east <= east_m) != (to.east <= east_m))
            *LIST_PUSH(arena, *spans) = (polygon_span_t){interpolate_northing(from, to, east_m), 0};
    }
    sort_spans(spans);
    spans->count /= 2;
    for (size_t i = 0; i < spans->count; i++)
        spans->items[i] = (polygon_span_t){spans->items[2 * i].low, spans->items[2 * i + 1].low};
}

// A northing is included if the band's centre line is inside the polygon there, or if an edge
// crosses the band there.
void polygon_compute_spans(polygon_t polygon, double west_m, double east_m, double merge_distance_m,
                           arena_t *arena, polygon_span_list_t *spans) {
    intersect_scanline(polygon, (west_m + east_m) / 2, arena, spans);
    for (size_t i = 0; i < polygon.vertex_count && west_m < east_m; i++) {
        vec_t from = polygon.vertices[i], to = get_next_vertex(polygon, i);
        if (max_double(from.east, to.east) <= west_m || min_double(from.east, to.east) >= east_m)
            continue;
        double a = from.north, b = to.north;
        if (from.east != to.east) {
            a = interpolate_northing(from, to, clamp(from.east, west_m, east_m));
            b = interpolate_northing(from, to, clamp(to.east, west_m, east_m));
        }
        *LIST_PUSH(arena, *spans) = (polygon_span_t){min_double(a, b), max_double(a, b)};
    }
    sort_spans(spans);
    size_t merged_count = 0;
    for (size_t i = 0; i < spans->count; i++) {
        if (merged_count &&
            spans->items[i].low <= spans->items[merged_count - 1].high + merge_distance_m)
            spans->items[merged_count - 1].high =
                max_double(spans->items[merged_count - 1].high, spans->items[i].high);
        else
            spans->items[merged_count++] = spans->items[i];
    }
    spans->count = merged_count;
}
