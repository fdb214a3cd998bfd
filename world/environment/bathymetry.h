// Resamples a file's grid of depths into the chart's square cells.
#pragma once

#include "core/geo/projection.h"
#include "core/geo/seabed.h"
#include "world/environment/grid.h"

enum { BATHYMETRY_DEFAULT_CELLS = 250000, BATHYMETRY_MAX_CELLS = 4000000 };

// Returns half of the grid's finer spacing, or more if `box` would then exceed
// BATHYMETRY_DEFAULT_CELLS.
double bathymetry_get_default_cell_m(const grid_t *grid, box_t box);

// Gives each cell of `raster` the minimum depth of the grid cells that it overlaps, so that thin
// features of land are preserved. Fill values count as land.
seabed_t bathymetry_rasterise(arena_t *arena, const projection_t *projection, const grid_t *grid,
                              raster_t raster);
