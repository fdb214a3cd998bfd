#include "agents/guidance/route/beacon_sender.h"

#define DRIFT_SD_MPS 0.3
#define DRIFT_PROCESS_NOISE 1e-6

beacon_sender_t beacon_sender_new(const briefing_t *briefing) {
    pose_t launch = navigation_to_pose(briefing->launch);
    return (beacon_sender_t){.beacon.motion.course_rad = launch.heading_rad,
                             .dead_reckoned_position = launch.position,
                             .drift_filter = kalman_init(0, (vec_t){0, 0}, 0, DRIFT_SD_MPS)};
}

void beacon_sender_update(beacon_sender_t *sender, const agent_context_t *agent) {
    const navigator_t *navigator = &agent->navigator;
    motion_state_t *motion = &sender->beacon.motion;
    double elapsed_s = navigator->time_s - sender->beacon.time_s;
    vec_t previous_velocity = motion_get_velocity(motion);
    motion_apply_reading(motion, elapsed_s, navigator->pose.heading_rad, navigator->speed_mps);
    motion->position = navigator->pose.position;

    vec_t velocity_sum =
        vec_add_scaled(previous_velocity, navigator->forward, navigator->speed_mps);
    sender->dead_reckoned_position =
        vec_add_scaled(sender->dead_reckoned_position, velocity_sum, elapsed_s / 2);
    sender->drift_filter =
        kalman_correct(kalman_predict(sender->drift_filter, navigator->time_s, DRIFT_PROCESS_NOISE),
                       vec_sub(motion->position, sender->dead_reckoned_position),
                       square(agent->briefing->accuracy->position_sd_m));
    sender->beacon.time_s = navigator->time_s;
    sender->beacon.current = sender->drift_filter.velocity;
}

void beacon_sender_broadcast(beacon_sender_t *sender, agent_context_t *agent, double heading_rad,
                             double speed_mps) {
    sender->beacon.motion.course_rad = heading_rad;
    sender->beacon.motion.speed_setpoint_mps = speed_mps;
    if (agent->briefing->convoy)
        beacon_broadcast_in_slot(&sender->beacon, agent->network, agent->briefing);
}
