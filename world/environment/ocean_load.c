// Declares the keys of `ocean`, and loads its files.
#include "core/geo/calendar.h"
#include "world/environment/bathymetry.h"
#include "world/environment/geodetic.h"
#include "world/environment/geodetic_keys.h"
#include "world/environment/ocean.h"

#define MAX_LONGITUDE_SPAN_DEG 120.0
#define AREA_MARGIN_M 500.0       // around the area, so that a vehicle can turn at its edge
#define EXTENT_TOLERANCE_DEG 1e-6 // by which rounding may put an area outside a file

static const setting_t origin_keys[] = {
    KEY_DOUBLE("lat_deg", geodetic_position_t, lat_deg, UNSET, -89, 89,
               "Latitude of the origin on WGS 84. North is positive."),
    KEY_DOUBLE("lon_deg", geodetic_position_t, lon_deg, UNSET, -360, 360,
               "Longitude of the origin on WGS 84. East is positive."),
    {0}};

static const setting_t bathymetry_keys[] = {
    KEY_PATH("file", struct bathymetry_settings, file, UNSET,
             "NetCDF file of bathymetry, such as a GEBCO grid."),
    KEY_STRING("variable", struct bathymetry_settings, variable, UNSET,
               "NetCDF variable that holds the seabed's depth or elevation. By default it is "
               "detected automatically."),
    KEY_DOUBLE("cell_m", struct bathymetry_settings, cell_m, UNSET, 0.1, 1e5,
               "Cell size of the chart. The default is half the file's spacing, or more if that "
               "would exceed 250,000 cells."),
    KEY_DOUBLE("clearance_m", struct bathymetry_settings, clearance_m, "2", 0, 1000,
               "Minimum clearance that routes keep between a vehicle and the seabed."),
    {0}};

static const setting_t water_keys[] = {
    KEY_DOUBLE("temperature_c", struct water_settings, temperature_c, UNSET, -3, 40,
               "Uniform water temperature, which overrides the file's. The default is 10 if only "
               "the salinity is given."),
    KEY_DOUBLE("salinity_psu", struct water_settings, salinity_psu, UNSET, 0, 45,
               "Uniform salinity, which overrides the file's. The default is 35 if only the "
               "temperature is given."),
    KEY_DOUBLE("ph", struct water_settings, ph, "8", 6, 9,
               "pH of the water. It affects sound absorption below 10 kHz."),
    KEY_PATH("file", struct water_settings, file, UNSET,
             "NetCDF file of temperature and salinity."),
    KEY_PATH("salinity_file", struct water_settings, salinity_file, UNSET,
             "NetCDF file of salinity, if that is separate from the temperature file."),
    KEY_STRING(
        "temperature_variable", struct water_settings, temperature_variable, UNSET,
        "NetCDF variable that holds the temperature. By default it is detected automatically."),
    KEY_STRING("salinity_variable", struct water_settings, salinity_variable, UNSET,
               "NetCDF variable that holds the salinity. By default it is detected automatically."),
    {0}};

const setting_t ocean_keys[] = {
    KEY_GROUP("origin", ocean_t, origin, origin_keys,
              "Geodetic position of north 0, east 0. With an origin, any `north_m` and `east_m` "
              "may be given as `lat_deg` and `lon_deg`, and an area as `south_deg`, `north_deg`, "
              "`west_deg` and `east_deg`."),
    KEY_STRING("start_time", ocean_t, start_time, UNSET,
               "Date and time at which the run starts, as in 2024-01-06T00:00:00Z."),
    KEY_DOUBLE("depth_m", ocean_t, depth_m, "200", 0.1, 12000,
               "Depth of the flat seabed that is used without a bathymetry file."),
    KEY_GROUP("bathymetry", ocean_t, bathymetry, bathymetry_keys,
              "Depth of the seabed, and the land, within `area`."),
    KEY_GROUP("current", ocean_t, current, current_keys,
              "Water current: the sum of the uniform part, layers, tides, eddies and file."),
    KEY_GROUP("water", ocean_t, water, water_keys,
              "Water properties. If given, they determine the speed and absorption of sound."),
    KEY_DOUBLE("sound_speed_mps", ocean_t, sound_speed_mps, UNSET, 1000, 2000,
               "Speed of sound; by default 1500. With `ocean.water` it is only the speed that "
               "modems assume, by default that at the first vehicle's start."),
    KEY_DOUBLE("wind_mps", ocean_t, wind_mps, "5", 0, 50,
               "Wind speed, which sets the ambient noise. Modem ranges are rated at 5 m/s."),
    {0}};

