#include "coordinator/planning/search_map.h"

#include <string.h>

// How long the target keeps its mean course, which sets the rate of diffusion.
#define COURSE_CORRELATION_TIME_S 600.0
// The fraction that a cell passes to each neighbour in one step. Above 0.25 is unstable.
#define MAX_DIFFUSION_FRACTION 0.2
#define MAX_DIFFUSION_STEP_S 60.0
#define UNCONFIRMED_CONTACT_GAIN 3.0 // Low, since most such contacts are false alarms.
#define MIN_MISS_PROBABILITY 1e-6

enum { MAX_PINGS_FUSED = 64, MAX_POSES_FUSED = 6, MAX_DIFFUSION_STEPS = 1000 };

// The target is at the fleet's depth, so it is not in the shallows.
static void clear_shallows(search_map_t *map) {
    for (size_t i = 0;
         map->mission->chart.seabed.depth_m && i < raster_get_cell_count(&map->raster); i++)
        map->odds[i] *= !map->is_shallow[i];
}

search_map_t search_map_new(arena_t *arena, const mission_t *mission) {
    vec_t size = box_get_size(mission->chart.search_area);
    search_map_t map = {
        .mission = mission,
        .raster = raster_from_box(mission->chart.search_area,
                                  max_double(size.north, size.east) /
                                      (double)mission->settings->search.cells),
        .cos_half_angle =
            vec_from_heading(radians(mission->briefing->sonar->sector_deg / 2)).north};
    map.odds = ARENA_NEW(arena, double, raster_get_cell_count(&map.raster));
    map.previous_odds = ARENA_NEW(arena, double, raster_get_cell_count(&map.raster));
    for (size_t i = 0; i < raster_get_cell_count(&map.raster); i++)
        map.odds[i] = 1;
    map.is_shallow = ARENA_NEW(
        arena, bool, mission->chart.seabed.depth_m ? raster_get_cell_count(&map.raster) : 0);
    for (size_t i = 0; mission->chart.seabed.depth_m && i < raster_get_cell_count(&map.raster); i++)
        map.is_shallow[i] =
            !(seabed_get_depth_m(&mission->chart.seabed, raster_get_cell_centre(&map.raster, i)) >
              mission->briefing->team_launch->depth_m);
    clear_shallows(&map);
    return map;
}

// The boundary is reflecting, since the target stays inside the search area.
static void diffuse_odds(search_map_t *map, double diffusion_fraction, double decay_fraction) {
    int row_count = map->raster.row_count, column_count = map->raster.column_count;
    const double *previous_odds = memcpy(map->previous_odds, map->odds,
                                         raster_get_cell_count(&map->raster) * sizeof *map->odds);
    for (int row = 0; row < row_count; row++)
        for (int column = 0; column < column_count; column++) {
            const double *cell = &previous_odds[row * column_count + column];
            double neighbour_sum =
                cell[row > 0 ? -column_count : 0] + cell[row + 1 < row_count ? column_count : 0] +
                cell[column > 0 ? -1 : 0] + cell[column + 1 < column_count ? 1 : 0];
            double odds = *cell + diffusion_fraction * (neighbour_sum - 4 * *cell);
            map->odds[row * column_count + column] = odds + decay_fraction * (1 - odds);
        }
}

void search_map_predict(search_map_t *map, double now_s) {
    const struct search_settings *search = &map->mission->settings->search;
    double diffusivity = square(search->target_speed_kn * KNOT_MPS) * COURSE_CORRELATION_TIME_S / 4;
    double rate = diffusivity / square(map->raster.cell_m);
    double step_s = min_double(MAX_DIFFUSION_FRACTION / (rate + 1e-12), MAX_DIFFUSION_STEP_S);
    map->time_s = max_double(map->time_s, now_s - MAX_DIFFUSION_STEPS * step_s);
    while (map->time_s + step_s <= now_s) {
        diffuse_odds(map, rate * step_s, step_s / (step_s + search->forget_s));
        clear_shallows(map);
        map->time_s += step_s;
    }
}

sector_t search_map_get_sonar_sector(const search_map_t *map, vec_t position, vec_t forward) {
    return (sector_t){position, forward, map->mission->briefing->sonar->range_m,
                      map->cos_half_angle};
}

static void fuse_misses(search_map_t *map, const vehicle_report_t *previous,
                        const vehicle_report_t *report) {
    const Shoal__Sonar *sonar = map->mission->briefing->sonar;
    int64_t ping_count = time_to_tick_floor(report->time_s, sonar->ping_s) -
                         time_to_tick_floor(previous->time_s, sonar->ping_s);
    if (ping_count < 1 || ping_count > MAX_PINGS_FUSED || !previous->sonar_on)
        return;

    // Approximate the pings by interpolated poses, one for each cell that the vehicle crossed.
    vec_t displacement = vec_sub(report->pose.position, previous->pose.position),
          forward = vec_from_heading(report->pose.heading_rad);
    int pose_count =
        (int)clamp(ceil(vec_length(displacement) / map->raster.cell_m), 1, MAX_POSES_FUSED);
    double miss_probability =
        maths_exp(maths_log(max_double(1 - sonar->detection_probability, MIN_MISS_PROBABILITY)) *
                  (double)ping_count / pose_count);
    for (int i = 0; i < pose_count; i++)
        raster_scale_sector(
            &map->raster, map->odds,
            search_map_get_sonar_sector(
                map, vec_add_scaled(previous->pose.position, displacement, (i + 0.5) / pose_count),
                forward),
            miss_probability);
}

void search_map_fuse_report(search_map_t *map, const vehicle_report_t *previous,
                            const vehicle_report_t *report) {
    if (previous && report->sonar_on && !report->is_confirmed)
        fuse_misses(map, previous, report);
    size_t cell_index;
    for (uint32_t i = 0; i < report->fix_count; i++)
        if (raster_find_cell(&map->raster, report->fixes[i].position, &cell_index))
            map->odds[cell_index] = max_double(map->odds[cell_index], 1) *
                                    (report->is_confirmed ? 1 : UNCONFIRMED_CONTACT_GAIN);
}

void search_map_reset_to_gaussian(search_map_t *map, vec_t position, double sd_m) {
    const double peak_odds = 100, min_odds = 0.01;
    for (size_t cell_index = 0; cell_index < raster_get_cell_count(&map->raster); cell_index++)
        map->odds[cell_index] =
            min_odds +
            peak_odds *
                maths_exp(-square(vec_distance(raster_get_cell_centre(&map->raster, cell_index),
                                               position) /
                                  sd_m) /
                          2);
    clear_shallows(map);
}

double odds_to_entropy(double odds) {
    double p = odds / (1 + odds);
    if (p <= 0 || p >= 1)
        return 0;
    return -(p * maths_log(p) + (1 - p) * maths_log(1 - p)) / maths_log(2);
}
