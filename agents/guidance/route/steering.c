#include "agents/guidance/route/steering.h"

#include "agents/planning/clearance.h"
#include "core/math/leg.h"

// Multiples of the vehicle's manoeuvring distance, `manoeuvre_m`.
#define LOOKAHEAD_SCALE 1.3      // the distance over which the vehicle converges on its leg
#define TURN_RADIUS_SCALE 1.1    // the radius of a predicted turn
#define TURN_CLEARANCE_SCALE 0.6 // the clearance that is sufficient for a turn or an orbit
#define TURN_EXTENT_SCALE 6.0    // hazards beyond this distance do not affect a turn

#define MIN_SPEED_FRACTION 0.25 // of the leg's speed, over the ground and through the water
#define ORBIT_LEAD_RAD 0.2      // compensates for the autopilot's lag and the sideslip
#define ORBIT_SPEED_PER_CURRENT 3.5
#define ORBIT_CLEARANCE_WEIGHT 10.0
#define PORT_ORBIT_COST_SCALE 0.3 // breaks the tie, so that a group circles in one direction
#define SHARP_TURN_RAD (PI / 3)

enum { TURN_SAMPLE_COUNT = 12, ORBIT_CANDIDATE_COUNT = 12 };

vec_t steering_compute_leg_course(const steering_t *steering, vec_t from, vec_t to,
                                  bool must_reach) {
    vec_t leg = vec_sub(to, from), forward = vec_scale(leg, 1 / (vec_length(leg) + 1e-9));
    vec_t to_mark = vec_rotate_inverse(vec_sub(to, steering->navigator->pose.position), forward);
    double lookahead_m = LOOKAHEAD_SCALE * steering->manoeuvre_m;
    vec_t aim = {must_reach ? clamp(to_mark.north, lookahead_m / 4, lookahead_m) : lookahead_m,
                 to_mark.east};
    return vec_rotate(vec_scale(aim, 1 / vec_length(aim)), forward);
}

setpoint_t steering_hold_ground_speed(const steering_t *steering, vec_t course, double ground_mps,
                                      double nominal_mps) {
    vec_t local_current = vec_rotate_inverse(steering->current, course);
    double max_speed_mps = steering->hull->max_speed_mps;
    double min_along_track_mps = MIN_SPEED_FRACTION * nominal_mps;
    if (steering_has_depth_error(steering, DEPTH_TOLERANCE_M / 2))
        min_along_track_mps =
            max_double(min_along_track_mps, hull_get_min_speed_mps(steering->hull));
    double along_track_mps =
        min_double(ground_mps - local_current.north,
                   sqrt(max_double(square(max_speed_mps) - square(local_current.east), 0)));
    vec_t water_velocity = vec_rotate(
        (vec_t){max_double(along_track_mps, min_along_track_mps), -local_current.east}, course);
    return (setpoint_t){vec_bearing(water_velocity),
                        min_double(vec_length(water_velocity), max_speed_mps)};
}

setpoint_t steering_hold_water_speed(const steering_t *steering, vec_t course, double water_mps) {
    vec_t local_current = vec_rotate_inverse(steering->current, course);
    double ground_mps = max_double(
        local_current.north + sqrt(max_double(square(water_mps) - square(local_current.east), 0)),
        MIN_SPEED_FRACTION * water_mps);
    return steering_hold_ground_speed(steering, course, ground_mps, water_mps);
}

setpoint_t steering_follow_orbit(const steering_t *steering, orbit_t orbit) {
    const Shoal__Hull *hull = steering->hull;
    vec_t offset = vec_sub(steering->navigator->pose.position, orbit.centre);
    double radial_error_m = vec_length(offset) - hull_get_hold_radius_m(hull);
    double angle_from_radial_rad =
        PI / 2 + ORBIT_LEAD_RAD + maths_atan2(radial_error_m, steering->manoeuvre_m);
    vec_t course = vec_from_heading(vec_bearing(offset) + orbit.turn_sign * angle_from_radial_rad);
    double speed_mps = clamp(ORBIT_SPEED_PER_CURRENT * vec_length(steering->current),
                             hull_get_cruise_speed_mps(hull), hull->max_speed_mps);
    return steering_hold_water_speed(steering, course, speed_mps);
}

