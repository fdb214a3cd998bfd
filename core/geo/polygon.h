// A simple polygon, convex or not, with its vertices in either winding order.
#pragma once

#include "core/arena.h"
#include "core/math/geometry.h"

typedef struct {
    vec_t *vertices;
    size_t vertex_count;
} polygon_t;

// A range of northings.
typedef struct {
    double low, high;
} polygon_span_t;

typedef LIST_OF(polygon_span_t) polygon_span_list_t;

// Builds a polygon from coordinate arrays, rotated so that the unit vector `forward` becomes north.
polygon_t polygon_from_coordinates(arena_t *arena, const double *north_m, const double *east_m,
                                   size_t vertex_count, vec_t forward);

double polygon_compute_area(polygon_t polygon);
box_t polygon_compute_bounds(polygon_t polygon);

// Returns whether two edges cross, and if so sets the indices of their first vertices.
bool polygon_find_self_intersection(polygon_t polygon, size_t *first_index, size_t *second_index);

// Replaces `spans` with the sorted ranges of northing in which `polygon` has a point between the
// eastings `west_m` and `east_m`. Merges spans within `merge_distance_m` of each other.
void polygon_compute_spans(polygon_t polygon, double west_m, double east_m, double merge_distance_m,
                           arena_t *arena, polygon_span_list_t *spans);
