// Identifies a variable's axes, and selects the nodes of each that a hyperslab needs.
#pragma once

#include "world/environment/readers/netcdf/dataset.h"

typedef struct {
    grid_axis_t axis;
    size_t *file_indices; // the file's index of each node
    int dimension_index;  // among the variable's dimensions; -1 if it has no such axis
} axis_selection_t;

// Fills `selections`. Rejects any grid whose axes are not plain latitude, longitude, depth and
// time.
bool axes_select_nodes(const dataset_t *dataset, int variable_id, const hyperslab_t *hyperslab,
                       axis_selection_t selections[AXIS_COUNT]);
