// The settings of `obstacles`, and the generator that adds the listed and the random obstacles to
// an episode's chart.
#pragma once

#include "core/config/settings.h"
#include "core/geo/chart.h"
#include "world/objects/object_config.h"
#include "world/vehicle_config.h"

typedef struct {
    double north_m, east_m, radius_m, weight;
} listed_obstacle_t;

typedef struct {
    LIST_OF(listed_obstacle_t) list;
    struct random_obstacle_settings {
        int64_t count, across_route;
        double min_radius_m, max_radius_m, gap_m;
    } random;
    double blocking_weight;
} obstacle_settings_t;

// The obstacles' settings, and the starts that they must leave clear. Errors are reported in
// `scope`.
typedef struct {
    const settings_scope_t *scope;
    const obstacle_settings_t *settings;
    const vehicle_list_t *vehicles;
    const target_settings_t *target;
} obstacle_generator_t;

extern const setting_t obstacle_keys[];

// Rejects inconsistent settings, and a listed obstacle that contains a vehicle's start.
bool obstacle_generator_check(const obstacle_generator_t *generator);

// Rejects a listed obstacle that contains the target's fixed start.
bool obstacle_generator_check_target_start(const obstacle_generator_t *generator);

// Fills in the blocking obstacles of `chart`, whose areas must be set. Returns false, with an
// error, if the random obstacles do not fit.
bool obstacle_generator_fill_chart(const obstacle_generator_t *generator, arena_t *arena,
                                   uint64_t seed, chart_t *chart);
