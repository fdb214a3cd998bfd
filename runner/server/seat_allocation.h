// Matches the seats of `shoal world` to its agents: --elastic, --default-agents and --external.
#pragma once

#include "runner/run_options.h"
#include "world/server/session_table.h"

typedef struct {
    arena_t *arena;
    run_options_t *run_options;
    episode_t *const *episode;                   // `reload_scenario` replaces the episode
    double min_agent_count, default_agent_count; // --elastic and --default-agents; 0 if not given
    void *context;
    // Loads the scenario again, after an override has been added to `run_options`.
    bool (*reload_scenario)(void *context, error_info_t *error);

    size_t local_agent_count; // vehicles for which no agent has connected
} seat_allocation_t;

// With --elastic, counts the agents that connect. The first group is resized to match, unless the
// run is resumed or the count is --default-agents. The scenario must be loaded already, so that its
// errors are reported before the wait.
bool seat_allocation_match_agents(seat_allocation_t *allocation, error_info_t *error);

// Sets `origins` and `is_reserved` in `options`.
bool seat_allocation_assign_origins(const seat_allocation_t *allocation, bool has_launcher,
                                    session_options_t *options, error_info_t *error);
