#include "world/environment/readers/netcdf/axes.h"

#include "core/geo/calendar.h"
#include "core/geo/projection.h"

#include <stdlib.h>
#include <string.h>

enum { NO_AXIS = -1 };

// A file with a single time is accepted for a run that starts within this interval of that time.
#define SNAPSHOT_TOLERANCE_S 86400.0

// Rounding may put the run this far outside a file's time range.
#define TIME_TOLERANCE_S 1e-3

// A gap that is this many times the adjacent spacing separates two segments of an axis.
#define MIN_GAP_RATIO 8.0

typedef struct {
    double coordinate;
    size_t file_index;
} axis_node_t;

typedef struct {
    axis_node_t *items;
    size_t count;
} axis_node_list_t;

// Returns the AXIS_ constant of a coordinate variable, or NO_AXIS. The attribute `axis: X` is
// ignored, since projected and rotated grids have it too.
static int classify_axis(const dataset_t *dataset, int variable_id) {
    const char *name = dataset_get_variable_name(dataset, variable_id);
    const char *standard_name = dataset_get_string_attribute(dataset, variable_id, "standard_name");
    const char *units = dataset_get_string_attribute(dataset, variable_id, "units");
    bool lacks_cf_attributes =
        !*standard_name && (!*units || is_word_in_list(units, "degree degrees deg"));
    if (strncmp(standard_name, "grid_", strlen("grid_")) == 0 ||
        strstr(standard_name, "_coordinate"))
        return NO_AXIS;
    if (is_word_in_list(standard_name, "latitude") ||
        (lacks_cf_attributes && is_word_in_list(name, "lat latitude")) ||
        is_word_in_list(units, "degrees_north degree_north degrees_N degree_N degreesN degreeN"))
        return AXIS_LAT;
    if (is_word_in_list(standard_name, "longitude") ||
        (lacks_cf_attributes && is_word_in_list(name, "lon long longitude")) ||
        is_word_in_list(units, "degrees_east degree_east degrees_E degree_E degreesE degreeE"))
        return AXIS_LON;
    if (is_word_in_list(standard_name, "time") || is_word_in_list(name, "time") ||
        (!*standard_name && strstr(units, " since ")))
        return AXIS_TIME;
    if (is_word_in_list(standard_name, "depth") || is_word_in_list(name, "depth") ||
        is_word_in_list(dataset_get_string_attribute(dataset, variable_id, "axis"), "Z") ||
        *dataset_get_string_attribute(dataset, variable_id, "positive"))
        return AXIS_DEPTH;
    return NO_AXIS;
}

// Returns the id of a dimension's coordinate variable: the one with the same `name`, or else the
// first that classify_axis recognises. Returns -1 if there is none.
static int find_coordinate_variable(const dataset_t *dataset, int dimension_id, const char *name) {
    int coordinate_id = -1;
    for (int variable_id = 0; variable_id < dataset->variable_count; variable_id++) {
        int variable_dimension_id;
        if (dataset_get_variable_rank(dataset, variable_id) != 1 ||
            nc_inq_vardimid(dataset->id, variable_id, &variable_dimension_id) != NC_NOERR ||
            variable_dimension_id != dimension_id)
            continue;
        if (strcmp(dataset_get_variable_name(dataset, variable_id), name) == 0)
            return variable_id;
        if (coordinate_id < 0 && classify_axis(dataset, variable_id) != NO_AXIS)
            coordinate_id = variable_id;
    }
    return coordinate_id;
}

static bool reject_grid(const dataset_t *dataset, int variable_id, bool is_terrain_following,
                        bool has_lat_lon_axes) {
    return error_set_bad_input(
        dataset->error,
        "has `%s` on a grid that is not supported: %s%s%s. Regrid it to plain latitude, longitude "
        "and depth",
        dataset_get_variable_name(dataset, variable_id),
        has_lat_lon_axes
            ? ""
            : "it lacks axes of latitude and longitude, as a curvilinear, rotated or projected "
              "grid "
              "does",
        is_terrain_following && !has_lat_lon_axes ? ", and " : "",
        is_terrain_following ? "its levels are terrain-following, as in ROMS" : "");
}

