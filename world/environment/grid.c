#include "world/environment/grid.h"

#include "core/math/maths.h"

// A sample whose valid neighbours weigh less than this is missing. A point on a node without a
// value therefore stays missing, even if rounding gives a neighbour some weight.
#define MIN_WEIGHT 1e-3

grid_t *grid_copy(arena_t *arena, const grid_t *grid) {
    grid_t *copy = arena_copy(arena, grid, sizeof *grid);
    copy->values =
        arena_copy(arena, grid->values, grid_get_value_count(grid) * sizeof *grid->values);
    for (grid_axis_t *axis = copy->axes; axis < copy->axes + AXIS_COUNT; axis++)
        axis->coordinates =
            arena_copy(arena, axis->coordinates, axis->count * sizeof *axis->coordinates);
    return copy;
}

size_t grid_axis_find_node(const grid_axis_t *axis, double coordinate, double *fraction) {
    // A branchless binary search.
    size_t node_index = 0;
    for (size_t remaining_count = axis->count - 1; remaining_count > 1;
         remaining_count -= remaining_count / 2)
        node_index += axis->coordinates[node_index + remaining_count / 2] <= coordinate
                          ? remaining_count / 2
                          : 0;
    const double *coordinates = &axis->coordinates[node_index];
    *fraction = axis->count > 1
                    ? clamp((coordinate - coordinates[0]) / (coordinates[1] - coordinates[0]), 0, 1)
                    : 0;
    return node_index;
}

double grid_sample(const grid_t *grid, const double point[AXIS_COUNT]) {
    size_t offsets[1 << AXIS_COUNT] = {0}, corner_count = 1;
    double weights[1 << AXIS_COUNT] = {1};
    for (int i = 0; i < AXIS_COUNT; i++) {
        const grid_axis_t *axis = &grid->axes[i];
        if (!(point[i] >= axis->extent.low && point[i] <= axis->extent.high))
            return NAN;
        if (axis->count == 1)
            continue;
        double fraction;
        size_t node_index = grid_axis_find_node(axis, point[i], &fraction);
        for (size_t j = 0; j < corner_count; j++) {
            offsets[j] = offsets[j] * axis->count + node_index;
            offsets[corner_count + j] = offsets[j] + 1;
            weights[corner_count + j] = weights[j] * fraction;
            weights[j] *= 1 - fraction;
        }
        corner_count *= 2;
    }
    double weighted_sum = 0, total_weight = 0;
    for (size_t j = 0; j < corner_count; j++) {
        double value = grid->values[offsets[j]];
        weighted_sum += isnan(value) ? 0 : weights[j] * value;
        total_weight += isnan(value) ? 0 : weights[j];
    }
    return total_weight > MIN_WEIGHT ? weighted_sum / total_weight : NAN;
}

void grid_extrapolate_downward(grid_t *grid) {
    size_t level_size = grid->axes[AXIS_LAT].count * grid->axes[AXIS_LON].count;
    for (size_t level_offset = 0; level_offset < grid_get_value_count(grid);
         level_offset += level_size) {
        bool is_top_level = level_offset / level_size % grid->axes[AXIS_DEPTH].count == 0;
        if (is_top_level)
            continue;
        for (size_t i = level_offset; i < level_offset + level_size; i++)
            if (isnan(grid->values[i]))
                grid->values[i] = grid->values[i - level_size];
    }
}

value_range_t grid_get_value_range(const grid_t *grid) {
    value_range_t range = {INFINITY, -INFINITY};
    for (size_t i = 0, value_count = grid_get_value_count(grid); i < value_count; i++)
        range = (value_range_t){min_double(grid->values[i], range.low),
                                max_double(grid->values[i], range.high)};
    return range;
}
