#include "agents/planning/mission/mission_config.h"

#include "proto/conversion/chart.h"

static const char *const first_stage_names[] = {"ferry", "search", "track", "capture", NULL};
static const char *const formation_names[] = {"diamond", "pso", "ga", NULL};
static const char *const planner_names[] = {"sweep", "entropy", NULL};
static const char *const policy_names[] = {"ddpg", "guidance", NULL};
static const char *const predictor_names[] = {"lstm", "kalman", "hold", "zero", NULL};

static const setting_t general_keys[] = {
    KEY_CHOICE("first_stage", struct general_settings, first_stage, "ferry", first_stage_names,
               "Stage in which the mission begins."),
    KEY_DOUBLE("succession_s", struct general_settings, succession_s, "120", 1, MAX_DURATION_S,
               "Leader timeout. The next vehicle becomes leader after receiving other vehicles, "
               "but not the leader, for this long or for 8 MAC cycles, whichever is longer."),
    KEY_DOUBLE("plan_ahead_s", struct general_settings, plan_ahead_s, "700", 10, MAX_DURATION_S,
               "Planning horizon of route orders, at least 5 MAC cycles. The formation holds "
               "through a communication outage of this length."),
    {0}};

static const setting_t transit_keys[] = {
    KEY_DOUBLE("speed_share", struct transit_settings, speed_share, "0.95", 0.4, 1,
               "Transit speed, as a fraction of the vehicle's top speed."),
    KEY_DOUBLE("spacing_m", struct transit_settings, spacing_m, "100", 1, 1e4,
               "Distance between consecutive vehicles in the transit line."),
    KEY_DOUBLE("clearance_m", struct transit_settings, clearance_m, "200", 0, 1e4,
               "Clearance of the transit route from an obstacle, multiplied by the obstacle's "
               "weight plus 0.5. It is reduced to as little as a quarter if no route is found."),
    KEY_DOUBLE("step_m", struct transit_settings, step_m, "1000", 1, MAX_DISTANCE_M,
               "Maximum length of an RRT edge."),
    KEY_DOUBLE("goal_bias", struct transit_settings, goal_bias, "0.1", 0, 1,
               "Fraction of RRT samples that are drawn in the search area."),
    KEY_INTEGER("samples", struct transit_settings, samples, "20000", 10, 1e5,
                "Maximum number of samples for one RRT."),
    KEY_INTEGER("tries", struct transit_settings, tries, "8", 1, 100,
                "Number of RRTs to grow. The shortest of their routes is used."),
    {0}};

static const setting_t search_keys[] = {
    KEY_CHOICE("formation", struct search_settings, formation, "diamond", formation_names,
               "Search formation: the 60 degree diamond, or a formation of four vehicles optimised "
               "by particle swarm (`pso`) or a genetic algorithm (`ga`)."),
    KEY_DOUBLE("side_m", struct search_settings, side_m, UNSET, 50, 4000,
               "Side of the diamond, or longest link of an optimised formation. Defaults to the "
               "sonar range, or 0.6 of the modem range if that is less. A large diamond is reduced "
               "to 0.6 of the search area's width."),
    KEY_CHOICE("planner", struct search_settings, planner, "sweep", planner_names,
               "Search planner: `sweep` maximises the probability covered by the next three legs; "
               "`entropy` is the paper's eight-direction rule."),
    KEY_INTEGER("cells", struct search_settings, cells, "32", 4, 200,
                "Number of probability grid cells along the search area's longer side."),
    KEY_DOUBLE("target_speed_kn", struct search_settings, target_speed_kn, "6", 0, 100,
               "Target speed that the fleet assumes, which sets the diffusion rate of the "
               "probability grid."),
    KEY_DOUBLE("target_depth_m", struct search_settings, target_depth_m, UNSET, 0, 12000,
               "Target depth that the fleet assumes; by default its most common start depth. A "
               "vehicle that "
               "starts too far above or below it for its sonar or the goal changes depth."),
    KEY_DOUBLE("forget_s", struct search_settings, forget_s, "6000", 1, MAX_DURATION_S,
               "Time constant with which the probability grid decays to its prior."),
    {0}};

static const setting_t avoid_keys[] = {
    KEY_DOUBLE("vehicle_m", struct avoid_settings, vehicle_m, "70", 1, 1e4,
               "Distance within which a teammate repels."),
    KEY_DOUBLE("swerve", struct avoid_settings, swerve, "0.5", 0, 2,
               "Fraction of the distance that a teammate travels unobserved which is added to "
               "`vehicle_m`."),
    KEY_DOUBLE("obstacle_m", struct avoid_settings, obstacle_m, "100", 1, 1e4,
               "Distance from an obstacle's edge within which it repels."),
    KEY_DOUBLE("repulsion", struct avoid_settings, repulsion, "0.3", 0, 1e6,
               "Weight of the repulsive potential relative to station keeping."),
    {0}};

static const setting_t track_keys[] = {
    KEY_INTEGER("confirm_fixes", struct track_settings, confirm_fixes, "3", 1, 6,
                "Number of consistent sonar contacts that confirm the target."),
    KEY_DOUBLE("standoff_m", struct track_settings, standoff_m, "500", 1, 1e4,
               "Distance from the target that the trailing and flanking vehicles keep."),
    KEY_DOUBLE("longest_s", struct track_settings, longest_s, "600", 0, MAX_DURATION_S,
               "Maximum duration of the track stage. Capture begins earlier if enough vehicles "
               "reach the standoff distance."),
    KEY_DOUBLE("lost_s", struct track_settings, lost_s, "120", 1, MAX_DURATION_S,
               "Age of the last fix at which the target is lost and the search resumes; at least 3 "
               "MAC cycles."),
    KEY_DOUBLE("agility", struct track_settings, agility, "0.2", 1e-6, 100,
               "Process noise density of the target's Kalman filter, in m^2/s^3."),
    {0}};

