// The coordinator of a scenario that needs none. It responds to every observation with an empty
// command.
#include "coordinator/coordinator.h"
#include "coordinator/stages/stages.h"
#include "proto/command.h"

typedef struct {
    uint32_t seat;
    command_builder_t builder;
} idle_state_t;

static bool is_applicable(const briefing_t *briefing) {
    (void)briefing;
    return true;
}

static void *create_state(arena_t *arena, const briefing_t *briefing, error_info_t *error) {
    (void)error;
    idle_state_t *state = ARENA_NEW(arena, idle_state_t, 1);
    state->seat = briefing->seat;
    state->builder.arena = arena;
    return state;
}

static const command_t *compute_command(void *context, const observation_t *observation) {
    idle_state_t *state = context;
    command_begin(&state->builder, state->seat, observation);
    return &state->builder.command;
}

const coordinator_t idle_coordinator = {
    .name = "idle",
    // An external coordinator may take the seat, and declare the stages that wire.proto lists.
    .get_stage_name = mission_stages_get_name,
    .is_applicable = is_applicable,
    .create = create_state,
    .decide = compute_command,
};
