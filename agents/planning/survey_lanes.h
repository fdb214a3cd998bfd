// Parallel survey lanes over a polygon: their geometry, their partition among vehicles, and their
// order.
#pragma once

#include "agents/planning/grid_planner.h"
#include "core/geo/polygon.h"
#include "proto/messages.h"

enum { MAX_SURVEY_LANES = 20000 };

typedef struct {
    const Shoal__Survey *survey;
    const chart_t *chart;
    clearance_t clearance;
    vec_t launch;     // Lanes that are unreachable from here are omitted.
    double spacing_m; // Distance between lines.
    double run_in_m;  // Extension beyond the polygon at each end, for turning and settling.
    vec_t forward;    // Unit vector along the lanes.
} coverage_area_t;

// A segment of one of the parallel lines. Its coordinates are along `forward`, and to starboard.
typedef struct {
    size_t line_index;
    double across_m;
    polygon_span_t along;
    bool is_reversed; // The vehicle enters at `along.high`.
} survey_lane_t;

typedef LIST_OF(survey_lane_t) survey_lane_list_t;

// Returns the lane direction that minimises the longest of `strip_count` strips.
vec_t lanes_find_best_direction(const coverage_area_t *area, size_t strip_count);

// Returns the navigable lanes, sorted by line and then along it. Generation stops at the first line
// that takes the count past MAX_SURVEY_LANES.
survey_lane_list_t lanes_generate(const coverage_area_t *area, arena_t *arena);

// Splits `lanes` into strips of whole, adjacent lines, of about equal length. A strip may be empty.
void lanes_partition(const coverage_area_t *area, survey_lane_list_t lanes,
                     survey_lane_list_t *strips, size_t strip_count);

// Sorts `strip` into traversal order, starting at its last line if `is_descending`, and orients
// each lane for a vehicle that arrives from `start`.
void lanes_order_strip(const coverage_area_t *area, survey_lane_list_t strip, bool is_descending,
                       vec_t start);

static inline vec_t lane_get_entry(const survey_lane_t *lane) {
    return (vec_t){lane->is_reversed ? lane->along.high : lane->along.low, lane->across_m};
}

static inline vec_t lane_get_exit(const survey_lane_t *lane) {
    return (vec_t){lane->is_reversed ? lane->along.low : lane->along.high, lane->across_m};
}
