#include "cli/reproduce/map_plot.h"

map_plot_t map_plot_new(experiment_context_t *context, const char *name, const char *caption,
                        double unit_m) {
    plot_t plot = {.x = {unit_m > 1 ? "East (km)" : "East (m)"},
                   .y = {unit_m > 1 ? "North (km)" : "North (m)"},
                   .has_equal_scales = true,
                   .height_px = 430};
    return (map_plot_t){experiment_add_figure(context, name, caption, plot), unit_m};
}

void map_plot_add_point(const map_plot_t *map, plot_series_t *series, vec_t position) {
    plot_add_point(series, position.east / map->unit_m, position.north / map->unit_m);
}

void map_plot_add_sector(const map_plot_t *map, plot_series_t *series, vec_t centre,
                         double radius_m, double sector_rad) {
    enum { ARC_SEGMENT_COUNT = 48 };
    bool is_full_circle = sector_rad >= 2 * PI;
    if (!is_full_circle)
        map_plot_add_point(map, series, centre);
    for (int i = 0; i <= ARC_SEGMENT_COUNT; i++)
        map_plot_add_point(
            map, series,
            vec_add_scaled(centre,
                           vec_from_heading(sector_rad * ((double)i / ARC_SEGMENT_COUNT - 0.5)),
                           radius_m));
    if (!is_full_circle)
        map_plot_add_point(map, series, centre);
    plot_add_point(series, NAN, NAN);
}

void map_plot_add_obstacles(const map_plot_t *map, const chart_t *chart) {
    plot_series_t *series = plot_add_series(map->plot, "Obstacles", PLOT_AREA | PLOT_LINE);
    series->colour = PLOT_GREY;
    for (size_t i = 0; i < chart->obstacle_count; i++)
        map_plot_add_sector(map, series, chart->obstacles[i].position, chart->obstacles[i].radius_m,
                            2 * PI);
}

void map_plot_add_search_area(const map_plot_t *map, const chart_t *chart) {
    plot_series_t *series = plot_add_series(map->plot, "Search area", PLOT_LINE | PLOT_DASHED);
    box_t box = chart->search_area;
    const vec_t corners[] = {
        box.min, {box.min.north, box.max.east}, box.max, {box.max.north, box.min.east}, box.min};
    series->colour = PLOT_GREY;
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        map_plot_add_point(map, series, corners[i]);
}

void map_plot_add_track(const map_plot_t *map, plot_series_t *series,
                        const trajectory_t *trajectory, size_t body_index, double start_s) {
    for (size_t i = 0; i < trajectory->samples.count; i++)
        if (trajectory->samples.items[i].time_s >= start_s)
            map_plot_add_point(map, series,
                               trajectory->samples.items[i].poses[body_index].position);
    plot_add_point(series, NAN, NAN);
}

void map_plot_add_fleet(const map_plot_t *map, const trajectory_t *trajectory, variant_t variant,
                        double start_s) {
    plot_series_t *fleet_series =
        experiment_add_series(map->plot, variant, PLOT_LINE | PLOT_END_MARKERS);
    for (size_t i = 0; i < trajectory->vehicle_count; i++)
        map_plot_add_track(map, fleet_series, trajectory, i, start_s);
    plot_series_t *target_series =
        plot_add_series(map->plot, "Target", PLOT_LINE | PLOT_END_MARKERS);
    target_series->colour = PUBLISHED_COLOUR;
    map_plot_add_track(map, target_series, trajectory, trajectory->vehicle_count, start_s);
}
