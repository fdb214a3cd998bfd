// Leader election on one vehicle: the leader that it recognises, and the current orders.
//
// A vehicle becomes leader when it has received other vehicles, but not the leader, for the leader
// timeout. One that receives nothing is more likely to be isolated itself. A lower rank has higher
// priority: higher ranks wait longer, and a leader yields to an order from any lower rank.
#pragma once

#include "agents/planning/mission/formation_plan.h"

typedef struct {
    const mission_t *mission;
    uint32_t rank, leader_rank;
    double time_s, last_received_s; // Times of the last decision and the last reception.
    double leader_silence_s;        // Time spent receiving others but not the leader.
    bool became_leader;             // Set until the coordinator has been notified.

    formation_plan_t plan;
    route_order_t route;
    task_order_t task;
    encoded_message_t packed_route, packed_task; // Empty until the first order.
} leader_election_t;

void election_init(leader_election_t *election, const mission_t *mission, uint32_t rank);

static inline bool election_is_leader(const leader_election_t *election) {
    return election->leader_rank == election->rank;
}

// Advances the timeouts to `now_s`. Call this first at each decision.
void election_update(leader_election_t *election, double now_s);

// Records that a datagram from vehicle `rank` was received.
void election_record_reception(leader_election_t *election, uint32_t rank);

// Each decodes an order and returns whether it is now current: from the leader, and not older than
// the previous one.
bool election_accept_route(leader_election_t *election, bytes_t bytes);
bool election_accept_task(leader_election_t *election, bytes_t bytes);
