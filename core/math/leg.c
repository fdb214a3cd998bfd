#include "core/math/leg.h"

static vec_t compute_turn_centre(pose_t pose, double signed_radius_m) {
    return vec_add(pose.position,
                   vec_rotate((vec_t){0, signed_radius_m}, vec_from_heading(pose.heading_rad)));
}

pose_t leg_get_pose(const leg_t *leg, double distance_m) {
    double turn_sign = leg->turn_rad < 0 ? -1 : 1,
           arc_m = clamp(distance_m, 0, leg_get_arc_length_m(leg));
    double heading_rad = leg->start.heading_rad + turn_sign * arc_m / leg->radius_m;
    vec_t from_centre = {distance_m - arc_m, -turn_sign * leg->radius_m};
    vec_t centre = compute_turn_centre(leg->start, turn_sign * leg->radius_m);
    return (pose_t){vec_add(centre, vec_rotate(from_centre, vec_from_heading(heading_rad))),
                    heading_rad};
}

leg_t leg_plan_to_goal(pose_t start, double radius_m, vec_t goal) {
    double turn_sign =
        vec_cross(vec_from_heading(start.heading_rad), vec_sub(goal, start.position)) < 0 ? -1 : 1;
    if (vec_distance(goal, compute_turn_centre(start, turn_sign * radius_m)) < radius_m)
        turn_sign = -turn_sign;
    vec_t from_centre = vec_sub(goal, compute_turn_centre(start, turn_sign * radius_m));
    double straight_m = sqrt(max_double(vec_dot(from_centre, from_centre) - square(radius_m), 0));
    double heading_rad = vec_bearing(from_centre) + turn_sign * maths_atan2(radius_m, straight_m);

    // Rounding must not turn a goal dead ahead into a full circle.
    double turn_rad = wrap_rad(turn_sign * (heading_rad - start.heading_rad));
    if (turn_rad < -1e-6)
        turn_rad += 2 * PI;
    return (leg_t){start, radius_m, turn_sign * max_double(turn_rad, 0), straight_m};
}
