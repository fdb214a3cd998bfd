// Samples the loaded ocean.
#include "world/environment/ocean.h"

#include "world/comms/propagation/acoustics.h"
#include "world/environment/geodetic.h"

enum { TEMPERATURE_STEPS = 16 };

static void compute_grid_point(const ocean_t *ocean, vec_t position, double depth_m, double time_s,
                               double *point, vec_t *true_north) {
    geodetic_position_t geodetic =
        geodetic_unproject_unwrapped(&ocean->projection, position, true_north);
    point[AXIS_TIME] = time_s;
    point[AXIS_DEPTH] = depth_m;
    point[AXIS_LAT] = geodetic.lat_deg;
    point[AXIS_LON] = box_distance(ocean->loaded_area, position) > 0 ? NAN : geodetic.lon_deg;
}

water_sample_t ocean_sample(const ocean_t *ocean, vec_t position, double depth_m, double time_s,
                            bool include_acoustics) {
    grid_t *const *grids = ocean->grids;
    water_sample_t water = {currents_compute_velocity(&ocean->current, position, depth_m, time_s),
                            ocean->water.temperature_c, ocean->water.salinity_psu};
    if (!grids[QUANTITY_CURRENT_EAST] &&
        !(include_acoustics && (grids[QUANTITY_TEMPERATURE] || grids[QUANTITY_SALINITY])))
        return water;
    double point[AXIS_COUNT];
    vec_t true_north;
    compute_grid_point(ocean, position, depth_m, time_s, point, &true_north);
    if (grids[QUANTITY_CURRENT_EAST]) {
        vec_t file_current = {grid_sample(grids[QUANTITY_CURRENT_NORTH], point),
                              grid_sample(grids[QUANTITY_CURRENT_EAST], point)};
        water.current = vec_add(water.current, vec_rotate(file_current, true_north));
    }
    if (include_acoustics && grids[QUANTITY_TEMPERATURE])
        water.temperature_c = grid_sample(grids[QUANTITY_TEMPERATURE], point);
    if (include_acoustics && grids[QUANTITY_SALINITY])
        water.salinity_psu =
            max_double(0, grid_sample(grids[QUANTITY_SALINITY], point)); // propagates NaN
    return water;
}

// Returns whether `point` is within the extent of `grid` in space.
static bool is_within_extent(const grid_t *grid, const double *point) {
    for (int axis = AXIS_DEPTH; axis < AXIS_COUNT; axis++)
        if (!(point[axis] >= grid->axes[axis].extent.low &&
              point[axis] <= grid->axes[axis].extent.high))
            return false;
    return true;
}

// Returns whether `grid` has no value at `point`, whatever its time.
static bool is_always_missing(const grid_t *grid, const double *point) {
    const grid_axis_t *time_axis = &grid->axes[AXIS_TIME];
    for (size_t i = 0; i < time_axis->count; i++) {
        double node[AXIS_COUNT] = {time_axis->coordinates[i], point[AXIS_DEPTH], point[AXIS_LAT],
                                   point[AXIS_LON]};
        if (!isnan(grid_sample(grid, node)))
            return false;
    }
    return true;
}

bool ocean_is_masked(const ocean_t *ocean, vec_t position, double depth_m) {
    double point[AXIS_COUNT];
    compute_grid_point(ocean, position, depth_m, 0, point, NULL);
    for (ocean_quantity_t quantity = 0; quantity < QUANTITY_COUNT; quantity++) {
        const grid_t *grid = ocean->grids[quantity];
        if (grid && quantity != QUANTITY_SEABED_DEPTH && is_within_extent(grid, point) &&
            is_always_missing(grid, point))
            return true;
    }
    return false;
}

// Returns why the file of `quantity` has no value at `point`, or NULL if it has one.
static const char *get_missing_data_cause(const ocean_t *ocean, arena_t *arena,
                                          ocean_quantity_t quantity, vec_t position,
                                          const double *point) {
    const grid_t *grid = ocean->grids[quantity];
    if (!isnan(quantity == QUANTITY_SEABED_DEPTH ? seabed_get_depth_m(&ocean->seabed, position)
                                                 : grid_sample(grid, point)))
        return NULL;
    if (isnan(point[AXIS_LON]))
        return "is outside `area`, over which it was read";
    const grid_axis_t *depth_axis = &grid->axes[AXIS_DEPTH];
    if (point[AXIS_DEPTH] > depth_axis->extent.high)
        return arena_printf(arena, "is outside the file, whose deepest level is at %g m",
                            depth_axis->coordinates[depth_axis->count - 1]);
    if (!is_within_extent(grid, point))
        return "is outside the file";
    if (!is_always_missing(grid, point))
        return "has only fill values around it at this time";
    return "has only fill values around it: land, or the seabed";
}

const char *ocean_describe_missing_data(const ocean_t *ocean, arena_t *arena, vec_t position,
                                        double depth_m, double time_s) {
    if (!ocean->inputs.count)
        return NULL;
    double point[AXIS_COUNT];
    compute_grid_point(ocean, position, depth_m, time_s, point, NULL);
    for (ocean_quantity_t quantity = 0; quantity < QUANTITY_COUNT; quantity++) {
        const char *cause = ocean->grids[quantity]
                                ? get_missing_data_cause(ocean, arena, quantity, position, point)
                                : NULL;
        if (!cause)
            continue;
        geodetic_position_t geodetic = projection_to_geodetic(&ocean->projection, position, NULL);
        return arena_printf(arena, "in %s, latitude %.5f and longitude %.5f at %.1f m %s",
                            *ocean->paths[quantity], geodetic.lat_deg, geodetic.lon_deg, depth_m,
                            cause);
    }
    return NULL;
}

static value_range_t get_quantity_range(const ocean_t *ocean, ocean_quantity_t quantity,
                                        double constant) {
    return ocean->grids[quantity] ? grid_get_value_range(ocean->grids[quantity])
                                  : (value_range_t){constant, constant};
}

// Absorption decreases with depth and increases with salinity. It is not monotonic in temperature,
// so the temperature range is scanned.
double ocean_get_min_absorption_db_per_km(const ocean_t *ocean, double frequency_khz) {
    value_range_t temperature_range =
        get_quantity_range(ocean, QUANTITY_TEMPERATURE, ocean->water.temperature_c);
    double min_salinity_psu =
        max_double(get_quantity_range(ocean, QUANTITY_SALINITY, ocean->water.salinity_psu).low, 0);
    double min_absorption = INFINITY;
    for (int i = 0; i <= TEMPERATURE_STEPS; i++) {
        double temperature_c =
            temperature_range.low +
            (temperature_range.high - temperature_range.low) * i / TEMPERATURE_STEPS;
        min_absorption = min_double(
            min_absorption,
            acoustics_compute_absorption_db_per_km(frequency_khz, temperature_c, min_salinity_psu,
                                                   ocean->max_depth_m, ocean->water.ph));
    }
    return min_absorption;
}
