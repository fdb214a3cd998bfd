#include "agents/guidance/guidance.h"

// The time constant of station keeping, as the time to travel this many turn radii at top speed.
#define STATION_TIME_CONSTANT_RADII 1.7
// A vehicle this many turn radii ahead of its station turns back; a nearer one slows down.
#define MAX_WAIT_AHEAD_RADII 8.0
#define MEAN_COURSE_DURATION_S 50.0 // Mean time between the target's turns.
#define ORBIT_LEAD_DEG 30.0
#define BEARING_TOLERANCE_DEG 25.0

static double get_turn_radius_m(const mission_t *mission) {
    return mission->briefing->hull->turn_radius_m;
}

vec_t guidance_keep_station(const mission_t *mission, const navigator_t *navigator,
                            formation_station_t station) {
    double settle_s =
        STATION_TIME_CONSTANT_RADII * get_turn_radius_m(mission) / mission->max_speed_mps;
    vec_t error = vec_sub(station.position, navigator->pose.position);
    double station_mps = vec_length(station.velocity) + 1e-9;
    vec_t along = vec_scale(station.velocity, 1 / station_mps);
    double along_track_m = vec_dot(error, along), cross_track_m = vec_cross(along, error);

    // A distant vehicle aims at the station's position at the earliest time of arrival.
    settle_s = max_double(settle_s, vec_length(error) / mission->max_speed_mps);
    vec_t desired = {station_mps + along_track_m / settle_s, cross_track_m / settle_s};
    if (along_track_m > -MAX_WAIT_AHEAD_RADII * get_turn_radius_m(mission))
        desired.north = max_double(desired.north, 0.7 * mission->min_speed_mps);
    return vec_rotate(desired, along);
}

vec_t guidance_loiter(const mission_t *mission, const navigator_t *navigator, vec_t centre) {
    double radius_m = 1.5 * get_turn_radius_m(mission);
    vec_t offset = vec_sub(navigator->pose.position, centre);
    double range_m = vec_length(offset);
    double course_rad = vec_bearing(offset) + PI / 2 + maths_atan2(range_m - radius_m, radius_m);
    return vec_scale(vec_from_heading(course_rad), range_m > 3 * radius_m
                                                       ? mission->max_speed_mps
                                                       : 1.5 * mission->min_speed_mps);
}

// The target keeps its current velocity in the short term, and its mean velocity in the long term.
static vec_t predict_target_position(target_estimate_t target, double horizon_s) {
    double constant_velocity_s =
        MEAN_COURSE_DURATION_S * horizon_s / (MEAN_COURSE_DURATION_S + horizon_s);
    return vec_add_scaled(vec_add_scaled(target.position, target.velocity, constant_velocity_s),
                          target.mean_velocity, horizon_s - constant_velocity_s);
}

// Returns the time that the vehicle needs at top speed to come within `radius_m` of the point at
// `offset` from the target.
static double compute_time_to_go_s(const mission_t *mission, const navigator_t *navigator,
                                   target_estimate_t target, vec_t offset, double radius_m) {
    double low_s = mission->settings->capture.settle_s;
    double high_s =
        low_s + 4 * vec_distance(vec_add(target.position, offset), navigator->pose.position) /
                    mission->max_speed_mps;
    for (int iteration = 0; iteration < 12; iteration++) {
        double middle_s = (low_s + high_s) / 2;
        vec_t drifted_position =
            vec_add_scaled(navigator->pose.position, navigator->current, middle_s);
        bool is_reachable = vec_distance(vec_add(predict_target_position(target, middle_s), offset),
                                         drifted_position) -
                                radius_m <=
                            mission->max_speed_mps * middle_s;
        if (is_reachable)
            high_s = middle_s;
        else
            low_s = middle_s;
    }
    return high_s;
}

static vec_t compute_intercept_velocity(const mission_t *mission, const navigator_t *navigator,
                                        target_estimate_t target, vec_t offset) {
    double horizon_s = compute_time_to_go_s(mission, navigator, target, offset, 0);
    return vec_scale(vec_sub(vec_add(predict_target_position(target, horizon_s), offset),
                             navigator->pose.position),
                     1.01 / horizon_s);
}

vec_t guidance_trail_target(const mission_t *mission, const navigator_t *navigator,
                            target_estimate_t target) {
    vec_t line_of_sight =
        vec_sub(predict_target_position(target, mission->settings->capture.settle_s),
                navigator->pose.position);
    double range_m = vec_length(line_of_sight) + 1e-9;
    double speed_mps =
        vec_dot(target.velocity, line_of_sight) / range_m +
        (range_m - mission->settings->track.standoff_m) / (2 * mission->settings->capture.settle_s);
    return vec_scale(line_of_sight,
                     clamp(speed_mps, mission->min_speed_mps, mission->max_speed_mps) / range_m);
}

vec_t guidance_approach_station(const mission_t *mission, const navigator_t *navigator,
                                target_estimate_t target, double bearing_rad, double distance_m) {
    vec_t offset = vec_sub(navigator->pose.position, target.position);
    double own_bearing_rad = vec_bearing(offset);
    double to_tangent_rad =
        PI / 2 - maths_asin(min_double(distance_m / (vec_length(offset) + 1e-9), 1));
    double max_offset_rad = to_tangent_rad + radians(ORBIT_LEAD_DEG);
    double aim_rad = own_bearing_rad + clamp(wrap_rad(bearing_rad - own_bearing_rad),
                                             -max_offset_rad, max_offset_rad);
    return compute_intercept_velocity(mission, navigator, target,
                                      vec_scale(vec_from_heading(aim_rad), distance_m));
}

vec_t guidance_capture_target(const mission_t *mission, const navigator_t *navigator,
                              target_estimate_t target, double bearing_rad) {
    const Shoal__Goal *goal = mission->briefing->goal;
    double ring_m = mission->settings->capture.ring_m;
    if (goal->kind == GOAL(SURROUND) ||
        vec_distance(navigator->pose.position, target.position) < goal->radius_m)
        return guidance_approach_station(mission, navigator, target, bearing_rad, ring_m);

    // The goal requires only proximity, so take the fastest intercept, biased towards
    // `bearing_rad`.
    double horizon_s =
        compute_time_to_go_s(mission, navigator, target, (vec_t){0, 0}, goal->radius_m);
    vec_t intercept = predict_target_position(target, horizon_s);
    double direct_bearing_rad = vec_bearing(vec_sub(navigator->pose.position, intercept)),
           tolerance_rad = radians(BEARING_TOLERANCE_DEG);
    double aim_rad = direct_bearing_rad + clamp(wrap_rad(bearing_rad - direct_bearing_rad),
                                                -tolerance_rad, tolerance_rad);
    vec_t course =
        vec_add_scaled(vec_sub(vec_add_scaled(intercept, vec_from_heading(aim_rad), ring_m),
                               navigator->pose.position),
                       navigator->current, -horizon_s);
    return vec_add_scaled(navigator->current, course,
                          mission->max_speed_mps / (vec_length(course) + 1e-9));
}
