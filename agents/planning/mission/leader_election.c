#include "agents/planning/mission/leader_election.h"

enum { LEADER_TIMEOUT_CYCLES = 8, RANK_BACKOFF_CYCLES = 3, CONNECTIVITY_TIMEOUT_CYCLES = 3 };

void election_init(leader_election_t *election, const mission_t *mission, uint32_t rank) {
    *election = (leader_election_t){
        .mission = mission, .rank = rank, .last_received_s = -INFINITY, .became_leader = rank == 0};
    formation_plan_init(&election->plan, mission);
}

static double get_leader_timeout_s(const mission_t *mission) {
    return max_double(mission->settings->mission.succession_s,
                      LEADER_TIMEOUT_CYCLES * mission->mac_cycle_s);
}

void election_update(leader_election_t *election, double now_s) {
    const mission_t *mission = election->mission;
    if (!election_is_leader(election) &&
        now_s - election->last_received_s < CONNECTIVITY_TIMEOUT_CYCLES * mission->mac_cycle_s)
        election->leader_silence_s += now_s - election->time_s;
    election->time_s = now_s;
    double backoff_s = election->rank * RANK_BACKOFF_CYCLES * mission->mac_cycle_s;
    if (election->leader_silence_s > get_leader_timeout_s(mission) + backoff_s) {
        election->leader_rank = election->rank;
        election->leader_silence_s = 0;
        election->became_leader = true;
    }
}

void election_record_reception(leader_election_t *election, uint32_t rank) {
    election->last_received_s = election->time_s;
    if (rank == election->leader_rank)
        election->leader_silence_s = 0;
}

// An order from a vehicle of lower priority than the leader is accepted only after half the leader
// timeout.
static bool accept_order(leader_election_t *election, order_header_t header,
                         order_header_t current_header, bool has_current_order) {
    if (header.issuer_rank > election->leader_rank &&
        election->leader_silence_s < get_leader_timeout_s(election->mission) / 2)
        return false;
    election->leader_rank = header.issuer_rank;
    election->leader_silence_s = 0;
    return !has_current_order || header.issuer_rank != current_header.issuer_rank ||
           !order_is_newer(current_header.serial, header.serial);
}

bool election_accept_route(leader_election_t *election, bytes_t bytes) {
    bitstream_t bits = bitstream_make_reader(bytes.data, bytes.len);
    route_order_t route = {0};
    if (!mission_code_route_order(&bits, election->mission, &route))
        return false;
    if (!accept_order(election, route.header, election->route.header, election->packed_route.size))
        return false;
    if (!encoded_message_store(&election->packed_route, bytes))
        return false;
    election->route = route;
    formation_plan_apply_route(&election->plan, &route);
    return true;
}

bool election_accept_task(leader_election_t *election, bytes_t bytes) {
    bitstream_t bits = bitstream_make_reader(bytes.data, bytes.len);
    task_order_t task = {0};
    if (!mission_code_task_order(&bits, election->mission, &task, election->time_s))
        return false;
    if (!accept_order(election, task.header, election->task.header, election->packed_task.size))
        return false;
    if (!encoded_message_store(&election->packed_task, bytes))
        return false;
    election->task = task;
    return true;
}
