#include "world/environment/bathymetry.h"

#include "world/environment/geodetic.h"

#define METRES_PER_DEGREE 111.2e3

// The projection is expensive, so latitude and longitude are interpolated linearly over this many
// cells.
enum { PROJECTION_STRIDE = 8 };

// The cell of the file's grid that contains a corner of a chart cell.
typedef struct {
    size_t row, column;
    bool is_covered;
} cell_corner_t;

static double get_spacing_deg(const grid_axis_t *axis) {
    return axis->count > 1 ? (axis->coordinates[axis->count - 1] - axis->coordinates[0]) /
                                 (double)(axis->count - 1)
                           : INFINITY;
}

double bathymetry_get_default_cell_m(const grid_t *grid, box_t box) {
    const grid_axis_t *lat = &grid->axes[AXIS_LAT], *lon = &grid->axes[AXIS_LON];
    vec_t size = box_get_size(box);
    double min_spacing_deg =
        min_double(get_spacing_deg(lat),
                   get_spacing_deg(lon) * vec_from_heading(radians(lat->coordinates[0])).north);
    return ceil(max_double(
        min_double(min_spacing_deg * METRES_PER_DEGREE / 2, min_double(size.north, size.east) / 20),
        sqrt(size.north * size.east / BATHYMETRY_DEFAULT_CELLS)));
}

// Returns the index of the nearest node. Clears `*is_covered` if `coordinate` is outside the file.
static size_t find_nearest_node(const grid_axis_t *axis, double coordinate, bool *is_covered) {
    double fraction;
    size_t node_index = grid_axis_find_node(axis, coordinate, &fraction);
    *is_covered &= coordinate >= axis->extent.low && coordinate <= axis->extent.high;
    return node_index + (fraction >= 0.5);
}

// Fills `corners` with the column_count + 1 corners along the southern edge of raster row `row`.
static void locate_corners(const projection_t *projection, const grid_t *grid,
                           const raster_t *raster, int row, cell_corner_t *corners) {
    geodetic_position_t from = {0}, to = {0};
    for (int column = -PROJECTION_STRIDE; column <= raster->column_count; column++) {
        if (column % PROJECTION_STRIDE == 0) {
            from = to;
            to = geodetic_unproject_unwrapped(
                projection,
                vec_add_scaled(raster->origin, (vec_t){row, column + PROJECTION_STRIDE},
                               raster->cell_m),
                NULL);
        }
        if (column < 0)
            continue;
        double fraction = (double)(column % PROJECTION_STRIDE) / PROJECTION_STRIDE;
        cell_corner_t *corner = &corners[column];
        corner->is_covered = true;
        corner->row = find_nearest_node(&grid->axes[AXIS_LAT],
                                        from.lat_deg + fraction * (to.lat_deg - from.lat_deg),
                                        &corner->is_covered);
        corner->column = find_nearest_node(&grid->axes[AXIS_LON],
                                           from.lon_deg + fraction * (to.lon_deg - from.lon_deg),
                                           &corner->is_covered);
    }
}

// Returns the minimum depth in the chart cell whose corners are south[0], south[1], north[0] and
// north[1], or NaN if the file covers none of them.
static float find_min_depth(const grid_t *grid, const cell_corner_t *south,
                            const cell_corner_t *north) {
    const cell_corner_t *corners[] = {south, south + 1, north, north + 1};
    cell_corner_t low = *south, high = *south;
    for (int i = 1; i < 4; i++) {
        low.row = corners[i]->row < low.row ? corners[i]->row : low.row;
        low.column = corners[i]->column < low.column ? corners[i]->column : low.column;
        high.row = corners[i]->row > high.row ? corners[i]->row : high.row;
        high.column = corners[i]->column > high.column ? corners[i]->column : high.column;
        low.is_covered |= corners[i]->is_covered;
    }
    double depth_m = INFINITY;
    for (size_t row = low.row; row <= high.row; row++)
        for (size_t column = low.column; column <= high.column; column++) {
            float value = grid->values[row * grid->axes[AXIS_LON].count + column];
            depth_m = min_double(depth_m, isnan(value) ? 0 : value);
        }
    return low.is_covered ? (float)depth_m : NAN;
}

seabed_t bathymetry_rasterise(arena_t *arena, const projection_t *projection, const grid_t *grid,
                              raster_t raster) {
    float *depth_m = ARENA_NEW(arena, float, raster_get_cell_count(&raster));
    cell_corner_t *corner_rows[2];
    for (int i = 0; i < 2; i++)
        corner_rows[i] = ARENA_NEW(arena, cell_corner_t, (size_t)raster.column_count + 1);
    locate_corners(projection, grid, &raster, 0, corner_rows[0]);
    for (int row = 0; row < raster.row_count; row++) {
        const cell_corner_t *south = corner_rows[row % 2];
        cell_corner_t *north = corner_rows[(row + 1) % 2];
        locate_corners(projection, grid, &raster, row + 1, north);
        for (int column = 0; column < raster.column_count; column++)
            depth_m[row * raster.column_count + column] =
                find_min_depth(grid, south + column, north + column);
    }
    return (seabed_t){raster, depth_m};
}