// Stores each axis's dimension index in `selections`, and its coordinate variable in
// `coordinate_ids`.
static bool find_axes(const dataset_t *dataset, int variable_id, axis_selection_t *selections,
                      int *coordinate_ids) {
    int dimension_ids[NC_MAX_VAR_DIMS];
    const char *unknown_dimension = NULL;
    bool is_terrain_following = false;
    nc_inq_vardimid(dataset->id, variable_id, dimension_ids);
    for (int dimension_index = 0; dimension_index < dataset_get_variable_rank(dataset, variable_id);
         dimension_index++) {
        char name[NC_MAX_NAME + 1] = "";
        size_t length = 0;
        nc_inq_dim(dataset->id, dimension_ids[dimension_index], name, &length);
        if (!length)
            return error_set_bad_input(dataset->error, "is empty along `%s`", name);
        int coordinate_id = find_coordinate_variable(dataset, dimension_ids[dimension_index], name);
        int axis = coordinate_id < 0 ? NO_AXIS : classify_axis(dataset, coordinate_id);
        is_terrain_following |= coordinate_id >= 0 && *dataset_get_string_attribute(
                                                          dataset, coordinate_id, "formula_terms");
        if (axis != NO_AXIS && selections[axis].dimension_index < 0) {
            selections[axis].dimension_index = dimension_index;
            coordinate_ids[axis] = coordinate_id;
        } else if (length > 1) {
            unknown_dimension = arena_printf(dataset->arena, "%s", name);
        }
    }
    bool has_lat_lon_axes =
        selections[AXIS_LAT].dimension_index >= 0 && selections[AXIS_LON].dimension_index >= 0;
    if (is_terrain_following || !has_lat_lon_axes)
        return reject_grid(dataset, variable_id, is_terrain_following, has_lat_lon_axes);
    if (unknown_dimension)
        return error_set_bad_input(
            dataset->error, "has `%s` along `%s`, which is not an axis of depth or time",
            dataset_get_variable_name(dataset, variable_id), unknown_dimension);

    // A file that was subset to one time may store that time as a scalar variable.
    for (int scalar_id = 0; scalar_id < dataset->variable_count && coordinate_ids[AXIS_TIME] < 0;
         scalar_id++)
        if (!dataset_get_variable_rank(dataset, scalar_id) &&
            classify_axis(dataset, scalar_id) == AXIS_TIME)
            coordinate_ids[AXIS_TIME] = scalar_id;
    return true;
}

// Extends `transform` to give seconds since `start_s`, whose date is interpreted in the file's
// calendar.
static bool add_time_conversion(const dataset_t *dataset, int variable_id, double start_s,
                                linear_transform_t *transform) {
    const char *units = dataset_get_string_attribute(dataset, variable_id, "units");
    const char *since = strcasestr(units, " since ");
    const char *calendar_name = dataset_get_string_attribute(dataset, variable_id, "calendar");
    calendar_t calendar = CALENDAR_STANDARD;
    date_t epoch;
    if (*calendar_name && !calendar_from_name(calendar_name, &calendar))
        return error_set_bad_input(
            dataset->error, "uses the calendar `%.60s`, which is not supported", calendar_name);
    if (!since || !date_parse(since + strlen(" since "), &epoch) ||
        isnan(calendar_date_to_seconds(calendar, epoch)))
        return error_set_bad_input(
            dataset->error,
            "gives `%s` in `%.60s`, not in a CF unit of time such as `hours since "
            "1950-01-01`",
            dataset_get_variable_name(dataset, variable_id), units);
    const char *unit = arena_printf(dataset->arena, "%.*s", (int)(since - units), units);
    if (calendar == CALENDAR_360_DAY && is_word_in_list(unit, "month months"))
        unit = "30 days";
    if (!dataset_add_unit_conversion(dataset, variable_id, unit, "s", transform))
        return false;
    transform->offset += calendar_date_to_seconds(calendar, epoch) -
                         calendar_date_to_seconds(calendar, date_from_seconds(start_s));
    if (isnan(transform->offset))
        return error_set_bad_input(
            dataset->error, "uses the calendar `%s`, which lacks the date of ocean.start_time",
            calendar_name);
    return true;
}

static int compare_nodes(const void *a, const void *b) {
    const axis_node_t *first = a, *second = b;
    if (first->coordinate != second->coordinate)
        return first->coordinate < second->coordinate ? -1 : 1;
    return (first->file_index > second->file_index) - (first->file_index < second->file_index);
}

