#include "proto/conversion/chart.h"

static Shoal__Box *box_to_message(arena_t *arena, box_t box) {
    Shoal__Box message = SHOAL__BOX__INIT;
    message.south_m = box.min.north;
    message.north_m = box.max.north;
    message.west_m = box.min.east;
    message.east_m = box.max.east;
    return arena_copy(arena, &message, sizeof message);
}

box_t box_from_message(const Shoal__Box *box) {
    return (box_t){{box->south_m, box->west_m}, {box->north_m, box->east_m}};
}

static Shoal__Seabed *seabed_to_message(arena_t *arena, const chart_t *chart) {
    const raster_t *raster = &chart->seabed.raster;
    Shoal__Seabed message = SHOAL__SEABED__INIT;
    message.south_m = raster->origin.north;
    message.west_m = raster->origin.east;
    message.cell_m = raster->cell_m;
    message.columns = (uint32_t)raster->column_count;
    message.n_depth_m = raster_get_cell_count(raster);
    message.depth_m = (float *)chart->seabed.depth_m;
    message.clearance_m = chart->clearance_m;
    return arena_copy(arena, &message, sizeof message);
}

static Shoal__Origin *origin_to_message(arena_t *arena, geodetic_position_t origin) {
    Shoal__Origin message = SHOAL__ORIGIN__INIT;
    message.lat_deg = origin.lat_deg;
    message.lon_deg = origin.lon_deg;
    return arena_copy(arena, &message, sizeof message);
}

Shoal__Chart *chart_to_message(arena_t *arena, const chart_t *chart) {
    size_t obstacle_count = chart->obstacle_count;
    Shoal__Chart message = SHOAL__CHART__INIT;
    message.area = box_to_message(arena, chart->area);
    message.search_area = box_to_message(arena, chart->search_area);
    message.n_north_m = message.n_east_m = message.n_radius_m = message.n_weight = obstacle_count;
    message.north_m = ARENA_NEW(arena, double, obstacle_count);
    message.east_m = ARENA_NEW(arena, double, obstacle_count);
    message.radius_m = ARENA_NEW(arena, double, obstacle_count);
    message.weight = ARENA_NEW(arena, double, obstacle_count);
    for (size_t i = 0; i < obstacle_count; i++) {
        message.north_m[i] = chart->obstacles[i].position.north;
        message.east_m[i] = chart->obstacles[i].position.east;
        message.radius_m[i] = chart->obstacles[i].radius_m;
        message.weight[i] = chart->obstacles[i].weight;
    }
    message.seabed = chart->seabed.depth_m ? seabed_to_message(arena, chart) : NULL;
    message.origin =
        chart->projection.has_origin ? origin_to_message(arena, chart->projection.origin) : NULL;
    message.start_case = chart->projection.has_start_time ? SHOAL__CHART__START_START_TIME_S : 0;
    message.start_time_s = chart->projection.start_time_s;
    return arena_copy(arena, &message, sizeof message);
}

chart_t chart_from_message(arena_t *arena, const Shoal__Chart *message) {
    chart_t chart = {.area = box_from_message(message->area),
                     .search_area = box_from_message(message->search_area),
                     .obstacles = ARENA_NEW(arena, obstacle_t, message->n_weight),
                     .obstacle_count = message->n_weight,
                     .projection = {.has_start_time = message->start_case,
                                    .start_time_s = message->start_time_s}};
    if (message->origin)
        projection_set_origin(&chart.projection, (geodetic_position_t){message->origin->lat_deg,
                                                                       message->origin->lon_deg});
    const Shoal__Seabed *seabed = message->seabed;
    if (seabed && seabed->columns) {
        chart.seabed = (seabed_t){{{seabed->south_m, seabed->west_m},
                                   seabed->cell_m,
                                   (int)(seabed->n_depth_m / seabed->columns),
                                   (int)seabed->columns},
                                  seabed->depth_m};
        chart.clearance_m = seabed->clearance_m;
    }
    for (size_t i = 0; i < chart.obstacle_count; i++)
        chart.obstacles[i] = (obstacle_t){
            {message->north_m[i], message->east_m[i]}, message->radius_m[i], message->weight[i]};
    return chart;
}
