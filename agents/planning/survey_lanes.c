#include "agents/planning/survey_lanes.h"

#include <string.h>

enum { CANDIDATE_BEARING_COUNT = 36, MAX_CANDIDATE_EDGES = 16 };

// A polygon edge exactly on the border of a lane's band does not lengthen that lane.
#define EDGE_EPSILON_M 1e-4

static polygon_t get_aligned_polygon(const coverage_area_t *area, arena_t *arena) {
    const Shoal__Survey *survey = area->survey;
    return polygon_from_coordinates(arena, survey->north_m, survey->east_m, survey->n_north_m,
                                    area->forward);
}

// Each lane covers all of the polygon within half a spacing of it, so an oblique edge leaves no
// uncovered triangles. A lane continues across a gap that is too short to turn in.
static survey_lane_list_t generate_unclipped_lanes(const coverage_area_t *area, arena_t *arena) {
    polygon_t polygon = get_aligned_polygon(area, arena);
    box_t bounds = polygon_compute_bounds(polygon);
    double line_count =
        max_double(ceil((box_get_size(bounds).east - EDGE_EPSILON_M) / area->spacing_m), 1);
    double half_spacing_m = area->spacing_m / 2 - EDGE_EPSILON_M;
    survey_lane_list_t lanes = {0};
    polygon_span_list_t spans = {0};
    for (size_t line_index = 0; (double)line_index < line_count && lanes.count <= MAX_SURVEY_LANES;
         line_index++) {
        double across_m = box_get_centre(bounds).east +
                          ((double)line_index - (line_count - 1) / 2) * area->spacing_m;
        polygon_compute_spans(polygon, across_m - half_spacing_m, across_m + half_spacing_m,
                              3 * area->run_in_m + area->spacing_m, arena, &spans);
        for (const polygon_span_t *span = spans.items; span < spans.items + spans.count; span++)
            *LIST_PUSH(arena, lanes) =
                (survey_lane_t){.line_index = line_index,
                                .across_m = across_m,
                                .along = {span->low - area->run_in_m, span->high + area->run_in_m}};
    }
    return lanes;
}

static double compute_total_length_m(const coverage_area_t *area, survey_lane_list_t lanes) {
    double total_m = 0;
    for (const survey_lane_t *lane = lanes.items; lane < lanes.items + lanes.count; lane++)
        total_m += lane->along.high - lane->along.low + area->spacing_m;
    return total_m;
}

static survey_lane_list_t get_line_lanes(survey_lane_list_t lanes, size_t first_index) {
    survey_lane_list_t line = {.items = &lanes.items[first_index]};
    while (first_index + line.count < lanes.count &&
           line.items[line.count].line_index == line.items->line_index)
        line.count++;
    return line;
}

// A line belongs to the strip whose portion of the total length contains the line's midpoint.
void lanes_partition(const coverage_area_t *area, survey_lane_list_t lanes,
                     survey_lane_list_t *strips, size_t strip_count) {
    double total_m = compute_total_length_m(area, lanes), assigned_m = 0;
    for (size_t i = 0; i < strip_count; i++)
        strips[i] = (survey_lane_list_t){0};
    for (size_t first_index = 0; first_index < lanes.count;) {
        survey_lane_list_t line = get_line_lanes(lanes, first_index);
        double line_m = compute_total_length_m(area, line);
        survey_lane_list_t *strip =
            &strips[(size_t)((double)strip_count * (assigned_m + line_m / 2) / total_m)];
        if (!strip->count)
            strip->items = line.items;
        strip->count += line.count;
        assigned_m += line_m;
        first_index += line.count;
    }
}

static bool are_lanes_adjacent(const survey_lane_t *a, const survey_lane_t *b) {
    return (a->line_index + 1 == b->line_index || b->line_index + 1 == a->line_index) &&
           a->along.low < b->along.high && b->along.low < a->along.high;
}

// Makes the end nearer to `position` the lane's entry, and returns the distance to it.
static double orient_lane(survey_lane_t *lane, vec_t position) {
    lane->is_reversed = position.north > (lane->along.low + lane->along.high) / 2;
    return vec_distance(position, lane_get_entry(lane));
}

