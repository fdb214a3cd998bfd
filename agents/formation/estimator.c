#include "agents/formation/estimator.h"

static motion_state_t get_launch_motion(const navigation_t *launch) {
    pose_t pose = navigation_to_pose(launch);
    return (motion_state_t){.position = pose.position,
                            .heading_rad = pose.heading_rad,
                            .speed_mps = launch->speed_mps,
                            .course_rad = pose.heading_rad,
                            .speed_setpoint_mps = launch->speed_mps};
}

formation_estimate_t formation_estimate_new(const formation_estimator_t *estimator,
                                            const briefing_t *briefing) {
    formation_estimate_t estimate = {.own = get_launch_motion(briefing->launch),
                                     .leader = get_launch_motion(briefing->convoy->leader_launch)};
    if (estimator->init)
        estimator->init(&estimate);
    return estimate;
}
