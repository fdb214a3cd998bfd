#include "core/geo/seabed.h"

#define EPSILON_CELLS 1e-9

// The static functions use cell coordinates, measured from the raster's origin.
static box_t get_cell_box(int row, int column) {
    return (box_t){{row, column}, {row + 1, column + 1}};
}

static bool is_cell_deeper(const seabed_t *seabed, int row, int column, double depth_m) {
    const raster_t *raster = &seabed->raster;
    return row >= 0 && row < raster->row_count && column >= 0 && column < raster->column_count &&
           seabed->depth_m[row * raster->column_count + column] > depth_m;
}

static bool is_segment_near_box(box_t box, vec_t from, vec_t to, double clearance_cells) {
    const vec_t corners[] = {
        box.min, box.max, {box.min.north, box.max.east}, {box.max.north, box.min.east}};
    double min_distance = min_double(box_distance(box, from), box_distance(box, to));
    int starboard_count = 0;
    for (int i = 0; i < 4; i++) {
        min_distance = min_double(min_distance, segment_distance(from, to, corners[i]));
        starboard_count += vec_cross(vec_sub(to, from), vec_sub(corners[i], from)) > 0;
    }
    bool intersects = starboard_count % 4 && min_double(from.north, to.north) <= box.max.north &&
                      max_double(from.north, to.north) >= box.min.north &&
                      min_double(from.east, to.east) <= box.max.east &&
                      max_double(from.east, to.east) >= box.min.east;
    return intersects || min_distance <= clearance_cells;
}

// Scans row by row the cells that a square of half-width `clearance_m` sweeps along the segment.
// Only the shallow ones need the exact test.
bool seabed_is_segment_clear(const seabed_t *seabed, vec_t from, vec_t to, double depth_m,
                             double clearance_m) {
    if (!seabed->depth_m)
        return true;
    const raster_t *raster = &seabed->raster;
    vec_t a = raster_to_cell_coordinates(raster, from.north <= to.north ? from : to);
    vec_t b = raster_to_cell_coordinates(raster, from.north <= to.north ? to : from);
    double clearance_cells = clearance_m / raster->cell_m + EPSILON_CELLS,
           delta_north = b.north - a.north;
    if (!(a.north > clearance_cells && b.north < raster->row_count - clearance_cells &&
          min_double(a.east, b.east) > clearance_cells &&
          max_double(a.east, b.east) < raster->column_count - clearance_cells))
        return false;
    for (int row = (int)(a.north - clearance_cells); row <= (int)(b.north + clearance_cells);
         row++) {
        double entry_fraction =
            delta_north > 0 ? clamp((row - clearance_cells - a.north) / delta_north, 0, 1) : 0;
        double exit_fraction =
            delta_north > 0 ? clamp((row + 1 + clearance_cells - a.north) / delta_north, 0, 1) : 1;
        double entry_east = a.east + entry_fraction * (b.east - a.east),
               exit_east = a.east + exit_fraction * (b.east - a.east);
        int last_column = (int)(max_double(entry_east, exit_east) + clearance_cells);
        for (int column = (int)(min_double(entry_east, exit_east) - clearance_cells);
             column <= last_column; column++)
            if (!is_cell_deeper(seabed, row, column, depth_m) &&
                is_segment_near_box(get_cell_box(row, column), a, b, clearance_cells))
                return false;
    }
    return true;
}

bool seabed_find_nearest_shallow(const seabed_t *seabed, vec_t position, double depth_m,
                                 double radius_m, vec_t *shallow_point) {
    if (!seabed->depth_m)
        return false;
    const raster_t *raster = &seabed->raster;
    vec_t centre = raster_to_cell_coordinates(raster, position);
    if (!(seabed_get_depth_m(seabed, position) > depth_m)) {
        *shallow_point = position;
        return true;
    }

    // Search rings of cells outwards, until no ring can contain a nearer point.
    double min_distance = radius_m / raster->cell_m;
    bool found = false;
    for (int ring = 1; ring - 1 < min_distance; ring++)
        for (int row_offset = -ring; row_offset <= ring; row_offset++)
            for (int column_offset = -ring; column_offset <= ring;
                 column_offset += row_offset == ring || row_offset == -ring ? 1 : 2 * ring) {
                int row = (int)centre.north + row_offset, column = (int)centre.east + column_offset;
                if (is_cell_deeper(seabed, row, column, depth_m))
                    continue;
                vec_t edge_point = box_clamp_point(get_cell_box(row, column), centre);
                if (vec_distance(edge_point, centre) < min_distance) {
                    min_distance = vec_distance(edge_point, centre);
                    *shallow_point = vec_add_scaled(raster->origin, edge_point, raster->cell_m);
                    found = true;
                }
            }
    return found;
}
