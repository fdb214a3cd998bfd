// Builds the briefings: the configuration that each participant receives before tick 0.
#pragma once

#include "runner/scenario/model_cache.h"
#include "runner/scenario/participant_config.h"

// Returns a briefing for each seat, without seed and chart, or NULL if a behaviour's settings or
// models are invalid. Call it after world_config_check.
briefing_t *briefing_builder_build_all(participant_config_t *participants, model_cache_t *models);

// Runs the behaviours' route planners on one episode's `chart`, and adds the routes to that
// episode's `briefings`. Reports errors to `error_scope`.
bool briefing_builder_plan_routes(const participant_config_t *participants, arena_t *arena,
                                  const chart_t *chart, briefing_t *briefings,
                                  const settings_scope_t *error_scope);
