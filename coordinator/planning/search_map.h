// The leader's probability grid of the target's position. Each cell holds odds, initially 1 (a
// probability of one half). Each report's pings are multiplied in once, which adds log-odds.
#pragma once

#include "agents/planning/mission/mission_codec.h"
#include "core/geo/raster.h"

typedef struct {
    const mission_t *mission;
    raster_t raster;
    double *odds, *previous_odds;
    double time_s;
    double cos_half_angle; // Of the sonar sector.
    bool *is_shallow;      // For each cell, if the chart has a seabed: too shallow for the fleet.
} search_map_t;

search_map_t search_map_new(arena_t *arena, const mission_t *mission);

// Advances the grid to `now_s`: diffuses the odds for the target's motion, and decays them towards
// the prior.
void search_map_predict(search_map_t *map, double now_s);

// Fuses the pings between two reports of one vehicle. `previous` is NULL for its first report.
void search_map_fuse_report(search_map_t *map, const vehicle_report_t *previous,
                            const vehicle_report_t *report);

// Concentrates the odds about `position`, where the target was lost. Other cells keep small odds.
void search_map_reset_to_gaussian(search_map_t *map, vec_t position, double sd_m);

sector_t search_map_get_sonar_sector(const search_map_t *map, vec_t position, vec_t forward);

// Returns the entropy of a cell in bits (the paper's equation 6).
double odds_to_entropy(double odds);