bool ocean_project_document(arena_t *arena, yaml_tree_node_t *document, projection_t *projection,
                            error_info_t *error) {
    static const setting_t keys[] = {KEY_GROUP("origin", ocean_t, origin, origin_keys, ""), {0}};
    static const setting_t root_keys[] = {
        {.name = "ocean", .type = SETTING_GROUP, .size = sizeof(ocean_t), .keys = keys}, {0}};
    settings_scope_t *scope = settings_open(arena, document, error);
    const ocean_t *ocean = settings_bind(scope, root_keys, sizeof *ocean);
    if (!ocean)
        return false;
    if (isnan(ocean->origin.lat_deg) != isnan(ocean->origin.lon_deg))
        return REJECT(scope, ocean->origin, "expected both lat_deg and lon_deg");
    if (!isnan(ocean->origin.lat_deg))
        projection_set_origin(projection, ocean->origin);
    return geodetic_rewrite_keys(
        arena, projection, document,
        yaml_tree_find_child(yaml_tree_find_child(document, "ocean"), "origin"), error);
}

static bool parse_start_time(const settings_scope_t *scope, ocean_t *ocean) {
    date_t date;
    if (!ocean->start_time)
        return true;
    ocean->projection.has_start_time = true;
    ocean->projection.start_time_s = date_parse(ocean->start_time, &date)
                                         ? calendar_date_to_seconds(CALENDAR_PROLEPTIC, date)
                                         : NAN;
    if (isnan(ocean->projection.start_time_s))
        return REJECT(scope, ocean->start_time,
                      "expected a date and time as in 2024-01-06T00:00:00Z, found `%.60s`",
                      ocean->start_time);
    return true;
}

static void select_input_files(ocean_t *ocean) {
    struct water_settings *water = &ocean->water;
    const char *const **paths = ocean->paths;
    ocean->has_water_properties = water->file || water->salinity_file ||
                                  !isnan(water->temperature_c) || !isnan(water->salinity_psu);
    if (ocean->bathymetry.file)
        paths[QUANTITY_SEABED_DEPTH] = &ocean->bathymetry.file;
    if (ocean->current.file)
        paths[QUANTITY_CURRENT_EAST] = paths[QUANTITY_CURRENT_NORTH] = &ocean->current.file;
    if (isnan(water->temperature_c) && water->file)
        paths[QUANTITY_TEMPERATURE] = &water->file;
    else if (ocean->has_water_properties)
        settings_apply_default(&water->temperature_c, 10);
    if (isnan(water->salinity_psu) && (water->file || water->salinity_file))
        paths[QUANTITY_SALINITY] = water->salinity_file ? &water->salinity_file : &water->file;
    else if (ocean->has_water_properties)
        settings_apply_default(&water->salinity_psu, 35);
}

typedef struct {
    arena_t *arena;
    const settings_scope_t *scope;
    ocean_t *ocean;
    box_t *area;
    double duration_s;
} load_context_t;

static grid_t *read_hyperslab(const load_context_t *context, ocean_quantity_t quantity,
                              geodetic_bounds_t bounds, value_range_t depth_range_m) {
    const ocean_t *ocean = context->ocean;
    const char *const variables[QUANTITY_COUNT] = {
        ocean->bathymetry.variable, ocean->current.east_variable, ocean->current.north_variable,
        ocean->water.temperature_variable, ocean->water.salinity_variable};
    bool is_time_dependent = quantity != QUANTITY_SEABED_DEPTH;
    hyperslab_t hyperslab = {*ocean->paths[quantity],
                             quantity,
                             variables[quantity],
                             {{0, is_time_dependent ? context->duration_s : 0},
                              depth_range_m,
                              bounds.lat_deg,
                              bounds.lon_deg},
                             is_time_dependent && ocean->projection.has_start_time
                                 ? ocean->projection.start_time_s
                                 : NAN};
    error_info_t error;
    grid_t *grid = hyperslab_read(context->arena, &hyperslab, &error);
    if (!grid)
        REJECT(context->scope, *ocean->paths[quantity], "%s %s", hyperslab.path, error.message);
    return grid;
}

