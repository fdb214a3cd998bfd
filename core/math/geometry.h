// Vectors, poses and boxes in the horizontal plane. Angles are in radians, clockwise from north.
#pragma once

#include "core/math/maths.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double north, east;
} vec_t;

typedef struct {
    vec_t position;
    double heading_rad;
} pose_t;

typedef struct {
    vec_t min, max;
} box_t;

static inline vec_t vec_add(vec_t a, vec_t b) {
    return (vec_t){a.north + b.north, a.east + b.east};
}
static inline vec_t vec_sub(vec_t a, vec_t b) {
    return (vec_t){a.north - b.north, a.east - b.east};
}
static inline vec_t vec_scale(vec_t a, double k) {
    return (vec_t){a.north * k, a.east * k};
}
static inline vec_t vec_add_scaled(vec_t a, vec_t b, double k) {
    return vec_add(a, vec_scale(b, k));
}
static inline double vec_dot(vec_t a, vec_t b) {
    return a.north * b.north + a.east * b.east;
}

// The result is positive when `b` points to starboard of `a`.
static inline double vec_cross(vec_t a, vec_t b) {
    return a.north * b.east - a.east * b.north;
}
static inline double vec_length(vec_t a) {
    return sqrt(vec_dot(a, a));
}
static inline double vec_distance(vec_t a, vec_t b) {
    return vec_length(vec_sub(a, b));
}
static inline double vec_bearing(vec_t a) {
    return maths_atan2(a.east, a.north);
}

static inline vec_t vec_from_heading(double heading_rad) {
    vec_t unit;
    maths_sincos(heading_rad, &unit.east, &unit.north);
    return unit;
}

// Converts `a` from the body frame (ahead, to starboard) to (north, east). `forward` is the unit
// vector along the heading.
static inline vec_t vec_rotate(vec_t a, vec_t forward) {
    return (vec_t){a.north * forward.north - a.east * forward.east,
                   a.north * forward.east + a.east * forward.north};
}

// Converts `a` from (north, east) to the body frame (ahead, to starboard).
static inline vec_t vec_rotate_inverse(vec_t a, vec_t forward) {
    return (vec_t){vec_dot(forward, a), vec_cross(forward, a)};
}

static inline vec_t vec_clamp_length(vec_t a, double max_length) {
    double length = vec_length(a);
    return length > max_length ? vec_scale(a, max_length / length) : a;
}

// Returns the distance from `point` to the segment between `from` and `to`.
static inline double segment_distance(vec_t from, vec_t to, vec_t point) {
    vec_t direction = vec_sub(to, from), offset = vec_sub(point, from);
    double fraction =
        clamp(vec_dot(offset, direction) / (vec_dot(direction, direction) + 1e-300), 0, 1);
    return vec_length(vec_add_scaled(offset, direction, -fraction));
}

// Returns whether `offset`, measured from the apex, lies in the sector of radius `range` around the
// unit vector `forward`.
static inline bool sector_contains(vec_t offset, vec_t forward, double range,
                                   double cos_half_angle) {
    double distance_squared = vec_dot(offset, offset), forward_distance = vec_dot(offset, forward);
    return distance_squared <= range * range &&
           forward_distance * fabs(forward_distance) >=
               cos_half_angle * fabs(cos_half_angle) * distance_squared;
}

static inline vec_t box_get_size(box_t box) {
    return vec_sub(box.max, box.min);
}
static inline vec_t box_get_centre(box_t box) {
    return vec_add_scaled(box.min, box_get_size(box), 0.5);
}

static inline box_t box_expand(box_t box, double margin) {
    return (box_t){vec_sub(box.min, (vec_t){margin, margin}),
                   vec_add(box.max, (vec_t){margin, margin})};
}

static inline box_t box_include_point(box_t box, vec_t point) {
    return (box_t){{min_double(box.min.north, point.north), min_double(box.min.east, point.east)},
                   {max_double(box.max.north, point.north), max_double(box.max.east, point.east)}};
}

static inline vec_t box_clamp_point(box_t box, vec_t point) {
    return (vec_t){clamp(point.north, box.min.north, box.max.north),
                   clamp(point.east, box.min.east, box.max.east)};
}

// Returns the distance from `point` to `box`, which is zero inside it.
static inline double box_distance(box_t box, vec_t point) {
    return vec_distance(point, box_clamp_point(box, point));
}

// Returns the bearing in the middle of the widest gap between `bearings_rad`, and sets `*width_rad`
// to its width. Sorts the bearings, which must be in [-pi, pi].
double find_widest_bearing_gap(double *bearings_rad, size_t count, double *width_rad);
