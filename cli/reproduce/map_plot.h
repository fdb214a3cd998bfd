// Draws charts and trajectories as figures of an experiment.
#pragma once

#include "cli/reproduce/trajectory.h"

// A figure with north up, and the same scale on both axes.
typedef struct {
    plot_t *plot;
    double unit_m; // The axis unit in metres: 1 or 1000.
} map_plot_t;

// Adds an empty map to the current section of `context`.
map_plot_t map_plot_new(experiment_context_t *context, const char *name, const char *caption,
                        double unit_m);
void map_plot_add_point(const map_plot_t *map, plot_series_t *series, vec_t position);

// Adds the outline of a sector that faces north. A `sector_rad` of 2 pi gives a circle.
void map_plot_add_sector(const map_plot_t *map, plot_series_t *series, vec_t centre,
                         double radius_m, double sector_rad);
void map_plot_add_obstacles(const map_plot_t *map, const chart_t *chart);
void map_plot_add_search_area(const map_plot_t *map, const chart_t *chart);

// Adds the track of body `body_index`, from `start_s` on, to `series`.
void map_plot_add_track(const map_plot_t *map, plot_series_t *series,
                        const trajectory_t *trajectory, size_t body_index, double start_s);

// Adds the tracks from `start_s` on of the target, and of every vehicle in the colour of `variant`,
// with a marker at the end of each.
void map_plot_add_fleet(const map_plot_t *map, const trajectory_t *trajectory, variant_t variant,
                        double start_s);
