#include "core/geo/chart.h"

bool chart_intersects_obstacle(const chart_t *chart, vec_t from, vec_t to, double clearance_m) {
    vec_t midpoint = vec_scale(vec_add(from, to), 0.5), half_extent = vec_sub(to, midpoint);
    for (size_t i = 0; i < chart->obstacle_count; i++) {
        const obstacle_t *obstacle = &chart->obstacles[i];
        vec_t offset = vec_sub(obstacle->position, midpoint);
        double inflated_radius_m = obstacle->radius_m + clearance_m;
        if (fabs(offset.north) <= fabs(half_extent.north) + inflated_radius_m &&
            fabs(offset.east) <= fabs(half_extent.east) + inflated_radius_m &&
            segment_distance(from, to, obstacle->position) < inflated_radius_m)
            return true;
    }
    return false;
}

// Returns `end`, or if its depth is unknown, the point at which the segment from `start` to it
// leaves the chart's area.
static vec_t clip_to_known_seabed(const chart_t *chart, vec_t start, vec_t end) {
    if (!isnan(seabed_get_depth_m(&chart->seabed, end)))
        return end;
    vec_t direction = vec_sub(end, start);
    vec_t clamped = vec_sub(box_clamp_point(chart->area, end), start);
    double fraction = min_double(direction.north != 0 ? clamped.north / direction.north : 1,
                                 direction.east != 0 ? clamped.east / direction.east : 1);
    return vec_add_scaled(start, direction, clamp(fraction, 0, 1));
}

bool chart_blocks_sound(const chart_t *chart, vec_t from, vec_t to) {
    return chart_intersects_obstacle(chart, from, to, 0) ||
           (chart->seabed.depth_m &&
            !seabed_is_segment_clear(&chart->seabed, clip_to_known_seabed(chart, to, from),
                                     clip_to_known_seabed(chart, from, to), 0, 0));
}

bool chart_is_navigable(const chart_t *chart, clearance_t clearance, vec_t from, vec_t to) {
    return !chart_intersects_obstacle(chart, from, to, clearance.horizontal_m) &&
           seabed_is_segment_clear(&chart->seabed, from, to, clearance.depth_m + chart->clearance_m,
                                   clearance.horizontal_m);
}
