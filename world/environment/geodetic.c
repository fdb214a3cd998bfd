#include "world/environment/geodetic.h"

geodetic_position_t geodetic_unproject_unwrapped(const projection_t *projection, vec_t position,
                                                 vec_t *true_north) {
    geodetic_position_t geodetic = projection_to_geodetic(projection, position, true_north);
    geodetic.lon_deg -= 360 * round((geodetic.lon_deg - projection->origin.lon_deg) / 360);
    return geodetic;
}

static value_range_t extend_range(value_range_t range, double value) {
    return (value_range_t){min_double(range.low, value), max_double(range.high, value)};
}

// The extremes lie at the corners, or where a side crosses the origin's meridian or the equator.
geodetic_bounds_t geodetic_get_enclosing_bounds(const projection_t *projection, box_t box) {
    geodetic_bounds_t bounds = {{INFINITY, -INFINITY}, {INFINITY, -INFINITY}};
    const vec_t extreme_points[] = {
        box.min, box.max, box_clamp_point(box, (vec_t){-projection->origin_northing_m, 0})};
    for (int i = 0; i < 9; i++) {
        geodetic_position_t geodetic = geodetic_unproject_unwrapped(
            projection, (vec_t){extreme_points[i / 3].north, extreme_points[i % 3].east}, NULL);
        bounds.lat_deg = extend_range(bounds.lat_deg, geodetic.lat_deg);
        bounds.lon_deg = extend_range(bounds.lon_deg, geodetic.lon_deg);
    }
    return bounds;
}

box_t geodetic_get_inscribed_box(const projection_t *projection, geodetic_bounds_t bounds) {
    value_range_t lat = bounds.lat_deg, lon = bounds.lon_deg;
    const double lats[] = {lat.low, lat.high, clamp(0, lat.low, lat.high)};
    const double lons[] = {lon.low, lon.high, clamp(projection->origin.lon_deg, lon.low, lon.high)};
    box_t box = {{-INFINITY, -INFINITY}, {INFINITY, INFINITY}};
    for (int i = 0; i < 3; i++) {
        box.min.north = max_double(
            box.min.north,
            projection_to_plane(projection, (geodetic_position_t){lat.low, lons[i]}).north);
        box.max.north = min_double(
            box.max.north,
            projection_to_plane(projection, (geodetic_position_t){lat.high, lons[i]}).north);
        box.min.east = max_double(
            box.min.east,
            projection_to_plane(projection, (geodetic_position_t){lats[i], lon.low}).east);
        box.max.east = min_double(
            box.max.east,
            projection_to_plane(projection, (geodetic_position_t){lats[i], lon.high}).east);
    }
    return box;
}
