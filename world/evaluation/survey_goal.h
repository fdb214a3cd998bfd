// The scenario's `survey` as participants are briefed: the polygon to cover, and the swath width.
#pragma once

#include "core/config/settings.h"
#include "proto/messages.h"

typedef struct {
    double north_m, east_m;
} polygon_corner_t;

typedef struct {
    LIST_OF(polygon_corner_t) polygon;
    double swath_m;
} survey_goal_settings_t;

extern const setting_t survey_goal_keys[];

// Validates the polygon, and sets goal->survey. That stays NULL if the scenario has no polygon.
bool survey_goal_check(arena_t *arena, const settings_scope_t *scope,
                       const survey_goal_settings_t *settings, Shoal__Goal *goal);