// Returns the clearance at `position`, up to `limit_m`, at the greater of the vehicle's depth and
// its setpoint.
static double measure_clearance_m(const steering_t *steering, vec_t position, double limit_m) {
    clearance_t limit = {max_double(steering->navigator->depth_m, steering->depth_m), limit_m};
    return chart_measure_clearance_m(&steering->chart, limit, position);
}

// The cost of a centre is its distance from the one that the vehicle would circle by turning now,
// plus its lack of clearance. The vehicle may be well off `position`.
orbit_t steering_choose_orbit(const steering_t *steering, vec_t position) {
    const navigator_t *navigator = steering->navigator;
    double radius_m = hull_get_hold_radius_m(steering->hull);
    double sufficient_m = radius_m + TURN_CLEARANCE_SCALE * steering->manoeuvre_m;
    double best_cost_m = INFINITY;
    orbit_t best = {0};
    for (int i = 0; i < ORBIT_CANDIDATE_COUNT; i++) {
        double bearing_rad = navigator->pose.heading_rad + 2 * PI * i / ORBIT_CANDIDATE_COUNT;
        vec_t centre = vec_add_scaled(position, vec_from_heading(bearing_rad), radius_m);
        vec_t to_centre =
            vec_rotate_inverse(vec_sub(centre, navigator->pose.position), navigator->forward);
        double turn_sign = to_centre.east < 0 ? -1 : 1;
        double cost_m = vec_distance(to_centre, (vec_t){0, turn_sign * radius_m}) +
                        ORBIT_CLEARANCE_WEIGHT *
                            (sufficient_m - measure_clearance_m(steering, centre, sufficient_m)) +
                        (turn_sign < 0 ? PORT_ORBIT_COST_SCALE * steering->manoeuvre_m : 0);
        if (cost_m < best_cost_m) {
            best_cost_m = cost_m;
            best = (orbit_t){centre, turn_sign};
        }
    }
    return best;
}

// Returns the least clearance, up to `limit_m`, along a turn of `turn_rad` and a short straight
// after it. The vehicle drifts with the current meanwhile.
static double predict_turn_clearance_m(const steering_t *steering, double turn_rad,
                                       double limit_m) {
    const navigator_t *navigator = steering->navigator;
    leg_t turn = {navigator->pose, TURN_RADIUS_SCALE * steering->manoeuvre_m, turn_rad,
                  steering->manoeuvre_m};
    double speed_mps = max_double(navigator->speed_mps, hull_get_cruise_speed_mps(steering->hull));
    double clearance_m = limit_m;
    for (int i = 1; i <= TURN_SAMPLE_COUNT; i++) {
        double distance_m = leg_get_length_m(&turn) * i / TURN_SAMPLE_COUNT;
        vec_t position = vec_add_scaled(leg_get_pose(&turn, distance_m).position, steering->current,
                                        distance_m / speed_mps);
        clearance_m = min_double(clearance_m, measure_clearance_m(steering, position, limit_m));
    }
    return clearance_m;
}

// Returns the sign of the turn that removes the heading error `error_rad`, or 0 in open water.
static double choose_turn_sign(const steering_t *steering, double error_rad) {
    double extent_m = TURN_EXTENT_SCALE * steering->manoeuvre_m;
    if (measure_clearance_m(steering, steering->navigator->pose.position, extent_m) >= extent_m)
        return 0;
    double turn_sign = error_rad < 0 ? -1 : 1,
           sufficient_m = TURN_CLEARANCE_SCALE * steering->manoeuvre_m;
    double direct_m = predict_turn_clearance_m(steering, error_rad, sufficient_m);
    double opposite_m =
        predict_turn_clearance_m(steering, error_rad - turn_sign * 2 * PI, sufficient_m);
    return opposite_m > max_double(direct_m, 0) + sufficient_m / 4 ? -turn_sign : turn_sign;
}

double steering_guard_turn(steering_t *steering, double heading_rad) {
    if (!chart_has_hazards(&steering->chart))
        return heading_rad;
    double own_heading_rad = steering->navigator->pose.heading_rad,
           error_rad = wrap_rad(heading_rad - own_heading_rad);
    if (fabs(error_rad) < SHARP_TURN_RAD / 2)
        steering->turn_sign = 0;
    else if (steering->turn_sign == 0 && fabs(error_rad) > SHARP_TURN_RAD)
        steering->turn_sign = choose_turn_sign(steering, error_rad);
    if (steering->turn_sign * error_rad >= 0)
        return heading_rad;
    return own_heading_rad + steering->turn_sign * PI / 2;
}
