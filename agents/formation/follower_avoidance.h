// Collision avoidance for a follower, against the leader and the followers whose beacons it
// receives.
#pragma once

#include "agents/formation/beacon.h"

enum { AVOIDANCE_STEP_COUNT = 12, AVOIDANCE_MAX_TRACKS = 16 };

typedef struct {
    double received_s; // -INFINITY if no beacon was received
    beacon_t beacon;   // extrapolated to `beacon.time_s`
} follower_neighbour_t;

typedef struct {
    follower_neighbour_t *neighbours; // indexed by address
    size_t address_count;
    size_t track_count;
    // The predicted tracks of nearby vehicles, relative to the water.
    vec_t tracks[AVOIDANCE_MAX_TRACKS][AVOIDANCE_STEP_COUNT];
} follower_avoidance_t;

follower_avoidance_t *follower_avoidance_new(arena_t *arena, size_t address_count);

// Makes the smallest change to the setpoints in `own` that keeps `clearance_m` from the other
// vehicles over the next few seconds. If none does, keeps as far from them as possible.
void follower_avoidance_steer(follower_avoidance_t *avoidance, double now_s, motion_state_t *own,
                              const motion_state_t *leader, double clearance_m,
                              double max_speed_mps);