// Returns whether lane `index` has remaining neighbours on both sides. `remaining` is sorted by
// line.
static bool is_interior_lane(survey_lane_list_t remaining, size_t index) {
    const survey_lane_t *lane = &remaining.items[index];
    bool has_lower_neighbour = false, has_upper_neighbour = false;
    for (size_t i = index; i-- > 0 && remaining.items[i].line_index + 1 >= lane->line_index;)
        has_lower_neighbour |= are_lanes_adjacent(lane, &remaining.items[i]);
    for (size_t i = index + 1;
         i < remaining.count && remaining.items[i].line_index <= lane->line_index + 1; i++)
        has_upper_neighbour |= are_lanes_adjacent(lane, &remaining.items[i]);
    return has_lower_neighbour && has_upper_neighbour;
}

// Prefers a neighbour of `previous`, so that each arm of the polygon is covered without
// interruption. Otherwise selects the nearest lane that begins an arm.
static size_t select_next_lane(survey_lane_list_t remaining, const survey_lane_t *previous) {
    size_t best_index = SIZE_MAX;
    double best_m = INFINITY;
    for (int pass = 0; best_index == SIZE_MAX; pass++)
        for (size_t i = 0; i < remaining.count; i++) {
            if (pass ? is_interior_lane(remaining, i)
                     : !are_lanes_adjacent(previous, &remaining.items[i]))
                continue;
            double distance_m = orient_lane(&remaining.items[i], lane_get_exit(previous));
            if (distance_m < best_m) {
                best_m = distance_m;
                best_index = i;
            }
        }
    return best_index;
}

static size_t select_first_lane(survey_lane_list_t strip, bool is_descending, vec_t start) {
    size_t best_index = is_descending ? strip.count - 1 : 0,
           line_index = strip.items[best_index].line_index;
    for (size_t i = 0; i < strip.count; i++)
        if (strip.items[i].line_index == line_index &&
            orient_lane(&strip.items[i], start) < orient_lane(&strip.items[best_index], start))
            best_index = i;
    return best_index;
}

void lanes_order_strip(const coverage_area_t *area, survey_lane_list_t strip, bool is_descending,
                       vec_t start) {
    for (survey_lane_list_t remaining = strip; remaining.count;
         remaining.items++, remaining.count--) {
        size_t next_index =
            remaining.items == strip.items
                ? select_first_lane(strip, is_descending, vec_rotate_inverse(start, area->forward))
                : select_next_lane(remaining, remaining.items - 1);
        survey_lane_t lane = remaining.items[next_index];
        memmove(remaining.items + 1, remaining.items, next_index * sizeof lane);
        remaining.items[0] = lane;
    }
}

// Returns the length of the longest strip's route in open water, excluding the approach from the
// launch.
static double compute_longest_strip_m(const coverage_area_t *area, size_t strip_count) {
    arena_t *arena = arena_new();
    survey_lane_list_t lanes = generate_unclipped_lanes(area, arena),
                       *strips = ARENA_NEW(arena, survey_lane_list_t, strip_count);
    double longest_m = lanes.count > MAX_SURVEY_LANES ? INFINITY : 0;
    lanes_partition(area, lanes, strips, strip_count);
    for (const survey_lane_list_t *strip = strips; strip < strips + strip_count; strip++) {
        double length_m = compute_total_length_m(area, *strip);
        if (lanes.count < MAX_SURVEY_LANES / 20) {
            lanes_order_strip(area, *strip, false, area->launch);
            for (size_t i = 1; i < strip->count; i++)
                length_m += fabs(lane_get_entry(&strip->items[i]).north -
                                 lane_get_exit(&strip->items[i - 1]).north) +
                            fabs(strip->items[i].across_m - strip->items[i - 1].across_m) -
                            area->spacing_m;
        }
        longest_m = max_double(longest_m, length_m);
    }
    arena_destroy(&arena);
    return longest_m;
}

