// Reads a hyperslab of a NetCDF file. The reader in readers/netcdf/ is a module that is loaded on
// first use, since NetCDF depends on about forty libraries.
#pragma once

#include "world/environment/grid.h"

enum { HYPERSLAB_MAX_VALUES = 50000000 };

typedef enum {
    QUANTITY_SEABED_DEPTH, // positive downward
    QUANTITY_CURRENT_EAST,
    QUANTITY_CURRENT_NORTH,
    QUANTITY_TEMPERATURE,
    QUANTITY_SALINITY,
    QUANTITY_COUNT
} ocean_quantity_t;

typedef struct {
    const char *path;
    ocean_quantity_t quantity;
    const char *variable_name; // NULL to find it by its attributes
    value_range_t ranges[AXIS_COUNT];
    double start_s; // the run's start, in seconds since 1970; NaN if the scenario has none
} hyperslab_t;

// Returns values in m, m/s, degrees Celsius or practical salinity, or NULL with `error` set. It
// rejects a time range that the file does not cover. The caller checks the spatial extent of the
// grid's axes.
typedef grid_t *hyperslab_reader_t(arena_t *arena, const hyperslab_t *hyperslab,
                                   error_info_t *error);

// Thread-safe. The most recent hyperslabs are cached, so that the runs of a batch share one read.
hyperslab_reader_t hyperslab_read;

// The entry point that the module exports.
hyperslab_reader_t netcdf_read;