static bool contains_range(value_range_t outer, value_range_t inner) {
    return inner.low >= outer.low - EXTENT_TOLERANCE_DEG &&
           inner.high <= outer.high + EXTENT_TOLERANCE_DEG;
}

// Moves each side of `area` that lies outside `extent` inward, to an integer number of metres.
static box_t clip_area_to_extent(const projection_t *projection, box_t area,
                                 geodetic_bounds_t extent) {
    geodetic_bounds_t outer_bounds =
        geodetic_get_enclosing_bounds(projection, box_expand(area, AREA_MARGIN_M));
    box_t inner_box = geodetic_get_inscribed_box(
        projection,
        (geodetic_bounds_t){{max_double(outer_bounds.lat_deg.low, extent.lat_deg.low),
                             min_double(outer_bounds.lat_deg.high, extent.lat_deg.high)},
                            {max_double(outer_bounds.lon_deg.low, extent.lon_deg.low),
                             min_double(outer_bounds.lon_deg.high, extent.lon_deg.high)}});
    return (box_t){{max_double(area.min.north, ceil(inner_box.min.north)),
                    max_double(area.min.east, ceil(inner_box.min.east))},
                   {min_double(area.max.north, floor(inner_box.max.north)),
                    min_double(area.max.east, floor(inner_box.max.east))}};
}

// Checks that the file of `quantity` covers the area, or shrinks a default area to fit. It reads a
// one-point hyperslab to obtain the file's extent.
static bool fit_area_to_file(const load_context_t *context, ocean_quantity_t quantity) {
    const ocean_t *ocean = context->ocean;
    const char *const *path = ocean->paths[quantity];
    if (!ocean->projection.has_origin)
        return REJECT(context->scope, *path,
                      "expected an ocean.origin, to locate the run within this file");
    geodetic_position_t origin = ocean->projection.origin;
    geodetic_bounds_t origin_bounds = {{origin.lat_deg, origin.lat_deg},
                                       {origin.lon_deg, origin.lon_deg}};
    const grid_t *grid = read_hyperslab(context, quantity, origin_bounds, (value_range_t){0, 0});
    if (!grid)
        return false;
    geodetic_bounds_t extent = {grid->axes[AXIS_LAT].extent, grid->axes[AXIS_LON].extent};
    geodetic_bounds_t required_bounds =
        ocean->has_explicit_area ? geodetic_get_enclosing_bounds(&ocean->projection, *context->area)
                                 : origin_bounds;
    if (!contains_range(extent.lat_deg, required_bounds.lat_deg) ||
        !contains_range(extent.lon_deg, required_bounds.lon_deg))
        return REJECT(
            context->scope, *path,
            "%s covers latitudes %.4f to %.4f and longitudes %.4f to %.4f, and %s is outside "
            "that",
            *path, extent.lat_deg.low, extent.lat_deg.high, extent.lon_deg.low, extent.lon_deg.high,
            ocean->has_explicit_area
                ? arena_printf(context->arena, "`area`, at %.4f to %.4f and %.4f to %.4f,",
                               required_bounds.lat_deg.low, required_bounds.lat_deg.high,
                               required_bounds.lon_deg.low, required_bounds.lon_deg.high)
                : "ocean.origin");
    if (!ocean->has_explicit_area)
        *context->area = clip_area_to_extent(&ocean->projection, *context->area, extent);
    vec_t size = box_get_size(*context->area);
    if (!(size.north > 0 && size.east > 0))
        return REJECT(context->scope, *path, "%s covers no area around ocean.origin", *path);
    return true;
}

