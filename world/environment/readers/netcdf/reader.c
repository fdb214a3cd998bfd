// The NetCDF reader module: finds a quantity's variable, and reads a hyperslab of it.
#include "core/math/maths.h"
#include "world/environment/readers/netcdf/axes.h"

#include <string.h>
#include <xxhash.h>

#define SEABED_HEIGHT_NAMES                                                                        \
    "height_above_mean_sea_level height_above_reference_ellipsoid height_above_geoid "             \
    "surface_altitude bedrock_altitude altitude height"
#define SEABED_DEPTH_NAMES                                                                         \
    "sea_floor_depth_below_geoid sea_floor_depth_below_sea_surface sea_floor_depth "               \
    "sea_floor_depth_below_mean_sea_level sea_floor_depth_below_reference_ellipsoid"

typedef struct {
    const char *description, *standard_names, *common_names;
    const char *units;         // NULL for salinity, whose unit spellings are equivalent
    value_range_t valid_range; // any other value is treated as an undeclared fill value
} variable_spec_t;

static const variable_spec_t variable_specs[] = {
    [QUANTITY_SEABED_DEPTH] = {"elevation or depth of the seabed",
                               SEABED_HEIGHT_NAMES " " SEABED_DEPTH_NAMES,
                               "elevation z topo Band1 deptho depth bathymetry h",
                               "m",
                               {-9000, 12000}},
    [QUANTITY_CURRENT_EAST] = {"eastward current",
                               "eastward_sea_water_velocity surface_eastward_sea_water_velocity "
                               "sea_water_x_velocity x_sea_water_velocity",
                               "uo water_u u",
                               "m/s",
                               {-15, 15}},
    [QUANTITY_CURRENT_NORTH] = {"northward current",
                                "northward_sea_water_velocity surface_northward_sea_water_velocity "
                                "sea_water_y_velocity y_sea_water_velocity",
                                "vo water_v v",
                                "m/s",
                                {-15, 15}},
    [QUANTITY_TEMPERATURE] = {"temperature",
                              "sea_water_temperature sea_water_potential_temperature "
                              "sea_water_conservative_temperature",
                              "thetao water_temp temp temperature",
                              "degC",
                              {-4, 45}},
    [QUANTITY_SALINITY] = {"salinity",
                           "sea_water_salinity sea_water_practical_salinity "
                           "sea_water_absolute_salinity",
                           "so salinity salt",
                           NULL,
                           {-0.01, 50}},
};

// Returns the id of the quantity's variable, or -1 with an error. A CF standard name takes priority
// over a common name, and ties go to the variable with the most dimensions.
static int find_variable(const dataset_t *dataset, const hyperslab_t *hyperslab) {
    const variable_spec_t *spec = &variable_specs[hyperslab->quantity];
    const char *available_names = "";
    int best_id = -1, best_score = 0;
    for (int variable_id = 0; variable_id < dataset->variable_count; variable_id++) {
        const char *name = dataset_get_variable_name(dataset, variable_id);
        const char *standard_name =
            dataset_get_string_attribute(dataset, variable_id, "standard_name");
        int rank = dataset_get_variable_rank(dataset, variable_id);
        if (rank < 2)
            continue;
        int match_score = hyperslab->variable_name
                              ? strcmp(name, hyperslab->variable_name) == 0
                              : 2 * is_word_in_list(standard_name, spec->standard_names) +
                                    is_word_in_list(name, spec->common_names);
        if (match_score && 100 * match_score + rank > best_score) {
            best_score = 100 * match_score + rank;
            best_id = variable_id;
        }
        if (strlen(available_names) < 120)
            available_names = arena_printf(dataset->arena, "%s%s%s", available_names,
                                           *available_names ? ", " : "", name);
    }
    if (best_id < 0)
        error_set_bad_input(
            dataset->error, "has no %s, %s `%s`; its fields are: %s", spec->description,
            hyperslab->variable_name ? "named" : "under a CF standard name or as one of",
            hyperslab->variable_name ? hyperslab->variable_name : spec->common_names,
            *available_names ? available_names : "none");
    return best_id;
}

// Returns 1 if the variable is a depth, -1 if it is a height, and 0 if that is unknown.
static int get_seabed_sign(const dataset_t *dataset, int variable_id) {
    const char *positive = dataset_get_string_attribute(dataset, variable_id, "positive");
    const char *standard_name = dataset_get_string_attribute(dataset, variable_id, "standard_name");
    const char *name = dataset_get_variable_name(dataset, variable_id);
    if (is_word_in_list(positive, "up down"))
        return is_word_in_list(positive, "up") ? -1 : 1;
    if (is_word_in_list(standard_name, SEABED_HEIGHT_NAMES " " SEABED_DEPTH_NAMES))
        return is_word_in_list(standard_name, SEABED_HEIGHT_NAMES) ? -1 : 1;
    if (is_word_in_list(name, "elevation z topo Band1"))
        return -1;
    return is_word_in_list(name, "deptho depth h");
}

