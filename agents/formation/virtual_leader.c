#include "agents/formation/virtual_leader.h"

#define SAMPLE_PERIOD_S 0.5
#define DISTANCE_EPSILON_M 1e-6

// Returns the offset from a follower on station to the virtual leader.
static vec_t get_nominal_offset(double mirror_sign) {
    return vec_scale(vec_from_heading(mirror_sign * VIRTUAL_LEADER_BEARING_RAD),
                     VIRTUAL_LEADER_RANGE_M);
}

virtual_leader_t virtual_leader_new(arena_t *arena, const Shoal__Convoy *convoy) {
    vec_t to_leader = vec_scale(vec_from_heading(radians(convoy->bearing_deg)), convoy->range_m);
    virtual_leader_t virtual_leader = {.mirror_sign = to_leader.east > DISTANCE_EPSILON_M ? -1 : 1};
    virtual_leader.offset = vec_sub(get_nominal_offset(virtual_leader.mirror_sign), to_leader);
    if (vec_length(virtual_leader.offset) < DISTANCE_EPSILON_M)
        virtual_leader.offset = (vec_t){0, 0};

    // The delay is the time to cover the distance astern at 1 m/s. At any other speed, an
    // along-track shift in virtual_leader_update makes up the difference.
    virtual_leader.delay_s = max_double(-virtual_leader.offset.north, 0);
    virtual_leader.capacity = (size_t)(virtual_leader.delay_s / SAMPLE_PERIOD_S) + 2;
    virtual_leader.history = ARENA_NEW(arena, leader_sample_t, virtual_leader.capacity);
    return virtual_leader;
}

// Records `leader` in the history. Returns the leader's state `delay_s` ago, or the oldest sample
// if the history is shorter than that.
static leader_sample_t sample_delayed_leader(virtual_leader_t *virtual_leader, double now_s,
                                             const motion_state_t *leader, vec_t current) {
    const leader_sample_t *newest =
        &virtual_leader->history[(virtual_leader->sample_count + virtual_leader->capacity - 1) %
                                 virtual_leader->capacity];
    if (!virtual_leader->sample_count || now_s >= newest->time_s + SAMPLE_PERIOD_S - 1e-6) {
        virtual_leader->history[virtual_leader->sample_count % virtual_leader->capacity] =
            (leader_sample_t){now_s, *leader};
        virtual_leader->sample_count++;
    }
    double delayed_s = now_s - virtual_leader->delay_s;
    size_t index = virtual_leader->sample_count > virtual_leader->capacity
                       ? virtual_leader->sample_count - virtual_leader->capacity
                       : 0;
    while (index + 1 < virtual_leader->sample_count &&
           virtual_leader->history[(index + 1) % virtual_leader->capacity].time_s <= delayed_s)
        index++;
    leader_sample_t sample = virtual_leader->history[index % virtual_leader->capacity];
    motion_advance(&sample.motion, current, max_double(delayed_s - sample.time_s, 0));
    sample.time_s = max_double(sample.time_s, delayed_s);
    return sample;
}

void virtual_leader_update(virtual_leader_t *virtual_leader, double now_s,
                           const motion_state_t *leader, vec_t current) {
    vec_t offset = virtual_leader->offset;
    virtual_leader->motion = *leader;
    if (virtual_leader->delay_s > 0) {
        leader_sample_t sample = sample_delayed_leader(virtual_leader, now_s, leader, current);
        virtual_leader->motion = sample.motion;
        virtual_leader->motion.position =
            vec_add_scaled(sample.motion.position, current, now_s - sample.time_s);
        offset.north += (now_s - sample.time_s) * leader->speed_setpoint_mps;
    }
    if (offset.north != 0 || offset.east != 0)
        virtual_leader->motion.position =
            vec_add(virtual_leader->motion.position,
                    vec_rotate(offset, vec_from_heading(virtual_leader->motion.heading_rad)));
}

follower_errors_t virtual_leader_compute_errors(const virtual_leader_t *virtual_leader,
                                                const motion_state_t *own) {
    const motion_state_t *motion = &virtual_leader->motion;
    vec_t offset = vec_sub(motion->position, own->position);
    double mirror_sign = virtual_leader->mirror_sign,
           bearing_rad = mirror_sign * (vec_bearing(offset) - own->heading_rad);
    return (follower_errors_t){
        .range_error_m = vec_length(offset) - VIRTUAL_LEADER_RANGE_M,
        .bearing_error_rad = wrap_rad(bearing_rad - VIRTUAL_LEADER_BEARING_RAD),
        .heading_rad = mirror_sign * wrap_rad(motion->heading_rad - own->heading_rad),
        .course_rad = mirror_sign * wrap_rad(motion->course_rad - own->heading_rad),
        .speed_mps = motion->speed_mps,
        .speed_setpoint_mps = motion->speed_setpoint_mps,
        .rudder = mirror_sign * motion->rudder,
        .own_speed_mps = own->speed_mps,
        .own_rudder = mirror_sign * own->rudder};
}

vec_t virtual_leader_get_station(const virtual_leader_t *virtual_leader) {
    return vec_sub(virtual_leader->motion.position,
                   vec_rotate(get_nominal_offset(virtual_leader->mirror_sign),
                              vec_from_heading(virtual_leader->motion.heading_rad)));
}
