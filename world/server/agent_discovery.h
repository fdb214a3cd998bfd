// Counts the agents that connect, so that `--elastic` can size the fleet to them.
#pragma once

#include "core/string_list.h"

typedef struct {
    const char *endpoint, *key_path;
    size_t min_agent_count;
    double timeout_s;
    // The count is not final until a trainer has connected. Compose starts the trainer after the
    // last agent, so a slow engine cannot shrink the fleet.
    bool requires_trainer;
    bool is_trainer_last; // too few agents are then an error at once, instead of after `timeout_s`
    string_list_t reserved_ids; // the agents that will take these seats are not counted
    void *context;
    // Prepares the run for `agent_count` agents, and sets the number of them that get a seat.
    bool (*on_counted)(void *context, size_t agent_count, size_t *seated_count,
                       error_info_t *error);
} agent_discovery_options_t;

// Waits until `min_agent_count` agents are connected and no new one has connected for five seconds,
// then calls `on_counted`. Agents without a seat are told to exit, as is every client on an error.
// The rest repeat their hellos once the server has reopened the endpoint.
bool agent_discovery_count_agents(arena_t *arena, agent_discovery_options_t options,
                                  error_info_t *error);
