// Maps any formation station onto the one that every policy keeps: 3 m from a virtual leader that
// lies 60 degrees to port. For that station the virtual leader is the leader itself. For any other
// it is the leader's earlier state, shifted sideways and mirrored as needed, so that one policy
// serves all stations and a column bends along the leader's track.
#pragma once

#include "agents/formation/motion_model.h"
#include "proto/messages.h"

#define VIRTUAL_LEADER_RANGE_M 3.0
#define VIRTUAL_LEADER_BEARING_RAD (-PI / 3)

// The input of a follower's policy. Angles are relative to the follower's bow, and multiplied by
// `mirror_sign`.
typedef struct {
    double range_error_m, bearing_error_rad;
    double heading_rad, course_rad, speed_mps, speed_setpoint_mps, rudder; // of the virtual leader
    double own_speed_mps, own_rudder;
} follower_errors_t;

// The output of a follower's policy: a heading change, and a speed through the water.
typedef struct {
    double turn_rad, speed_mps;
} follower_setpoint_t;

typedef struct {
    double time_s;
    motion_state_t motion;
} leader_sample_t;

typedef struct {
    double mirror_sign; // 1, or -1 if mirrored
    vec_t offset;       // from the leader, in its frame: ahead and to starboard
    double delay_s;
    leader_sample_t *history; // a ring buffer of the leader's past states
    size_t capacity, sample_count;
    motion_state_t motion;
} virtual_leader_t;

virtual_leader_t virtual_leader_new(arena_t *arena, const Shoal__Convoy *convoy);

// Recomputes `virtual_leader->motion` from the estimate of the leader at `now_s`.
void virtual_leader_update(virtual_leader_t *virtual_leader, double now_s,
                           const motion_state_t *leader, vec_t current);

follower_errors_t virtual_leader_compute_errors(const virtual_leader_t *virtual_leader,
                                                const motion_state_t *own);

// Returns the position of the follower's station.
vec_t virtual_leader_get_station(const virtual_leader_t *virtual_leader);
