#include "coordinator/coordinator.h"

extern const coordinator_t mission_coordinator, idle_coordinator;

// In order of precedence. The last entry applies to every briefing.
static const coordinator_t *const coordinator_registry[] = {&mission_coordinator,
                                                            &idle_coordinator};

typedef struct {
    const coordinator_t *coordinator;
    void *state;
} coordinator_instance_t;

const coordinator_t *coordinator_select(const briefing_t *briefing) {
    size_t index = 0;
    while (!coordinator_registry[index]->is_applicable(briefing)) {
        index++;
        assert(index < COUNT_OF(coordinator_registry));
    }
    return coordinator_registry[index];
}

stage_list_t coordinator_list_stages(arena_t *arena, const coordinator_t *coordinator) {
    uint32_t stage_count = 0;
    while (coordinator->get_stage_name(stage_count + 1))
        stage_count++;
    const char **names = ARENA_NEW(arena, const char *, stage_count + 2);
    names[NO_STAGE] = NO_STAGE_NAME;
    for (uint32_t stage_index = 1; stage_index <= stage_count; stage_index++)
        names[stage_index] = coordinator->get_stage_name(stage_index);
    return (stage_list_t){names, stage_count};
}

static void *create_instance(arena_t *arena, const briefing_t *briefing, error_info_t *error) {
    coordinator_instance_t *instance = ARENA_NEW(arena, coordinator_instance_t, 1);
    instance->coordinator = coordinator_select(briefing);
    instance->state = instance->coordinator->create(arena, briefing, error);
    return instance->state ? instance : NULL;
}

static const command_t *compute_command(void *state, const observation_t *observation) {
    const coordinator_instance_t *instance = state;
    return instance->coordinator->decide(instance->state, observation);
}

const participant_t coordinator_participant = {
    .role = SHOAL__ROLE__ROLE_COORDINATOR,
    .name = "coordinator",
    .description = "Runs the mission's stages for a running world.",
    .create = create_instance,
    .decide = compute_command,
};
