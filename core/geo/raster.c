#include "core/geo/raster.h"

raster_t raster_from_box(box_t box, double cell_m) {
    vec_t size = box_get_size(box);
    return (raster_t){box.min, cell_m, (int)ceil(size.north / cell_m),
                      (int)ceil(size.east / cell_m)};
}

static vec_t compute_cell_centre(const raster_t *raster, int row, int column) {
    return vec_add_scaled(raster->origin, (vec_t){row + 0.5, column + 0.5}, raster->cell_m);
}

vec_t raster_get_cell_centre(const raster_t *raster, size_t cell_index) {
    return compute_cell_centre(raster, (int)cell_index / raster->column_count,
                               (int)cell_index % raster->column_count);
}

double raster_scale_sector(const raster_t *raster, double *values, sector_t sector, double factor) {
    vec_t apex = raster_to_cell_coordinates(raster, sector.apex);
    double radius_cells = sector.range_m / raster->cell_m, removed_sum = 0;
    int first_row = (int)clamp(apex.north - radius_cells + 0.5, 0, raster->row_count);
    int end_row = (int)clamp(apex.north + radius_cells + 0.5, 0, raster->row_count);
    int first_column = (int)clamp(apex.east - radius_cells + 0.5, 0, raster->column_count);
    int end_column = (int)clamp(apex.east + radius_cells + 0.5, 0, raster->column_count);
    for (int row = first_row; row < end_row; row++)
        for (int column = first_column; column < end_column; column++) {
            vec_t offset = vec_sub(compute_cell_centre(raster, row, column), sector.apex);
            if (!sector_contains(offset, sector.forward, sector.range_m, sector.cos_half_angle))
                continue;
            double *value = &values[row * raster->column_count + column];
            removed_sum += *value * (1 - factor);
            *value *= factor;
        }
    return removed_sum;
}
