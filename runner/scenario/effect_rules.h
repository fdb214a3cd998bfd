// The conditions under which a scenario's keys can have an effect.
#pragma once

#include "core/config/settings_effects.h"
#include "runner/scenario/scenario.h"

// Removes from the document of the assembled `scenario` every key that can have no effect in it,
// and returns those keys. `has_external_agents` is as in scenario_source_t.
ineffective_key_list_t effect_rules_drop_keys(const scenario_t *scenario, bool has_external_agents);
