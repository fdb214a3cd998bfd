// An open NetCDF file, and access to its variables under the CF conventions. Error messages omit
// their subject, since the caller prefixes them with the file's name.
#pragma once

#include "world/environment/hyperslab.h"

#include <netcdf.h>
#include <udunits2.h>

typedef struct {
    arena_t *arena;
    error_info_t *error;
    int id, variable_count;
    ut_system *unit_system;
} dataset_t;

// Converts a stored number to the target unit: value = stored * scale + offset.
typedef struct {
    double scale, offset;
} linear_transform_t;

bool dataset_open(dataset_t *dataset, const char *path);
void dataset_close(dataset_t *dataset);

// Returns whether the NetCDF `status` is success, and sets dataset->error otherwise.
bool dataset_check_status(const dataset_t *dataset, int status);

const char *dataset_get_variable_name(const dataset_t *dataset, int variable_id);
int dataset_get_variable_rank(const dataset_t *dataset, int variable_id);

// Returns the trimmed attribute, or "" if it does not exist.
const char *dataset_get_string_attribute(const dataset_t *dataset, int variable_id,
                                         const char *attribute);

// Stores a numeric attribute's values in `*values`. Returns their count, which is 0 if it does not
// exist.
size_t dataset_get_numeric_attribute(const dataset_t *dataset, int variable_id,
                                     const char *attribute, double **values);

// Returns the transform that the attributes scale_factor and add_offset define.
linear_transform_t dataset_get_packing(const dataset_t *dataset, int variable_id);

// Extends `transform` to convert from `units` to `target_units`. Empty `units` need no conversion.
bool dataset_add_unit_conversion(const dataset_t *dataset, int variable_id, const char *units,
                                 const char *target_units, linear_transform_t *transform);

// Returns whether `word` is in the space-separated `list`, ignoring case.
bool is_word_in_list(const char *word, const char *list);
