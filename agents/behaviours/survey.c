// The `survey` behaviour: covers the vehicle's part of the survey polygon in parallel lanes, alone
// or in line abreast.
#include "agents/guidance/route/route_follower.h"
#include "agents/planning/coverage_planner.h"

typedef struct {
    survey_plan_settings_t survey;
} survey_config_t;

static const char *const formation_names[] = {"none", "abreast", NULL};

static const setting_t survey_keys[] = {
    KEY_DOUBLE("overlap", survey_plan_settings_t, overlap, "0.15", 0, 0.9,
               "Fraction of the swath width by which adjacent lanes overlap."),
    KEY_DOUBLE("heading_deg", survey_plan_settings_t, heading_deg, UNSET, -360, 360,
               "Heading of the lanes; by default the one that finishes the survey soonest."),
    KEY_CHOICE("formation", survey_plan_settings_t, formation, "none", formation_names,
               "With `none`, each vehicle covers its own strip; with `abreast`, all follow "
               "adjacent lanes side by side."),
    KEY_DOUBLE("ground_speed_mps", survey_plan_settings_t, ground_speed_mps, UNSET, 0.01, 50,
               "Speed over the ground of the survey's schedule; by default 60% of the slowest "
               "vehicle's maximum speed."),
    KEY_DOUBLE("depth_m", survey_plan_settings_t, depth_m, UNSET, 0, 12000,
               "Survey depth; by default each vehicle's launch depth."),
    KEY_DOUBLE("berth_m", survey_plan_settings_t, berth_m, UNSET, 0, 1e5,
               "Clearance from obstacles and shallows; by default four turn radii."),
    {0}};

static const setting_t behaviour_keys[] = {
    KEY_GROUP("survey", survey_config_t, survey, survey_keys,
              "Settings for vehicles with `behaviour: survey`."),
    {0}};

static bool check_settings(const settings_scope_t *scope, const agent_context_t *agent) {
    const briefing_t *briefing = agent->briefing;
    const survey_plan_settings_t *settings = &((const survey_config_t *)agent->settings)->survey;
    if (briefing->hull->actuators == ACTUATORS(NONE))
        return REJECT(scope, *settings, "expected models that can steer, but %s is a %s",
                      briefing->ids[briefing->seat], briefing->hull->model);
    if (!briefing->goal->survey)
        return REJECT(scope, *settings, "expected a `polygon` for %s to survey",
                      briefing->ids[briefing->seat]);
    return itinerary_check_speed(scope, briefing, &settings->ground_speed_mps);
}

static bool plan_route(const planning_context_t *planning) {
    const briefing_t *briefing = &planning->briefings[planning->seat];
    const survey_config_t *settings = planning->settings;

    // The call for the team's first vehicle plans the routes of all.
    if (planning->seat != briefing->team[0])
        return true;
    return coverage_plan_routes(planning, &settings->survey);
}

static void *create_state(agent_context_t *agent) {
    return route_follower_new(agent);
}

static void survey_decide(void *follower, agent_context_t *agent) {
    bool is_surveying = route_follower_decide(follower, agent);
    command_set_sonar(&agent->builder, is_surveying);
    if (is_surveying && !agent->observation->tick)
        agent->builder.command.milestone = MILESTONE(BEGIN);
}

const behaviour_t survey_behaviour = {.name = "survey",
                                      .keys = behaviour_keys,
                                      .settings_size = sizeof(survey_config_t),
                                      .check_settings = check_settings,
                                      .plan_route = plan_route,
                                      .create = create_state,
                                      .decide = survey_decide};
