// The settings of `ocean.current`: an optional file, and analytic currents that are added to it.
#pragma once

#include "core/config/settings.h"
#include "core/math/geometry.h"

typedef struct {
    double depth_m, north_mps, east_mps;
} current_layer_t;

typedef struct {
    double speed_mps, heading_deg, period_s, peak_s;
} tide_t;

typedef struct {
    double north_m, east_m, radius_m, speed_mps;
} eddy_t;

typedef struct {
    double north_mps, east_mps;
    LIST_OF(current_layer_t) layers;
    LIST_OF(tide_t) tides;
    LIST_OF(eddy_t) eddies;
    const char *file, *east_variable, *north_variable;
} current_settings_t;

extern const setting_t current_keys[];

bool currents_check(const settings_scope_t *scope, const current_settings_t *current);

// Returns whether the current can vary with position, depth or time.
static inline bool currents_are_variable(const current_settings_t *current) {
    return current->layers.count || current->tides.count || current->eddies.count || current->file;
}

// Returns the sum of the analytic currents in m/s. It excludes the file's current.
vec_t currents_compute_velocity(const current_settings_t *current, vec_t position, double depth_m,
                                double time_s);

// Returns an upper bound on the speed that currents_compute_velocity returns.
double currents_get_max_speed_mps(const current_settings_t *current);
