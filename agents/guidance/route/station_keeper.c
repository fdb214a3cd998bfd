#include "agents/guidance/route/station_keeper.h"

#define MIN_CURRENT_MPS 0.08
#define DRIFT_RADIUS_SCALE 2.0 // a multiple of `manoeuvre_m`
#define UPSTREAM_HYSTERESIS 1.1
#define DEPTH_CHANGE_SPEED_FACTOR 1.5 // the minimum speed holds a depth, but changes it very slowly

station_keeper_t station_keeper_new(const steering_t *steering, vec_t station, bool must_circle) {
    bool is_set_to_starboard =
        vec_cross(steering->navigator->forward, steering->current) > MIN_CURRENT_MPS;
    return (station_keeper_t){.station = station,
                              .orbit = {station, is_set_to_starboard ? -1 : 1},
                              .must_circle = must_circle};
}

// Heads into the current at the speed that holds the position.
static setpoint_t head_upstream(const station_keeper_t *keeper, const steering_t *steering) {
    const Shoal__Hull *hull = steering->hull;
    double current_mps = vec_length(steering->current);
    vec_t upstream = vec_scale(steering->current, -1 / current_mps);
    double lag_m = vec_dot(vec_sub(keeper->station, steering->navigator->pose.position), upstream);
    vec_t course = steering_compute_leg_course(steering, vec_sub(keeper->station, upstream),
                                               keeper->station, false);
    double min_speed_mps = keeper->must_circle ? hull_get_min_speed_mps(hull) : 0;
    return (setpoint_t){vec_bearing(course),
                        clamp(current_mps + lag_m / POSITION_TIME_CONSTANT_S / 2, min_speed_mps,
                              hull->max_speed_mps)};
}

// Drifts with the motor off, and returns to the station from outside the drift radius.
static setpoint_t drift(station_keeper_t *keeper, const steering_t *steering,
                        setpoint_t previous_setpoint) {
    vec_t position = steering->navigator->pose.position, station = keeper->station;
    if (keeper->is_returning &&
        vec_dot(vec_sub(station, position), vec_sub(station, keeper->return_start)) <= 0)
        keeper->is_returning = false;
    if (!keeper->is_returning &&
        vec_distance(position, station) > DRIFT_RADIUS_SCALE * steering->manoeuvre_m) {
        keeper->is_returning = true;
        keeper->return_start = position;
    }
    if (!keeper->is_returning)
        return (setpoint_t){previous_setpoint.heading_rad, 0};
    vec_t course = steering_compute_leg_course(steering, keeper->return_start, station, true);
    return steering_hold_water_speed(steering, course, hull_get_cruise_speed_mps(steering->hull));
}

setpoint_t station_keeper_update(station_keeper_t *keeper, const steering_t *steering,
                                 setpoint_t previous_setpoint) {
    bool has_depth_error = steering_has_depth_error(steering, DEPTH_TOLERANCE_M);
    keeper->must_circle |= has_depth_error;
    double threshold_mps = MIN_CURRENT_MPS;
    if (keeper->must_circle)
        threshold_mps = hull_get_min_speed_mps(steering->hull) *
                        (has_depth_error ? DEPTH_CHANGE_SPEED_FACTOR : 1) *
                        (keeper->is_heading_upstream ? 1 : UPSTREAM_HYSTERESIS);
    keeper->is_heading_upstream = vec_length(steering->current) > threshold_mps;
    if (keeper->is_heading_upstream) {
        keeper->is_returning = false;
        return head_upstream(keeper, steering);
    }
    return keeper->must_circle ? steering_follow_orbit(steering, keeper->orbit)
                               : drift(keeper, steering, previous_setpoint);
}
