#include "agents/behaviours/mission/depth.h"

#include "proto/briefing.h"

enum { BISECTION_STEP_COUNT = 6 };

// The largest difference from the target's depth, as a fraction of the sonar's range. It leaves 98%
// of that range in the horizontal plane.
#define MAX_SONAR_RANGE_FRACTION 0.2

// A climb takes this many turn radii for the depth autopilot to settle, plus a distance for each
// metre of height. It leaves a fraction of that height as a residual error.
#define SETTLING_TURN_RADII 25
#define CLIMB_DISTANCE_PER_M 2
#define RESIDUAL_HEIGHT_FRACTION 0.1

// Returns whether a vehicle that is `height_m` below its launch depth can climb over every shallow
// around `position`, whichever way it turns.
static bool can_clear_shallows(const mission_t *mission, vec_t position, double height_m) {
    const briefing_t *briefing = mission->briefing;
    double required_depth_m = briefing->launch->depth_m + mission->chart.clearance_m +
                              (1 + RESIDUAL_HEIGHT_FRACTION) * height_m;
    double climb_distance_m =
        SETTLING_TURN_RADII * briefing->hull->turn_radius_m + CLIMB_DISTANCE_PER_M * height_m;
    vec_t nearest_shallow;
    return !seabed_find_nearest_shallow(&mission->chart.seabed, position, required_depth_m,
                                        climb_distance_m, &nearest_shallow);
}

// Routes are clear at the launch depth, so only a descent below it needs the chart.
static double limit_descent_m(const mission_t *mission, vec_t position, double height_m) {
    if (can_clear_shallows(mission, position, height_m))
        return height_m;
    double safe_m = 0, unsafe_m = height_m;
    for (int i = 0; i < BISECTION_STEP_COUNT; i++) {
        double middle_m = (safe_m + unsafe_m) / 2;
        if (can_clear_shallows(mission, position, middle_m))
            safe_m = middle_m;
        else
            unsafe_m = middle_m;
    }
    return safe_m;
}

double mission_select_depth_m(const mission_t *mission, vec_t position) {
    const briefing_t *briefing = mission->briefing;
    double launch_depth_m = briefing->launch->depth_m;
    double target_depth_m = mission->settings->search.target_depth_m;
    if (isnan(target_depth_m))
        return launch_depth_m;
    double tolerance_m = min_double(
        goal_compute_depth_tolerance_m(briefing->goal->radius_m, mission->settings->capture.ring_m),
        MAX_SONAR_RANGE_FRACTION * briefing->sonar->range_m);
    double depth_m =
        clamp(launch_depth_m, target_depth_m - tolerance_m, target_depth_m + tolerance_m);
    if (depth_m <= launch_depth_m)
        return depth_m;
    return launch_depth_m + limit_descent_m(mission, position, depth_m - launch_depth_m);
}
