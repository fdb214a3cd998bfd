// Shares the loaded scenario of each condition among the threads of a batch. A scenario is loaded
// by the first thread that selects it, and is destroyed when the last thread releases it.
#pragma once

#include "cli/batch/sweep_plan.h"

typedef struct scenario_cache scenario_cache_t;

typedef struct {
    size_t condition_index;
    const scenario_t *scenario; // NULL if the condition is invalid
    error_info_t error;         // set if `scenario` is NULL
} cached_scenario_t;

scenario_cache_t *scenario_cache_new(const sweep_plan_t *plan);

// Every scenario must have been released.
void scenario_cache_destroy(scenario_cache_t **cache);

// Makes `*held` refer to the scenario of `condition_index`, and releases any other that it referred
// to. `*held` is initially NULL. Different conditions are loaded concurrently.
void scenario_cache_select(scenario_cache_t *cache, const cached_scenario_t **held,
                           size_t condition_index);

// Releases `*held` and sets it to NULL. Does nothing if it is NULL already.
void scenario_cache_release(scenario_cache_t *cache, const cached_scenario_t **held);
