// Validates each vehicle against the requirements of its behaviour.
#pragma once

#include "runner/scenario/model_cache.h"
#include "runner/scenario/participant_config.h"

// Checks the team, equipment, settings and models of the vehicle at `address`, whose briefing must
// be filled, and adds the models to that briefing. Reports errors to the scenario's scope.
bool participant_validate_vehicle(participant_config_t *participants, size_t address,
                                  model_cache_t *models);