// Extends `transform` to convert a time axis to seconds since the start, and a depth axis to
// metres.
static bool add_axis_conversion(const dataset_t *dataset, int variable_id, int axis,
                                const hyperslab_t *hyperslab, linear_transform_t *transform) {
    if (axis == AXIS_TIME) {
        double start_s = isnan(hyperslab->start_s) ? 0 : hyperslab->start_s;
        return add_time_conversion(dataset, variable_id, start_s, transform);
    }
    if (axis == AXIS_DEPTH) {
        const char *units = dataset_get_string_attribute(dataset, variable_id, "units");
        return dataset_add_unit_conversion(dataset, variable_id, units, "m", transform);
    }
    return true;
}

// Reads an axis as sorted, distinct nodes. Longitudes are first wrapped to within 180 degrees of
// the hyperslab's centre, so that sorting joins the two ends of a global axis.
static bool read_nodes(const dataset_t *dataset, int variable_id, int axis,
                       const hyperslab_t *hyperslab, axis_node_list_t *nodes) {
    int dimension_id;
    size_t node_count = 1;
    if (dataset_get_variable_rank(dataset, variable_id) &&
        nc_inq_vardimid(dataset->id, variable_id, &dimension_id) == 0)
        nc_inq_dimlen(dataset->id, dimension_id, &node_count);
    if (node_count > HYPERSLAB_MAX_VALUES)
        return error_set_bad_input(
            dataset->error, "has %zu nodes on its axis `%s`, and at most %d can be read",
            node_count, dataset_get_variable_name(dataset, variable_id), HYPERSLAB_MAX_VALUES);
    double *raw_values = ARENA_NEW(dataset->arena, double, node_count);
    linear_transform_t transform = dataset_get_packing(dataset, variable_id);
    if (!dataset_check_status(dataset, nc_get_var_double(dataset->id, variable_id, raw_values)))
        return false;
    if (!add_axis_conversion(dataset, variable_id, axis, hyperslab, &transform))
        return false;

    // Negative levels are heights, whatever the attributes declare.
    bool are_heights =
        axis == AXIS_DEPTH && (raw_values[0] + raw_values[node_count - 1]) * transform.scale < 0;
    double middle = (hyperslab->ranges[axis].low + hyperslab->ranges[axis].high) / 2;
    axis_node_t *items = ARENA_NEW(dataset->arena, axis_node_t, node_count);
    for (size_t i = 0; i < node_count; i++) {
        double coordinate =
            (raw_values[i] * transform.scale + transform.offset) * (are_heights ? -1 : 1);
        if (!(fabs(coordinate) < (axis == AXIS_LAT ? 90.001 : 1e15)))
            return error_set_bad_input(dataset->error, "has %g on its axis `%s`", raw_values[i],
                                       dataset_get_variable_name(dataset, variable_id));
        if (axis == AXIS_LON)
            coordinate -= 360 * round((coordinate - middle) / 360);
        items[i] = (axis_node_t){coordinate, i};
    }
    qsort(items, node_count, sizeof *items, compare_nodes);
    *nodes = (axis_node_list_t){items, 1};
    for (size_t i = 1; i < node_count; i++)
        if (items[i].coordinate > items[nodes->count - 1].coordinate + 1e-9)
            items[nodes->count++] = items[i];
    return true;
}

// Wrapping may split the longitudes of a regional file into segments. Returns the segment nearest
// to `middle`, the hyperslab's central longitude.
static axis_node_list_t find_nearest_segment(axis_node_list_t nodes, double middle) {
    const axis_node_t *items = nodes.items;
    axis_node_list_t best = nodes;
    double min_distance = INFINITY;
    for (size_t first = 0, end = 1; end <= nodes.count; end++) {
        if (end < nodes.count) {
            double previous_spacing =
                end > 1 ? items[end - 1].coordinate - items[end - 2].coordinate : 0;
            double next_spacing =
                end + 1 < nodes.count ? items[end + 1].coordinate - items[end].coordinate : 0;
            double adjacent_spacing = max_double(previous_spacing, next_spacing);
            if (adjacent_spacing == 0 || items[end].coordinate - items[end - 1].coordinate <
                                             MIN_GAP_RATIO * adjacent_spacing)
                continue;
        }
        double distance =
            fabs(middle - clamp(middle, items[first].coordinate, items[end - 1].coordinate));
        if (distance < min_distance) {
            min_distance = distance;
            best = (axis_node_list_t){nodes.items + first, end - first};
        }
        first = end;
    }
    return best;
}

