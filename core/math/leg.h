// A path segment that a turn-limited vehicle can follow: an arc, then a straight line.
#pragma once

#include "core/math/geometry.h"

typedef struct {
    pose_t start;
    double radius_m;
    double turn_rad; // positive to starboard
    double straight_m;
} leg_t;

static inline double leg_get_arc_length_m(const leg_t *leg) {
    return fabs(leg->turn_rad) * leg->radius_m;
}
static inline double leg_get_length_m(const leg_t *leg) {
    return leg_get_arc_length_m(leg) + leg->straight_m;
}

// Returns the pose at `distance_m` along `leg`, extrapolated in a straight line beyond either end.
pose_t leg_get_pose(const leg_t *leg, double distance_m);

static inline pose_t leg_get_end_pose(const leg_t *leg) {
    return leg_get_pose(leg, leg_get_length_m(leg));
}

// Returns the leg from `start` to `goal`. It turns away first if `goal` is inside the turning
// circle.
leg_t leg_plan_to_goal(pose_t start, double radius_m, vec_t goal);