typedef struct {
    linear_transform_t transform;
    value_range_t valid_range;
    double unsigned_offset; // added to a negative value if the variable is _Unsigned
    LIST_OF(double) fill_values;
} packing_t;

// Returns the value that NetCDF stores in unwritten elements, or NaN if the valid range excludes
// it.
static double get_default_fill_value(nc_type type) {
    if (type == NC_SHORT)
        return NC_FILL_SHORT;
    if (type == NC_USHORT)
        return NC_FILL_USHORT;
    return NAN;
}

// Returns 2 to the power of the integer type's width in bits.
static double get_unsigned_offset(nc_type type) {
    if (type == NC_BYTE)
        return 0x1p8;
    if (type == NC_SHORT)
        return 0x1p16;
    return 0x1p32;
}

// Ignores valid_min and valid_max, since tools that subset or unpack a file leave them stale.
static bool read_packing(const dataset_t *dataset, int variable_id, ocean_quantity_t quantity,
                         packing_t *packing) {
    const variable_spec_t *spec = &variable_specs[quantity];
    const char *units = dataset_get_string_attribute(dataset, variable_id, "units");
    nc_type type = NC_NAT;
    nc_inq_vartype(dataset->id, variable_id, &type);
    *packing = (packing_t){dataset_get_packing(dataset, variable_id), spec->valid_range, 0, {0}};
    if (is_word_in_list(dataset_get_string_attribute(dataset, variable_id, "_Unsigned"), "true"))
        packing->unsigned_offset = get_unsigned_offset(type);
    double *values;
    *LIST_PUSH(dataset->arena, packing->fill_values) =
        dataset_get_numeric_attribute(dataset, variable_id, "_FillValue", &values)
            ? *values
            : get_default_fill_value(type);
    size_t missing_value_count =
        dataset_get_numeric_attribute(dataset, variable_id, "missing_value", &values);
    for (size_t i = 0; i < missing_value_count; i++)
        *LIST_PUSH(dataset->arena, packing->fill_values) =
            type == NC_FLOAT ? (float)values[i] : values[i];
    if (spec->units &&
        !dataset_add_unit_conversion(dataset, variable_id, units, spec->units, &packing->transform))
        return false;

    double factor = quantity == QUANTITY_SEABED_DEPTH ? get_seabed_sign(dataset, variable_id) : 1;
    if (quantity == QUANTITY_SALINITY && strncmp(units, "kg", 2) == 0)
        factor = 1000;
    packing->transform =
        (linear_transform_t){packing->transform.scale * factor, packing->transform.offset * factor};
    if (factor != 0)
        return true;
    return error_set_bad_input(
        dataset->error,
        "does not say whether `%s` is a height or a depth; give it the attribute "
        "`positive`, as `up` or `down`",
        dataset_get_variable_name(dataset, variable_id));
}

static float unpack_value(const packing_t *packing, double raw_value) {
    for (size_t i = 0; i < packing->fill_values.count; i++)
        if (raw_value == packing->fill_values.items[i])
            return NAN;
    double value =
        (raw_value + (raw_value < 0 ? packing->unsigned_offset : 0)) * packing->transform.scale +
        packing->transform.offset;
    return value >= packing->valid_range.low && value <= packing->valid_range.high
               ? (float)value + 0.0F
               : NAN;
}

typedef struct {
    const dataset_t *dataset;
    int variable_id;
    packing_t packing;
    axis_selection_t selections[AXIS_COUNT];
    grid_t *grid;
    double *raw_values; // has capacity for the whole hyperslab
    // The current block, as node indices in the grid and as a hyperslab of the file.
    size_t block_start[AXIS_COUNT], block_end[AXIS_COUNT];
    size_t file_start[NC_MAX_VAR_DIMS], file_count[NC_MAX_VAR_DIMS];
} read_context_t;