static const setting_t capture_keys[] = {
    KEY_CHOICE("policy", struct capture_settings, policy, UNSET, policy_names,
               "Controller that steers a vehicle to its approach bearing. Defaults to `ddpg` if "
               "`model` is set, or for an interceptor unless it must surround a target slower than "
               "5 knots, and otherwise to `guidance`."),
    KEY_PATH("model", struct capture_settings, model, UNSET,
             "Model file of the `ddpg` policy. Defaults to the built-in capture.model, or "
             "surround.model for the surround goal."),
    KEY_CHOICE(
        "predictor", struct capture_settings, predictor, UNSET, predictor_names,
        "Predictor of the target's track. With a ping every 5 s, it defaults to `lstm` if "
        "`predictor_model` is changed, or for an interceptor whose goal is to get near a `zigzag` "
        "or "
        "`straight` target. Otherwise it defaults to `kalman`. `hold` predicts the last fix; "
        "`zero` does too, but predicts the centre of `area` when a fix is lost."),
    KEY_PATH("predictor_model", struct capture_settings, predictor_model, BUILTIN_PREDICTOR_MODEL,
             "Model file of the `lstm` predictor."),
    KEY_INTEGER("team", struct capture_settings, team, "4", 1, MISSION_MAX_TEAM_SIZE,
                "Number of nearest vehicles that pursue the target, or as many as the goal "
                "requires if that is more. The others continue to search."),
    KEY_DOUBLE("ring_m", struct capture_settings, ring_m, UNSET, 1, MAX_DISTANCE_M,
               "Distance to hold from the target. Defaults to 0.6 of the goal's radius."),
    KEY_DOUBLE("spread_deg", struct capture_settings, spread_deg, "45", 0, 180,
               "Minimum angle between approach bearings. For the surround goal they are evenly "
               "spaced instead."),
    KEY_DOUBLE("settle_s", struct capture_settings, settle_s, "20", 1, 1000,
               "Time constant with which a vehicle converges on its station."),
    KEY_DOUBLE(
        "exploration", struct capture_settings, exploration, "0", 0, 2,
        "Standard deviation of the noise added to the actions of `ddpg`, whose range is -1 to 1."),
    KEY_DOUBLE(
        "decide_every_s", struct capture_settings, decide_every_s, "2.5", 0.01, 60,
        "Decision period while pursuing or avoiding. Otherwise a vehicle decides at each ping."),
    {0}};

const setting_t mission_keys[] = {
    KEY_GROUP("mission", mission_settings_t, mission, general_keys,
              "General settings for vehicles with `behaviour: mission`."),
    KEY_GROUP("ferry", mission_settings_t, ferry, transit_keys,
              "The mission's transit to the search area."),
    KEY_GROUP("search", mission_settings_t, search, search_keys,
              "The mission's search in formation."),
    KEY_GROUP("avoid", mission_settings_t, avoid, avoid_keys,
              "The potential field for collision avoidance during the mission."),
    KEY_GROUP("track", mission_settings_t, track, track_keys,
              "Confirming and trailing the target."),
    KEY_GROUP("capture", mission_settings_t, capture, capture_keys,
              "The final approach to the target."),
    {0}};

bool mission_settings_resolve(const settings_scope_t *scope, mission_settings_t *settings,
                              const mac_config_t *mac, const briefing_t *briefing) {
    const char *id = briefing->ids[briefing->seat];
    if (settings->search.formation != FORMATION_DIAMOND &&
        briefing->n_team != OPTIMISED_FORMATION_SIZE)
        return REJECT(
            scope, settings->search.formation,
            "expected diamond, since the optimised formations are for 4 vehicles and there are %zu",
            briefing->n_team);
    if (!mac_config_has_slot(mac, id))
        return REJECT(scope, mac->order, "expected a slot for %s, which is on the mission", id);
    if (isnan(settings->search.side_m))
        settings->search.side_m = clamp(
            floor(min_double(briefing->sonar->range_m, 0.6 * briefing->modem->range_m)), 50, 4000);
    if (isnan(settings->capture.ring_m))
        settings->capture.ring_m = max_double(floor(0.6 * briefing->goal->radius_m + 0.5), 1);
    if (settings->capture.ring_m > briefing->goal->radius_m)
        return REJECT(scope, settings->capture.ring_m,
                      "expected at most the goal's radius of %g m, found %g",
                      briefing->goal->radius_m, settings->capture.ring_m);
    return true;
}

mission_t mission_from_briefing(arena_t *arena, const briefing_t *briefing,
                                const mission_settings_t *settings, const mac_config_t *mac) {
    double cycle_s = mac_config_get_cycle_s(mac, briefing);
    return (mission_t){.briefing = briefing,
                       .settings = settings,
                       .chart = chart_from_message(arena, briefing->chart),
                       .vehicle_count = (uint32_t)briefing->n_team,
                       .mac_cycle_s = cycle_s,
                       .max_speed_mps = briefing->hull->max_speed_mps,
                       .min_speed_mps = briefing->hull->max_speed_mps / 3,
                       .target_timeout_s = max_double(settings->track.lost_s, 3 * cycle_s)};
}
