// The state of a vehicle's mission behaviour.
#pragma once

#include "agents/behaviour.h"
#include "agents/guidance/potential_field.h"
#include "agents/planning/mission/leader_election.h"
#include "agents/policies/capture_policy.h"
#include "agents/tracking/target_predictor.h"

enum { MAX_FORWARDED_REPORTS = 64 };

typedef struct {
    mission_t mission;
    leader_election_t election;
    target_tracker_t tracker;
    target_predictor_t predictor;
    capture_policy_t policy; // Set only if `has_learned_policy`.
    bool is_pursuing;        // At this decision. If set, `target` is valid.
    target_estimate_t target;
    obstacle_tracks_t obstacles;
    field_setpoint_t setpoint;
    neighbour_model_t neighbour_model;
    bool has_learned_policy, sonar_on, is_on_station, is_off_plan;
    uint32_t announced_leader;
    order_header_t published_route;
    message_buffer_t orders_buffer;
    encoded_message_t reports[MAX_FORWARDED_REPORTS]; // Queued for the coordinator.
    size_t report_count;
} mission_state_t;

// Returns the vehicle's approach bearing from the target. It must be on the pursuing team.
static inline double mission_get_assigned_bearing_rad(const mission_state_t *state) {
    const task_order_t *task = &state->election.task;
    return task->team[task_order_find_member(task, state->election.rank)].bearing_rad;
}
