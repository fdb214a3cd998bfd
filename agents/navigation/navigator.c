#include "agents/navigation/navigator.h"

// Over a longer interval between readings the vehicle may have turned, so dead reckoning cannot
// measure the current.
#define MAX_DEAD_RECKONING_S 10.0

void navigator_update(navigator_t *navigator, const observation_t *observation) {
    const navigation_t *reading = observation->navigation;
    navigator_t next = {.time_s = observation->time_s,
                        .pose = navigation_to_pose(reading),
                        .speed_mps = reading->speed_mps,
                        .depth_m = reading->depth_m,
                        .current = navigator->current};
    next.forward = vec_from_heading(next.pose.heading_rad);
    double elapsed_s = next.time_s - navigator->time_s;
    if (elapsed_s > 0 && elapsed_s <= MAX_DEAD_RECKONING_S) {
        vec_t velocity_sum =
            vec_add(navigator_get_ground_velocity(navigator), navigator_get_ground_velocity(&next));
        vec_t predicted_position =
            vec_add_scaled(navigator->pose.position, velocity_sum, elapsed_s / 2);
        next.current = vec_add_scaled(next.current, vec_sub(next.pose.position, predicted_position),
                                      1 / CURRENT_TIME_CONSTANT_S);
    }
    *navigator = next;
}

vec_t navigator_locate_contact(const navigator_t *navigator, const contact_t *contact) {
    return vec_add_scaled(
        navigator->pose.position,
        vec_from_heading(navigator->pose.heading_rad + radians(contact->bearing_deg)),
        contact->range_m);
}
