// Converts a survey's lanes into an itinerary for each vehicle of the team.
#pragma once

#include "agents/planning/route_builder.h"

enum { SURVEY_FORMATION_NONE, SURVEY_FORMATION_ABREAST };

typedef struct {
    double overlap, heading_deg, ground_speed_mps, depth_m, berth_m;
    int formation;
} survey_plan_settings_t;

// Sets the itinerary in the briefing of every vehicle on the team of `planning->seat`. Returns
// false after reporting an error to `planning->scope`.
bool coverage_plan_routes(const planning_context_t *planning,
                          const survey_plan_settings_t *settings);
