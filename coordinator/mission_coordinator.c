// The coordinator of `behaviour: mission`. It runs one state machine for each vehicle that has led.
// The state machines have only the briefing and the initial plan in common.
#include "coordinator/coordinator.h"
#include "coordinator/mission_state_machine.h"
#include "coordinator/stages/stages.h"
#include "proto/briefing.h"

#include <string.h>

typedef struct {
    arena_t *arena;
    mission_t mission;
    initial_plan_t initial_plan;
    // Indexed by rank. Each is created when its vehicle first leads.
    mission_state_machine_t *state_machines[MISSION_MAX_VEHICLES];
    message_buffer_t status_report_buffer;
    command_builder_t builder;
} mission_coordinator_t;

// The coordinator's briefing names a behaviour only if that behaviour needs a coordinator.
static bool is_applicable(const briefing_t *briefing) {
    return briefing->n_team > 0 && strcmp(briefing->behaviour, "mission") == 0;
}

static void *create_state(arena_t *arena, const briefing_t *briefing, error_info_t *error) {
    settings_scope_t *scope = briefing_open_settings(arena, briefing, error);
    if (!scope)
        return NULL;
    const mac_settings_t *mac = settings_bind(scope, mac_keys, sizeof *mac);
    if (!mac)
        return NULL;
    const mission_settings_t *settings = settings_bind(scope, mission_keys, sizeof *settings);
    if (!settings || !settings_close(scope))
        return NULL;

    mission_coordinator_t *coordinator = ARENA_NEW(arena, mission_coordinator_t, 1);
    coordinator->arena = arena;
    coordinator->builder.arena = arena;
    coordinator->mission = mission_from_briefing(arena, briefing, settings, &mac->mac);
    if (!route_scheduler_build_initial_plan(arena, &coordinator->mission,
                                            &coordinator->initial_plan, error))
        return NULL;
    return coordinator;
}

static const command_t *compute_command(void *state, const observation_t *observation) {
    mission_coordinator_t *coordinator = state;
    const briefing_t *briefing = coordinator->mission.briefing;
    command_builder_t *builder = &coordinator->builder;
    command_begin(builder, briefing->seat, observation);
    for (size_t i = 0; i < observation->n_wires && builder->command.n_wires < MAX_COMMAND_ITEMS;
         i++) {
        const wire_t *wire = observation->wires[i];
        int rank = briefing_find_rank(briefing, wire->vehicle);
        const Shoal__StatusReport *status_report =
            message_buffer_unpack(&coordinator->status_report_buffer, coordinator->arena,
                                  &shoal__status_report__descriptor, wire->payload);
        if (rank < 0 || !status_report)
            continue;
        mission_state_machine_t **machine = &coordinator->state_machines[rank];
        if (!*machine)
            *machine = mission_state_machine_new(coordinator->arena, &coordinator->mission,
                                                 &coordinator->initial_plan, mission_stages,
                                                 (uint32_t)rank);
        mission_state_machine_update(*machine, status_report, observation->time_s, builder);
    }
    return &builder->command;
}

const coordinator_t mission_coordinator = {
    .name = "mission",
    .get_stage_name = mission_stages_get_name,
    .is_applicable = is_applicable,
    .create = create_state,
    .decide = compute_command,
};
