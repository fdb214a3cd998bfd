// A follower's estimate of its own and its leader's motion, in the leader's navigation frame.
#pragma once

#include "agents/formation/beacon.h"

enum { ESTIMATOR_STATE_COUNT = 10 };

typedef struct {
    motion_state_t own, leader; // the angles of `own` include the compass error
    double compass_error_rad, speed_error_mps;
    vec_t current; // the water velocity that the leader reports, in m/s
    double covariance[ESTIMATOR_STATE_COUNT][ESTIMATOR_STATE_COUNT]; // used only by the EKF
} formation_estimate_t;

typedef struct {
    const char *name;
    // Initialises any state beyond the two launch motions. May be NULL.
    void (*init)(formation_estimate_t *estimate);
    // Predicts over `elapsed_s`, then applies the current heading and speed in `reading`.
    void (*advance)(formation_estimate_t *estimate, double elapsed_s, const navigation_t *reading,
                    const Shoal__Accuracy *accuracy);
    // Each applies a measurement of the leader that is `age_s` old. `range_m` is horizontal.
    void (*update_beacon)(formation_estimate_t *estimate, const beacon_t *beacon, double age_s);
    void (*update_range)(formation_estimate_t *estimate, double range_m, double sd_m, double age_s);
    void (*update_sighting)(formation_estimate_t *estimate, const contact_t *sighting,
                            double age_s);
} formation_estimator_t;

// The paper's predictor, and an extended Kalman filter.
extern const formation_estimator_t dead_reckoning_estimator, ekf_estimator;

// Returns the initial estimate, with both vehicles at their launch states.
formation_estimate_t formation_estimate_new(const formation_estimator_t *estimator,
                                            const briefing_t *briefing);

// Returns the follower's motion with the compass error removed.
static inline motion_state_t
formation_estimate_get_own_motion(const formation_estimate_t *estimate) {
    motion_state_t own = estimate->own;
    own.heading_rad -= estimate->compass_error_rad;
    own.course_rad -= estimate->compass_error_rad;
    return own;
}