// Returns the range that an axis covers. A node covers half a spacing on each side, and the top
// depth level covers all the water above it.
static value_range_t compute_extent(axis_node_list_t nodes, int axis) {
    const axis_node_t *first = nodes.items, *last = first + nodes.count - 1;
    if (nodes.count == 1 && axis <= AXIS_DEPTH)
        return (value_range_t){-INFINITY, INFINITY};
    if (axis == AXIS_TIME)
        return (value_range_t){first->coordinate - TIME_TOLERANCE_S,
                               last->coordinate + TIME_TOLERANCE_S};
    if (nodes.count == 1)
        return (value_range_t){first->coordinate, last->coordinate};
    double low = first->coordinate - (first[1].coordinate - first->coordinate) / 2;
    double high = last->coordinate + (last->coordinate - last[-1].coordinate) / 2;
    return (value_range_t){axis == AXIS_DEPTH ? -INFINITY : low, high};
}

static bool check_time_range(const dataset_t *dataset, axis_node_list_t nodes,
                             const hyperslab_t *hyperslab) {
    char date_buffers[4][DATE_BUFFER_BYTES];
    bool has_start_time = !isnan(hyperslab->start_s);
    double start_s = has_start_time ? hyperslab->start_s : 0;
    const char *first_date =
        date_format_iso8601(date_buffers[0], start_s + nodes.items->coordinate);
    const char *last_date =
        date_format_iso8601(date_buffers[1], start_s + nodes.items[nodes.count - 1].coordinate);
    const char *start_date = date_format_iso8601(date_buffers[2], start_s);
    value_range_t extent = compute_extent(nodes, AXIS_TIME),
                  run_range = hyperslab->ranges[AXIS_TIME];
    if (nodes.count == 1) {
        if (has_start_time && fabs(nodes.items->coordinate) > SNAPSHOT_TOLERANCE_S)
            return error_set_bad_input(
                dataset->error,
                "holds only the time %s, and ocean.start_time, %s, is more than a day outside that",
                first_date, start_date);
        return true;
    }
    if (!has_start_time)
        return error_set_bad_input(dataset->error,
                                   "covers %s to %s, so the scenario needs an ocean.start_time",
                                   first_date, last_date);
    if (run_range.low >= extent.low && run_range.high <= extent.high)
        return true;
    return error_set_bad_input(
        dataset->error, "covers %s to %s, and the run, %s to %s, is outside that", first_date,
        last_date, start_date, date_format_iso8601(date_buffers[3], start_s + run_range.high));
}

// Selects the nodes within `range`, and the nearest node beyond each end.
static void select_nodes(arena_t *arena, axis_node_list_t nodes, value_range_t range,
                         axis_selection_t *selection) {
    size_t first_index = 0, last_index = nodes.count - 1;
    while (first_index < last_index && nodes.items[first_index + 1].coordinate <= range.low)
        first_index++;
    while (last_index > first_index && nodes.items[last_index - 1].coordinate >= range.high)
        last_index--;
    selection->axis.count = last_index - first_index + 1;
    selection->axis.coordinates = ARENA_NEW(arena, double, selection->axis.count);
    selection->file_indices = ARENA_NEW(arena, size_t, selection->axis.count);
    for (size_t i = first_index; i <= last_index; i++) {
        selection->axis.coordinates[i - first_index] =
            clear_negative_zero(nodes.items[i].coordinate);
        selection->file_indices[i - first_index] = nodes.items[i].file_index;
    }
}

bool axes_select_nodes(const dataset_t *dataset, int variable_id, const hyperslab_t *hyperslab,
                       axis_selection_t selections[AXIS_COUNT]) {
    int coordinate_ids[AXIS_COUNT];
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        coordinate_ids[axis] = selections[axis].dimension_index = -1;
    if (!find_axes(dataset, variable_id, selections, coordinate_ids))
        return false;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        value_range_t range = hyperslab->ranges[axis];
        axis_node_t default_node = {0};
        axis_node_list_t nodes = {&default_node, 1};

        // The seabed is constant, so only the first time and level of its file are used.
        bool is_axis_used = axis >= AXIS_LAT || hyperslab->quantity != QUANTITY_SEABED_DEPTH;
        if (is_axis_used && coordinate_ids[axis] >= 0) {
            if (!read_nodes(dataset, coordinate_ids[axis], axis, hyperslab, &nodes))
                return false;
            if (axis == AXIS_TIME && !check_time_range(dataset, nodes, hyperslab))
                return false;
        }
        if (axis == AXIS_LON)
            nodes = find_nearest_segment(nodes, (range.low + range.high) / 2);
        selections[axis].axis.extent = compute_extent(nodes, axis);
        select_nodes(dataset->arena, nodes, range, &selections[axis]);
    }
    return true;
}
