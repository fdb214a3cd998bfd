// The paper's dead-reckoning predictor. Both vehicles keep a constant velocity between
// measurements. A sighting resets the range and bearing, and an acoustic range resets only the
// range.
#include "agents/formation/estimator.h"

static void advance_estimate(formation_estimate_t *estimate, double elapsed_s,
                             const navigation_t *reading, const Shoal__Accuracy *accuracy) {
    (void)accuracy;
    motion_apply_reading(&estimate->own, elapsed_s, radians(reading->heading_deg),
                         reading->speed_mps);
    motion_extrapolate(&estimate->own, estimate->current, elapsed_s);
    motion_extrapolate(&estimate->leader, estimate->current, elapsed_s);
}

static void update_beacon(formation_estimate_t *estimate, const beacon_t *beacon, double age_s) {
    estimate->leader = beacon->motion;
    estimate->current = beacon->current;
    motion_extrapolate(&estimate->leader, estimate->current, age_s);
}

static void set_own_position(formation_estimate_t *estimate, double range_m, double direction_rad) {
    estimate->own.position =
        vec_add_scaled(estimate->leader.position, vec_from_heading(direction_rad), -range_m);
}

static void update_range(formation_estimate_t *estimate, double range_m, double sd_m,
                         double age_s) {
    (void)sd_m;
    (void)age_s;
    set_own_position(estimate, range_m,
                     vec_bearing(vec_sub(estimate->leader.position, estimate->own.position)));
}

static void update_sighting(formation_estimate_t *estimate, const contact_t *sighting,
                            double age_s) {
    (void)age_s;
    set_own_position(estimate, sighting->range_m,
                     estimate->own.heading_rad + radians(sighting->bearing_deg));
}

const formation_estimator_t dead_reckoning_estimator = {.name = "reckoning",
                                                        .advance = advance_estimate,
                                                        .update_beacon = update_beacon,
                                                        .update_range = update_range,
                                                        .update_sighting = update_sighting};
