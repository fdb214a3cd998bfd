#include "runner/scenario/participant_validation.h"
#include "agents/behaviours/control_period.h"

static bool check_coordinated_vehicle(const participant_config_t *participants,
                                      const behaviour_t *behaviour, const briefing_t *briefing) {
    const vehicle_group_t *group = participants->world->vehicles.items[briefing->seat].group;
    const briefing_t *first_briefing = &participants->briefings[briefing->team[0]];
    assert(briefing->sonar && first_briefing->sonar);
    if (briefing->n_team < behaviour->min_team_size || briefing->n_team > behaviour->max_team_size)
        return REJECT(participants->scope, group->count,
                      "expected %zu to %zu vehicles with `behaviour: %s`, found %zu",
                      behaviour->min_team_size, behaviour->max_team_size, briefing->behaviour,
                      briefing->n_team);
    if (briefing->goal->vehicles > briefing->n_team)
        return REJECT(participants->scope, participants->world->goal.vehicles,
                      "expected at most the %zu vehicles on the mission", briefing->n_team);
    if (group->hull.actuators == ACTUATORS(NONE))
        return REJECT(participants->scope, group->model,
                      "expected a model that can steer, for `behaviour: %s`", briefing->behaviour);
    if (group->hull.model != first_briefing->hull->model)
        return REJECT(participants->scope, group->model,
                      "expected %s, since all vehicles of a formation need the same model",
                      first_briefing->hull->model);
    if (briefing->sonar->ping_s != first_briefing->sonar->ping_s ||
        briefing->sonar->range_m != first_briefing->sonar->range_m)
        return REJECT(participants->scope, *group,
                      "expected a sonar with the range and ping period of %s's, since all vehicles "
                      "of a formation need the same sonar",
                      first_briefing->ids[first_briefing->seat]);
    return true;
}

static bool attach_models(const behaviour_t *behaviour, const agent_context_t *agent,
                          model_cache_t *models, briefing_t *briefing) {
    model_requirement_t requirements[MAX_MODELS];
    briefing->n_models = behaviour->list_models ? behaviour->list_models(agent, requirements) : 0;
    briefing->models = ARENA_NEW(agent->arena, model_t *, briefing->n_models);
    for (size_t i = 0; i < briefing->n_models; i++) {
        briefing->models[i] = model_cache_load(models, &requirements[i]);
        if (!briefing->models[i])
            return false;
    }
    return true;
}

bool participant_validate_vehicle(participant_config_t *participants, size_t address,
                                  model_cache_t *models) {
    const behaviour_assignment_t *assignment =
        participant_config_get_assignment(participants, address);
    const behaviour_t *behaviour = behaviours[assignment->behaviour];
    const target_settings_t *target = &participants->world->target;
    target_description_t description = {motion_registry[target->motion]->name, target->speed_kn};
    agent_context_t agent = {.arena = participants->arena,
                             .target_description = &description,
                             .notices = &participants->notices,
                             .briefing = &participants->briefings[address],
                             .mac = &participants->mac->mac,
                             .settings = participants->teams[assignment->behaviour].settings,
                             .vehicle_settings = assignment->settings};
    if (behaviour->needs_coordinator &&
        !check_coordinated_vehicle(participants, behaviour, agent.briefing))
        return false;
    if (behaviour->check_settings && !behaviour->check_settings(participants->scope, &agent))
        return false;
    const world_config_t *world = participants->world;
    double max_depth_m =
        max_double(world->ocean.max_depth_m - world->ocean.bathymetry.clearance_m, 0);
    if (behaviour->resolve_target_depth && world->target.motion != MOTION_NONE &&
        !behaviour->resolve_target_depth(participants->scope, agent.settings,
                                         object_config_compute_fleet_depth_m(&world->vehicles),
                                         max_depth_m))
        return false;
    bool can_steer = agent.briefing->hull->actuators != ACTUATORS(NONE);
    if (can_steer && !behaviour->get_policy_shape &&
        !control_period_check(participants->scope, &agent, &(double){assignment->policy_every_s},
                              "policy_every_s"))
        return false;
    return attach_models(behaviour, &agent, models, &participants->briefings[address]);
}
