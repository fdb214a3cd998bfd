// The chart known before launch: operating area, search area, static obstacles and bathymetry.
#pragma once

#include "core/geo/projection.h"
#include "core/geo/seabed.h"

#include <stddef.h>

typedef struct {
    vec_t position;
    double radius_m;
    double weight; // from 0 to 1; planners' clearance grows with it
} obstacle_t;

typedef struct {
    box_t area, search_area;
    obstacle_t *obstacles; // only those whose weight makes them blocking
    size_t obstacle_count;
    seabed_t seabed;
    double clearance_m; // minimum under-keel clearance
    projection_t projection;
} chart_t;

// A vehicle's requirements for navigable water.
typedef struct {
    double depth_m;      // operating depth
    double horizontal_m; // minimum distance from shallows and obstacles
} clearance_t;

// Returns whether the segment between `from` and `to` passes within `clearance_m` of an obstacle.
bool chart_intersects_obstacle(const chart_t *chart, vec_t from, vec_t to, double clearance_m);

// Returns whether an obstacle or land crosses the segment, and so blocks sound.
bool chart_blocks_sound(const chart_t *chart, vec_t from, vec_t to);

// Returns whether the segment, which may be a single point, satisfies `clearance`. Uncharted water
// is not navigable.
bool chart_is_navigable(const chart_t *chart, clearance_t clearance, vec_t from, vec_t to);
