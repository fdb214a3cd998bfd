#include "runner/server/seat_allocation.h"

#include "world/server/agent_discovery.h"

#include <string.h>

// Returns the vehicle ids that --external names.
static string_list_t list_reserved_ids(const seat_allocation_t *allocation) {
    const char *text = allocation->run_options->external_ids;
    string_list_t ids = text ? options_split_list(allocation->arena, text) : (string_list_t){0};
    string_list_t vehicle_ids = {0};
    for (size_t i = 0; i < ids.count; i++)
        if (strcmp(ids.items[i], "coordinator") != 0 &&
            string_list_find(&vehicle_ids, ids.items[i]) == vehicle_ids.count)
            *LIST_PUSH(allocation->arena, vehicle_ids) = ids.items[i];
    return vehicle_ids;
}

static size_t count_unreserved_vehicles(const seat_allocation_t *allocation) {
    size_t vehicle_count = (*allocation->episode)->briefings->n_ids;
    size_t reserved_count = list_reserved_ids(allocation).count;
    return vehicle_count > reserved_count ? vehicle_count - reserved_count : 0;
}

// Resizes the first group, so that the scenario has `agent_count` unreserved vehicles.
static bool resize_fleet(const seat_allocation_t *allocation, size_t agent_count,
                         error_info_t *error) {
    const world_config_t *config = (*allocation->episode)->scenario->world;
    size_t other_vehicle_count =
        config->vehicles.count - (size_t)max_double((double)config->groups.items[0].count, 1);
    size_t vehicle_count = agent_count + list_reserved_ids(allocation).count;
    if (vehicle_count <= other_vehicle_count)
        return error_set_bad_input(error, "it has %zu vehicles outside its first group",
                                   other_vehicle_count);
    *LIST_PUSH(allocation->arena, allocation->run_options->source.overrides) = arena_printf(
        allocation->arena, "vehicles.0.count=%zu", vehicle_count - other_vehicle_count);
    return allocation->reload_scenario(allocation->context, error);
}

static bool on_agents_counted(void *context, size_t agent_count, size_t *seated_count,
                              error_info_t *error) {
    seat_allocation_t *allocation = context;
    size_t expected_agent_count = count_unreserved_vehicles(allocation);
    bool is_fleet_fixed = allocation->run_options->resume_directory ||
                          agent_count == (size_t)allocation->default_agent_count;
    error_info_t cause;
    if (!is_fleet_fixed && agent_count != expected_agent_count &&
        !resize_fleet(allocation, agent_count, &cause))
        return error_set_bad_input(error,
                                   "%zu agents have joined; start %zu for the scenario as written, "
                                   "since it cannot be resized: %s",
                                   agent_count, expected_agent_count, cause.message);
    size_t vehicle_count = count_unreserved_vehicles(allocation);
    *seated_count = agent_count < vehicle_count ? agent_count : vehicle_count;
    allocation->local_agent_count = vehicle_count - *seated_count;

    // An invalid assignment is reported here, while the agents are still connected.
    return seat_allocation_assign_origins(allocation, false, &(session_options_t){0}, error);
}

bool seat_allocation_match_agents(seat_allocation_t *allocation, error_info_t *error) {
    const run_options_t *run_options = allocation->run_options;
    bool has_default = allocation->default_agent_count > 0;
    if (allocation->min_agent_count == 0)
        return !has_default || error_set_bad_input(error, "--default-agents needs --elastic");
    if (run_options->in_process || !run_options->listen_endpoint)
        return error_set_bad_input(error,
                                   "--elastic needs --listen, and cannot go with --in-process");
    agent_discovery_options_t options = {.endpoint = run_options->listen_endpoint,
                                         .key_path = run_options->key_path,
                                         .min_agent_count = (size_t)allocation->min_agent_count,
                                         .timeout_s = run_options->join_timeout_s,
                                         .requires_trainer = run_options->wait_for_trainer,
                                         .is_trainer_last = has_default,
                                         .reserved_ids = list_reserved_ids(allocation),
                                         .context = allocation,
                                         .on_counted = on_agents_counted};
    size_t vehicle_count = count_unreserved_vehicles(allocation);
    if ((has_default || run_options->resume_directory) && vehicle_count < options.min_agent_count)
        options.min_agent_count = vehicle_count ? vehicle_count : 1;
    if (!agent_discovery_count_agents(allocation->arena, options, error))
        return false;
    if (allocation->local_agent_count)
        printf("vehicles that have no agent process, and run inside the world: %zu\n",
               allocation->local_agent_count);
    return true;
}

// Returns whether --external names each vehicle, or NULL if it names none.
static const bool *mark_reserved_seats(const seat_allocation_t *allocation) {
    const briefing_t *briefing = (*allocation->episode)->briefings;
    string_list_t reserved_ids = list_reserved_ids(allocation);
    if (!reserved_ids.count)
        return NULL;
    bool *is_reserved = ARENA_NEW(allocation->arena, bool, briefing->n_ids);
    for (size_t seat = 0; seat < briefing->n_ids; seat++)
        is_reserved[seat] =
            string_list_find(&reserved_ids, briefing->ids[seat]) < reserved_ids.count;
    return is_reserved;
}

bool seat_allocation_assign_origins(const seat_allocation_t *allocation, bool has_launcher,
                                    session_options_t *options, error_info_t *error) {
    const run_options_t *run_options = allocation->run_options;
    const briefing_t *briefings = (*allocation->episode)->briefings;
    participant_origin_t *origins =
        run_options_get_origins(allocation->arena, run_options, briefings,
                                has_launcher ? ORIGIN_LAUNCHED : ORIGIN_EXTERNAL, error);
    if (!origins)
        return false;
    options->origins = origins;

    // In these cases the public endpoint has no seats but those that --external names.
    if (has_launcher || run_options->in_process)
        return true;
    options->is_reserved = mark_reserved_seats(allocation);

    // The last unreserved vehicles run in this process.
    size_t remaining_count = allocation->local_agent_count;
    for (size_t seat = briefings->n_ids; remaining_count && seat-- > 0;) {
        if (options->is_reserved && options->is_reserved[seat])
            continue;
        if (!user_controller_check(&briefings[seat], run_options->allow_code, error))
            return false;
        origins[seat] = ORIGIN_LOCAL;
        remaining_count--;
    }
    return true;
}