static bool read_block(read_context_t *context) {
    if (!dataset_check_status(context->dataset,
                              nc_get_vara_double(context->dataset->id, context->variable_id,
                                                 context->file_start, context->file_count,
                                                 context->raw_values)))
        return false;

    // Compute each axis's stride in the block that was read, and in the grid.
    ptrdiff_t source_strides[AXIS_COUNT];
    size_t target_strides[AXIS_COUNT], lengths[AXIS_COUNT], stride = 1;
    const double *source_start = context->raw_values;
    float *target_start = context->grid->values;
    for (int axis = AXIS_COUNT - 1; axis >= 0; axis--) {
        const axis_selection_t *selection = &context->selections[axis];
        size_t first = context->block_start[axis];
        source_strides[axis] = 1;
        for (int other_axis = 0; other_axis < AXIS_COUNT; other_axis++)
            if (context->selections[other_axis].dimension_index > selection->dimension_index)
                source_strides[axis] *=
                    (ptrdiff_t)(context->block_end[other_axis] - context->block_start[other_axis]);
        lengths[axis] = context->block_end[axis] - first;
        if (lengths[axis] > 1 &&
            selection->file_indices[first + 1] < selection->file_indices[first]) {
            source_start += source_strides[axis] * (ptrdiff_t)(lengths[axis] - 1);
            source_strides[axis] *= -1;
        }
        target_strides[axis] = stride;
        target_start += first * stride;
        stride *= selection->axis.count;
    }
    for (size_t row = 0; row < lengths[0] * lengths[1] * lengths[2]; row++) {
        size_t node_indices[] = {row / lengths[2] / lengths[1], row / lengths[2] % lengths[1],
                                 row % lengths[2]};
        const double *source = source_start;
        float *target = target_start;
        for (int axis = 0; axis < AXIS_LON; axis++) {
            source += (ptrdiff_t)node_indices[axis] * source_strides[axis];
            target += node_indices[axis] * target_strides[axis];
        }
        for (size_t i = 0; i < lengths[AXIS_LON]; i++)
            target[i] =
                unpack_value(&context->packing, source[(ptrdiff_t)i * source_strides[AXIS_LON]]);
    }
    return true;
}

// Reads the axes from `axis` on, as blocks that are contiguous in the file. An axis has one block,
// unless it wraps.
static bool read_blocks(read_context_t *context, int axis) {
    if (axis == AXIS_COUNT)
        return read_block(context);
    const axis_selection_t *selection = &context->selections[axis];
    const size_t *indices = selection->file_indices;
    for (size_t first = 0, end; first < selection->axis.count; first = end) {
        for (end = first + 1; end < selection->axis.count; end++)
            if (indices[end] != indices[end - 1] + 1 && indices[end] + 1 != indices[end - 1])
                break;
        context->block_start[axis] = first;
        context->block_end[axis] = end;
        if (selection->dimension_index >= 0) {
            context->file_start[selection->dimension_index] =
                indices[first] < indices[end - 1] ? indices[first] : indices[end - 1];
            context->file_count[selection->dimension_index] = end - first;
        }
        if (!read_blocks(context, axis + 1))
            return false;
    }
    return true;
}

static grid_t *read_grid(arena_t *arena, const dataset_t *dataset, const hyperslab_t *hyperslab) {
    read_context_t *context = ARENA_NEW(dataset->arena, read_context_t, 1);
    context->dataset = dataset;
    context->variable_id = find_variable(dataset, hyperslab);
    if (context->variable_id < 0 ||
        !axes_select_nodes(dataset, context->variable_id, hyperslab, context->selections) ||
        !read_packing(dataset, context->variable_id, hyperslab->quantity, &context->packing))
        return NULL;
    grid_t *grid = ARENA_NEW(arena, grid_t, 1);
    context->grid = grid;
    double value_count = 1;
    for (int i = 0; i < AXIS_COUNT; i++) {
        grid_axis_t *axis = &grid->axes[i];
        *axis = context->selections[i].axis;
        axis->coordinates =
            arena_copy(arena, axis->coordinates, axis->count * sizeof *axis->coordinates);
        grid->hash = XXH3_64bits_withSeed(axis->coordinates,
                                          axis->count * sizeof *axis->coordinates, grid->hash);
        value_count *= (double)axis->count;
    }
    if (value_count > HYPERSLAB_MAX_VALUES) {
        error_set_bad_input(
            dataset->error,
            "has %.0f values within `area` and the run's time, and at most %d can be read",
            value_count, HYPERSLAB_MAX_VALUES);
        return NULL;
    }
    grid->values = ARENA_NEW(arena, float, grid_get_value_count(grid));
    context->raw_values = ARENA_NEW(dataset->arena, double, grid_get_value_count(grid));
    for (int i = 0; i < NC_MAX_VAR_DIMS; i++)
        context->file_count[i] = 1;
    if (!read_blocks(context, 0))
        return NULL;
    grid->hash =
        XXH3_64bits_withSeed(grid->values, grid_get_value_count(grid) * sizeof(float), grid->hash);
    return grid;
}

grid_t *netcdf_read(arena_t *arena, const hyperslab_t *hyperslab, error_info_t *error) {
    dataset_t dataset = {.arena = arena_new(), .error = error};
    grid_t *grid = NULL;
    if (dataset_open(&dataset, hyperslab->path)) {
        grid = read_grid(arena, &dataset, hyperslab);
        dataset_close(&dataset);
    }
    arena_destroy(&dataset.arena);
    return grid;
}
