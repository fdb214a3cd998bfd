// The settings and data of `ocean`: the origin and start time, the seabed and the water. It is
// constant once loaded, and shared by every episode of a scenario.
#pragma once

#include "core/geo/chart.h"
#include "world/environment/currents.h"
#include "world/environment/hyperslab.h"

// An input file that was read.
typedef struct {
    const char *key;
    const char *const *path; // points to the setting that names the file
    uint64_t hash;           // of the hyperslabs that were read
} ocean_input_t;

typedef struct {
    geodetic_position_t origin;
    const char *start_time;
    double depth_m, sound_speed_mps, wind_mps;
    struct bathymetry_settings {
        const char *file, *variable;
        double cell_m, clearance_m;
    } bathymetry;
    current_settings_t current;
    struct water_settings {
        double temperature_c, salinity_psu, ph;
        const char *file, *salinity_file, *temperature_variable, *salinity_variable;
    } water;

    projection_t projection;
    bool has_explicit_area;

    // Computed by ocean_load.
    grid_t *grids[QUANTITY_COUNT]; // NULL for a quantity that no file provides
    const char *const *paths[QUANTITY_COUNT];
    LIST_OF(ocean_input_t) inputs;
    box_t loaded_area; // the area and a margin, over which the files were read
    seabed_t seabed;
    double max_depth_m, max_current_mps; // upper bounds over the loaded area
    bool has_water_properties; // temperature and salinity determine sound speed and absorption
} ocean_t;

// The water at a point. A member is NaN if the ocean's files have no value there.
typedef struct {
    vec_t current;
    double temperature_c, salinity_psu;
} water_sample_t;

extern const setting_t ocean_keys[];

// Reads ocean.origin ahead of all other keys, and converts the positions that `document` gives in
// degrees to metres.
bool ocean_project_document(arena_t *arena, yaml_tree_node_t *document, projection_t *projection,
                            error_info_t *error);

// Reads the ocean's files. Returns false if they do not cover `area` and `duration_s`. If the
// scenario has no explicit area, `*area` is shrunk to fit the files instead.
bool ocean_load(arena_t *arena, const settings_scope_t *scope, ocean_t *ocean, box_t *area,
                double duration_s);

// Samples the water. The files' temperature and salinity are sampled only if `include_acoustics`.
water_sample_t ocean_sample(const ocean_t *ocean, vec_t position, double depth_m, double time_s,
                            bool include_acoustics);

// Returns a message that names the file without data at a point and the cause, or NULL if every
// file has data there.
const char *ocean_describe_missing_data(const ocean_t *ocean, arena_t *arena, vec_t position,
                                        double depth_m, double time_s);

// Returns whether a point is on the land or in the seabed of a current or water file: within that
// file's extent, and with only fill values around it at every time that was read.
bool ocean_is_masked(const ocean_t *ocean, vec_t position, double depth_m);

// Returns a lower bound on the absorption anywhere in the ocean.
double ocean_get_min_absorption_db_per_km(const ocean_t *ocean, double frequency_khz);