static bool rasterise_seabed(const load_context_t *context) {
    ocean_t *ocean = context->ocean;
    const grid_t *grid = ocean->grids[QUANTITY_SEABED_DEPTH];

    // The default is not stored in the settings, so that it is recomputed when the area changes.
    double cell_m = ocean->bathymetry.cell_m;
    settings_apply_default(&cell_m, bathymetry_get_default_cell_m(grid, ocean->loaded_area));
    vec_t cell_counts = vec_scale(box_get_size(ocean->loaded_area), 1 / cell_m);
    if (cell_counts.north * cell_counts.east > BATHYMETRY_MAX_CELLS)
        return REJECT(context->scope, ocean->bathymetry.cell_m,
                      "expected at most %d cells over `area`, found %.0f", BATHYMETRY_MAX_CELLS,
                      cell_counts.north * cell_counts.east);
    ocean->seabed = bathymetry_rasterise(context->arena, &ocean->projection, grid,
                                         raster_from_box(ocean->loaded_area, cell_m));
    ocean->max_depth_m = max_double(grid_get_value_range(grid).high, 0);
    return true;
}

static void record_input(arena_t *arena, ocean_t *ocean, ocean_quantity_t quantity) {
    static const char *const keys[QUANTITY_COUNT] = {"ocean.bathymetry.file", "ocean.current.file",
                                                     NULL, "ocean.water.file", "ocean.water.file"};
    const char *const *path = ocean->paths[quantity];
    if (!ocean->inputs.count || ocean->inputs.items[ocean->inputs.count - 1].path != path)
        *LIST_PUSH(arena, ocean->inputs) = (ocean_input_t){
            path == &ocean->water.salinity_file ? "ocean.water.salinity_file" : keys[quantity],
            path, 0};
    uint64_t *hash = &ocean->inputs.items[ocean->inputs.count - 1].hash;
    *hash = *hash * 31 + ocean->grids[quantity]->hash;
}

static bool read_quantity(const load_context_t *context, ocean_quantity_t quantity) {
    ocean_t *ocean = context->ocean;
    const char *const *path = ocean->paths[quantity];
    geodetic_bounds_t bounds =
        geodetic_get_enclosing_bounds(&ocean->projection, ocean->loaded_area);
    double longitude_span_deg = bounds.lon_deg.high - bounds.lon_deg.low;
    if (longitude_span_deg > MAX_LONGITUDE_SPAN_DEG)
        return REJECT(context->scope, *path,
                      "expected a smaller `area`, or one further from the pole: it spans %.1f "
                      "degrees of longitude, and the limit is %g",
                      longitude_span_deg, MAX_LONGITUDE_SPAN_DEG);
    value_range_t depth_range_m = {0, quantity == QUANTITY_SEABED_DEPTH ? 0 : ocean->max_depth_m};
    grid_t *grid = read_hyperslab(context, quantity, bounds, depth_range_m);
    if (!grid)
        return false;
    ocean->grids[quantity] = grid;
    value_range_t value_range = grid_get_value_range(grid);
    if (value_range.low > value_range.high)
        return REJECT(context->scope, *path,
                      "%s has only fill values, or values outside the valid range, within `area`",
                      *path);
    record_input(context->arena, ocean, quantity);
    if (quantity == QUANTITY_SEABED_DEPTH)
        return rasterise_seabed(context);

    // The bathymetry may have water below an ocean model's coarser seabed.
    if (ocean->seabed.depth_m)
        grid_extrapolate_downward(grid);
    if (quantity <= QUANTITY_CURRENT_NORTH)
        ocean->max_current_mps += max_double(-value_range.low, value_range.high);
    return true;
}

bool ocean_load(arena_t *arena, const settings_scope_t *scope, ocean_t *ocean, box_t *area,
                double duration_s) {
    load_context_t context = {arena, scope, ocean, area, duration_s};
    if (!parse_start_time(scope, ocean) || !currents_check(scope, &ocean->current))
        return false;
    select_input_files(ocean);
    ocean->max_depth_m = ocean->depth_m;
    ocean->max_current_mps = currents_get_max_speed_mps(&ocean->current);
    for (ocean_quantity_t quantity = 0; quantity < QUANTITY_COUNT; quantity++)
        if (ocean->paths[quantity] && !fit_area_to_file(&context, quantity))
            return false;
    ocean->loaded_area = box_expand(*area, AREA_MARGIN_M);
    for (ocean_quantity_t quantity = 0; quantity < QUANTITY_COUNT; quantity++)
        if (ocean->paths[quantity] && !read_quantity(&context, quantity))
            return false;
    return true;
}
