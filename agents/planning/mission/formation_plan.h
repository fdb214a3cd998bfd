// The schedule that results from the route orders: each vehicle's station at any time.
//
// Every vehicle computes its own station from the plan and its clock, so the formation holds
// without any messages until the plan ends.
#pragma once

#include "agents/planning/mission/mission_codec.h"
#include "core/math/leg.h"

enum { FORMATION_PLAN_MAX_LEGS = 64 };

typedef struct {
    leg_t leg;
    double start_s, end_s, turn_mps, straight_mps;
    bool is_searching, is_forming;
} timed_leg_t;

typedef struct {
    vec_t offsets[MISSION_MAX_VEHICLES]; // By rank: ahead and to starboard of the centre.
    double half_width_m, half_length_m;
    // A formation rotates as a rigid body if that turn fits within the search area. Otherwise it
    // keeps `axis`, and the vehicles turn simultaneously.
    bool rotates_rigidly;
    vec_t axis;
    double turn_radius_m, turn_mps, cruise_mps;
} formation_t;

typedef struct {
    const mission_t *mission;
    formation_t formation;
    timed_leg_t legs[FORMATION_PLAN_MAX_LEGS]; // Sorted by time. The oldest is dropped when full.
    size_t leg_count;
} formation_plan_t;

typedef struct {
    vec_t position, velocity;
    bool is_in_line;
} formation_station_t;

void formation_plan_init(formation_plan_t *plan, const mission_t *mission);

// Replaces the diamond with an optimised formation.
void formation_plan_set_offsets(formation_plan_t *plan,
                                const vec_t follower_offsets[OPTIMISED_FORMATION_SIZE - 1]);

double formation_get_transit_speed_mps(const mission_t *mission);
double formation_get_transit_radius_m(const mission_t *mission);

// Returns `leg` with its turn radius, speeds, and start and end times.
timed_leg_t formation_plan_schedule_leg(const formation_plan_t *plan, leg_t leg, double start_s,
                                        bool is_searching, bool is_forming);

// Replaces the legs of `plan` from `route->start_s` on with those of `route`.
void formation_plan_apply_route(formation_plan_t *plan, const route_order_t *route);

// Returns the leg that is active at `time_s`, or else the next one. Returns NULL after the plan's
// end.
const timed_leg_t *formation_plan_find_leg(const formation_plan_t *plan, double time_s);

// Returns the pose of the line's first vehicle, or of the formation's centre.
pose_t timed_leg_get_pose(const timed_leg_t *leg, double time_s);

// Returns the position of vehicle `rank` in the search formation about `centre`.
vec_t formation_get_slot_position(const formation_t *formation, vec_t centre, vec_t forward,
                                  uint32_t rank);

// Sets `station` for vehicle `rank` at `time_s`. Returns false after the plan's end.
bool formation_plan_get_station(const formation_plan_t *plan, uint32_t rank, double time_s,
                                formation_station_t *station);

// While the line opens, a leader that moves to the rear follows the line's track at minimum speed.
// Sets `station` to its state during that time, and returns false at any other time.
bool formation_plan_predict_leader_to_rear(const formation_plan_t *plan, double time_s,
                                           formation_station_t *station);

// Returns where vehicle `rank` waits after the plan's end: its slot about the search area's centre.
vec_t formation_plan_get_rendezvous(const formation_plan_t *plan, uint32_t rank);
