// The settings of the scenario's rectangles: `area` and `search_area`.
#pragma once

#include "core/config/settings.h"
#include "core/math/geometry.h"

typedef struct {
    double south_m, north_m, west_m, east_m;
} box_settings_t;

extern const setting_t box_keys[];

static inline box_t box_from_settings(const box_settings_t *box) {
    return (box_t){{box->south_m, box->west_m}, {box->north_m, box->east_m}};
}

// Sets the unset sides of `area` and `search_area`, relative to `anchor`. The default area extends
// to contain the search area and the `position_count` points of `positions`.
void area_apply_defaults(box_settings_t *area, box_settings_t *search_area, vec_t anchor,
                         const vec_t *positions, size_t position_count);

// Rejects a rectangle without a positive width and height.
bool area_check(const settings_scope_t *scope, const box_settings_t *box);
