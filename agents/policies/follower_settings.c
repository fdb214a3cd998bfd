#include "agents/policies/follower_settings.h"

static const char *const policy_names[] = {"aeeo", "pid", NULL};
static const char *const estimator_names[] = {"ekf", "reckoning", NULL};

static const setting_t follower_keys[] = {
    KEY_CHOICE("policy", follower_settings_t, policy, "aeeo", policy_names,
               "Station-keeping policy: an evolved neural network (`aeeo`) or PID loops (`pid`)."),
    KEY_PATH("model", follower_settings_t, model, "follow.model",
             "Model for `policy: aeeo`: a file, or the name of a built-in model."),
    KEY_CHOICE("estimator", follower_settings_t, estimator, "ekf", estimator_names,
               "Estimator of the leader's relative position: an extended Kalman filter (`ekf`) or "
               "the paper's dead reckoning (`reckoning`)."),
    KEY_DOUBLE("decide_every_s", follower_settings_t, decide_every_s, "0.1", 1e-4, 10,
               "Interval between a follower's decisions."),
    KEY_DOUBLE("lost_m", follower_settings_t, lost_m, "6", 2, MAX_DISTANCE_M,
               "Range error above which a follower suspends its policy and pursues its station."),
    KEY_DOUBLE("lost_deg", follower_settings_t, lost_deg, "90", 40, 180,
               "Bearing error above which a follower suspends its policy and pursues its station."),
    KEY_DOUBLE("give_up_s", follower_settings_t, give_up_s, "120", 0.1, MAX_DURATION_S,
               "Time without a beacon or sighting of the leader after which a follower stops until "
               "the next one."),
    KEY_DOUBLE("clearance_m", follower_settings_t, clearance_m, "2.4", 0, 1000,
               "Distance from other vehicles that a follower keeps by overriding its policy; 0 "
               "disables collision avoidance."),
    KEY_GROUP("pid", follower_settings_t, pid, pid_policy_keys, "Gains for `policy: pid`."),
    KEY_GROUP("network", follower_settings_t, network, evolved_config_keys,
              "Network architecture that `shoal train aeeo` evolves. A run reads the architecture "
              "from the model file instead."),
    {0}};

const setting_t follow_keys[] = {KEY_GROUP("follow", follow_config_t, follow, follower_keys,
                                           "Settings for vehicles with `behaviour: follow`."),
                                 {0}};
