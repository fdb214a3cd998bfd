#include "runner/episode.h"

#include "coordinator/coordinator.h"
#include "core/prefetch.h"
#include "proto/conversion/chart.h"
#include "runner/scenario/briefing_builder.h"

#include <string.h>

#define CONTROLLER_TIMEOUT_S 60.0

// Above PREFETCH_AGENT_THRESHOLD agents overflow a typical CPU cache, so each is prefetched while
// the previous one decides. AGENT_BYTES covers an agent, its network layer and a small behaviour's
// state.
enum { PREFETCH_AGENT_THRESHOLD = 2000, AGENT_BYTES = 2304 };

static bool build_briefings(episode_t *episode, uint64_t seed,
                            const settings_scope_t *error_scope) {
    const scenario_t *scenario = episode->scenario;
    Shoal__Chart *chart = chart_to_message(episode->arena, &world_get_state(episode->world)->chart);
    episode->briefings = arena_copy(episode->arena, scenario->briefings,
                                    episode->seat_count * sizeof *episode->briefings);
    for (briefing_t *briefing = episode->briefings;
         briefing < episode->briefings + episode->seat_count; briefing++) {
        briefing->seed = participant_derive_seed(
            seed, briefing->seat < briefing->n_ids ? briefing->ids[briefing->seat] : "coordinator");
        briefing->chart = chart;
    }
    return briefing_builder_plan_routes(scenario->participants, episode->arena,
                                        &world_get_state(episode->world)->chart, episode->briefings,
                                        error_scope);
}

// The coordinator plans the transit when it is created, which detects a missing route.
static bool create_coordinator(episode_t *episode, const settings_scope_t *error_scope) {
    size_t seat = episode->seat_count - 1;
    episode->participant_states[seat] =
        coordinator_participant.create(episode->arena, &episode->briefings[seat], &episode->error);
    if (!episode->participant_states[seat])
        return REJECT(error_scope, episode->scenario->world->search_area, "%s",
                      episode->error.message);
    return true;
}

episode_t *episode_new(const scenario_t *scenario, uint64_t seed, error_info_t *error) {
    arena_t *arena = arena_new();
    episode_t *episode = ARENA_NEW(arena, episode_t, 1);
    size_t coordinator_seat = scenario->world->vehicles.count;
    *episode = (episode_t){
        .arena = arena,
        .scenario = scenario,
        .world = world_new(arena, scenario->world, seed, error),
        .seat_count = coordinator_seat + 1,
        .participant_states = ARENA_NEW(arena, void *, coordinator_seat + 1),
        .agent_options = {.allow_code = scenario->allow_code, .timeout_s = CONTROLLER_TIMEOUT_S}};
    episode->loop = step_loop_new(episode->world);
    const settings_scope_t *error_scope = settings_redirect_errors(arena, scenario->scope, error);
    if (!episode->world || !build_briefings(episode, seed, error_scope) ||
        !create_coordinator(episode, error_scope))
        episode_destroy(&episode);
    return episode;
}

void episode_override_model(episode_t *episode, const model_t *model) {
    for (size_t seat = 0; seat + 1 < episode->seat_count; seat++) {
        assert(!episode->participant_states[seat]);
        briefing_t *briefing = &episode->briefings[seat];

        // The briefing is the episode's copy, but its array of models is still the scenario's.
        briefing->models =
            arena_copy(episode->arena, briefing->models, briefing->n_models * sizeof(model_t *));
        for (size_t i = 0; i < briefing->n_models; i++)
            if (strcmp(briefing->models[i]->purpose, model->purpose) == 0)
                briefing->models[i] = (model_t *)model;
    }
}

void episode_shutdown_agents(episode_t *episode, outcome_t outcome) {
    for (size_t seat = 0; seat + 1 < episode->seat_count; seat++)
        if (episode->participant_states[seat])
            agent_shutdown(episode->participant_states[seat], outcome_names[outcome]);
}

void episode_destroy(episode_t **episode) {
    if (*episode)
        episode_shutdown_agents(*episode, OUTCOME_ABORTED);
    arena_t *arena = *episode ? (*episode)->arena : NULL;
    arena_destroy(&arena);
    *episode = NULL;
}

agent_t *episode_get_agent(episode_t *episode, uint32_t seat) {
    if (episode->participant_states[seat])
        return episode->participant_states[seat];
    const scenario_t *scenario = episode->scenario;
    const world_config_t *config = scenario->world;
    const briefing_t *briefing = &episode->briefings[seat];
    const agent_settings_t *settings =
        &scenario->agent_settings[config->vehicles.items[seat].group - config->groups.items];
    episode->participant_states[seat] =
        agent_new(episode->arena, briefing, settings, episode->agent_options, &episode->error);
    return episode->participant_states[seat];
}

const command_t *episode_compute_command_in_world(episode_t *episode, const world_t *world,
                                                  uint32_t seat, const observation_t *observation) {
    if (seat + 1 == episode->seat_count)
        return coordinator_participant.decide(episode->participant_states[seat], observation);
    if (episode->seat_count > PREFETCH_AGENT_THRESHOLD)
        prefetch_range(episode->participant_states[seat + 1], AGENT_BYTES);
    const briefing_t *briefing = &episode->briefings[seat];
    agent_t *agent = episode_get_agent(episode, seat);
    const command_t *command = agent ? agent_decide(agent, observation) : NULL;
    error_info_t validation_error;
    if (!command || !guest_has_controller(briefing->guest) ||
        world_validate_command(world, command, briefing, &validation_error))
        return command;
    error_set_failure(&episode->error, "the command of %s at %.10g s is invalid: %s",
                      briefing->ids[seat], observation->time_s, validation_error.message);
    return NULL;
}

const command_t *episode_compute_command(episode_t *episode, uint32_t seat,
                                         const observation_t *observation) {
    return episode_compute_command_in_world(episode, episode->world, seat, observation);
}

episode_t *episode_open(arena_t *arena, scenario_source_t *source, const scenario_t **scenario,
                        error_info_t *error) {
    *scenario = scenario_read(arena, source, error) ? scenario_load(source, error) : NULL;
    if (!*scenario)
        return NULL;
    return episode_new(*scenario, (uint64_t)(*scenario)->header->seed, error);
}