// Tries the directions of the polygon's first edges, which are optimal for a regular polygon, and
// then every 5 degrees.
vec_t lanes_find_best_direction(const coverage_area_t *area, size_t strip_count) {
    const Shoal__Survey *survey = area->survey;
    size_t vertex_count = survey->n_north_m,
           edge_count = vertex_count < MAX_CANDIDATE_EDGES ? vertex_count : MAX_CANDIDATE_EDGES;
    coverage_area_t candidate = *area;
    vec_t best = {1, 0};
    double best_m = INFINITY;
    for (size_t i = 0; i < edge_count + CANDIDATE_BEARING_COUNT; i++) {
        size_t next_index = (i + 1) % vertex_count;
        vec_t edge =
            i < edge_count
                ? (vec_t){survey->north_m[next_index] - survey->north_m[i],
                          survey->east_m[next_index] - survey->east_m[i]}
                : vec_from_heading(PI * (double)(i - edge_count) / CANDIDATE_BEARING_COUNT);
        if (vec_length(edge) == 0)
            continue;
        candidate.forward = vec_scale(edge, 1 / vec_length(edge));
        double length_m = compute_longest_strip_m(&candidate, strip_count);
        if (length_m < 0.999 * best_m) {
            best_m = length_m;
            best = candidate.forward;
        }
    }
    return best;
}

static vec_t lane_to_chart(const coverage_area_t *area, double along_m, double across_m) {
    return vec_rotate((vec_t){along_m, across_m}, area->forward);
}

// Appends the navigable spans of `part` in order, by bisection, and merges those that touch.
static void find_navigable_spans(const coverage_area_t *area, const survey_lane_t *lane,
                                 polygon_span_t part, arena_t *arena,
                                 polygon_span_list_t *navigable) {
    double middle_m = (part.low + part.high) / 2;
    if (chart_is_navigable(area->chart, area->clearance,
                           lane_to_chart(area, part.low, lane->across_m),
                           lane_to_chart(area, part.high, lane->across_m))) {
        if (!navigable->count || navigable->items[navigable->count - 1].high < part.low)
            *LIST_PUSH(arena, *navigable) = part;
        navigable->items[navigable->count - 1].high = part.high;
    } else if (part.high - part.low > area->run_in_m / 2) {
        find_navigable_spans(area, lane, (polygon_span_t){part.low, middle_m}, arena, navigable);
        find_navigable_spans(area, lane, (polygon_span_t){middle_m, part.high}, arena, navigable);
    }
}

// A grid search is expensive, so first look for a navigable step from an accepted lane.
static bool is_lane_reachable(const coverage_area_t *area, survey_lane_list_t accepted,
                              const survey_lane_t *lane, arena_t *arena) {
    for (size_t i = accepted.count;
         i-- > 0 && accepted.items[i].line_index + 1 >= lane->line_index;) {
        const survey_lane_t *other = &accepted.items[i];
        double along_m = (max_double(lane->along.low, other->along.low) +
                          min_double(lane->along.high, other->along.high)) /
                         2;
        if (are_lanes_adjacent(lane, other) &&
            chart_is_navigable(area->chart, area->clearance,
                               lane_to_chart(area, along_m, other->across_m),
                               lane_to_chart(area, along_m, lane->across_m)))
            return true;
    }
    vec_t middle = lane_to_chart(area, (lane->along.low + lane->along.high) / 2, lane->across_m);
    return grid_planner_find_route(arena, area->chart, area->clearance, area->launch, middle).count;
}

survey_lane_list_t lanes_generate(const coverage_area_t *area, arena_t *arena) {
    survey_lane_list_t unclipped = generate_unclipped_lanes(area, arena), accepted = {0};
    if (unclipped.count > MAX_SURVEY_LANES)
        return unclipped;
    polygon_span_list_t navigable = {0};
    for (const survey_lane_t *lane = unclipped.items; lane < unclipped.items + unclipped.count;
         lane++) {
        navigable.count = 0;
        find_navigable_spans(area, lane, lane->along, arena, &navigable);
        for (const polygon_span_t *span = navigable.items; span < navigable.items + navigable.count;
             span++) {
            survey_lane_t part = *lane;
            part.along = *span;
            bool is_long_enough = span->high - span->low >= 2 * area->run_in_m;
            if (is_long_enough && is_lane_reachable(area, accepted, &part, arena))
                *LIST_PUSH(arena, accepted) = part;
        }
    }
    return accepted;
}
