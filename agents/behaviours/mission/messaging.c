#include "agents/behaviours/mission/messaging.h"

#include "proto/briefing.h"
#include "proto/conversion/estimate.h"
#include "proto/mission.pb-c.h"

enum { REPORT_HOPS = 2 };

// On the leader, queues `report` for the next status report to the coordinator.
static void forward_report(mission_state_t *state, bytes_t report) {
    if (!election_is_leader(&state->election) || state->report_count == MAX_FORWARDED_REPORTS)
        return;
    if (encoded_message_store(&state->reports[state->report_count], report))
        state->report_count++;
}

static void handle_report(mission_state_t *state, const navigator_t *navigator, bytes_t bytes) {
    bitstream_t bits = bitstream_make_reader(bytes.data, bytes.len);
    vehicle_report_t report = {0};
    if (!mission_code_report(&bits, &state->mission, &report, navigator->time_s))
        return;
    obstacle_tracks_add_report(&state->obstacles, navigator, &report);
    for (uint32_t i = 0; report.is_confirmed && i < report.fix_count; i++)
        tracker_add_fix(&state->tracker, report.rank, report.fixes[i]);
    forward_report(state, bytes);
}

void mission_process_inbox(mission_state_t *state, agent_context_t *agent) {
    const datagram_t *inbox;
    size_t count = network_get_inbox(agent->network, &inbox);
    for (size_t i = 0; i < count; i++) {
        int rank = briefing_find_rank(agent->briefing, inbox[i].origin);
        bytes_t payload = {inbox[i].payload_size, (uint8_t *)inbox[i].payload};
        if (rank < 0)
            continue;
        election_record_reception(&state->election, (uint32_t)rank);
        if (inbox[i].kind == DATAGRAM_KIND_ROUTE)
            election_accept_route(&state->election, payload);
        else if (inbox[i].kind == DATAGRAM_KIND_TASK)
            election_accept_task(&state->election, payload);
        else if (inbox[i].kind == DATAGRAM_KIND_REPORT || inbox[i].kind == DATAGRAM_KIND_SIGHTING)
            handle_report(state, &agent->navigator, payload);
    }
}

void mission_process_orders(mission_state_t *state, agent_context_t *agent) {
    uint32_t broadcast_address = network_get_broadcast_address(agent->briefing);
    for (size_t i = 0; i < agent->observation->n_wires && election_is_leader(&state->election);
         i++) {
        const Shoal__Orders *orders =
            message_buffer_unpack(&state->orders_buffer, agent->arena, &shoal__orders__descriptor,
                                  agent->observation->wires[i]->payload);
        if (orders && election_accept_route(&state->election, orders->route))
            network_send(agent->network, MESSAGE_CLASS(ROUTE), broadcast_address, DATAGRAM_MAX_HOPS,
                         orders->route);
        if (orders && election_accept_task(&state->election, orders->task))
            network_send(agent->network, MESSAGE_CLASS(TASK), broadcast_address, DATAGRAM_MAX_HOPS,
                         orders->task);
    }
}

void mission_broadcast_report(mission_state_t *state, agent_context_t *agent) {
    const navigator_t *navigator = &agent->navigator;
    const leader_election_t *election = &state->election;
    vehicle_report_t report = {.rank = election->rank,
                               .time_s = navigator->time_s,
                               .pose = navigator->pose,
                               .speed_mps = navigator->speed_mps,
                               .sonar_on = state->sonar_on,
                               .route_ack = election->route.header.serial & ORDER_ACK_MASK,
                               .task_ack = election->task.header.serial & ORDER_ACK_MASK};
    tracker_fill_report(&state->tracker, &report);
    encoded_message_t packed;
    bitstream_t bits = bitstream_make_writer(packed.bytes, sizeof packed.bytes);
    mission_code_report(&bits, &state->mission, &report, navigator->time_s);
    packed.size = bitstream_get_byte_count(&bits);
    network_send(
        agent->network, report.is_confirmed ? MESSAGE_CLASS(SIGHTING) : MESSAGE_CLASS(REPORT),
        network_get_broadcast_address(agent->briefing),
        report.is_confirmed ? DATAGRAM_MAX_HOPS : REPORT_HOPS, encoded_message_get_bytes(&packed));
    forward_report(state, encoded_message_get_bytes(&packed));
}

void mission_send_status_report(mission_state_t *state, agent_context_t *agent) {
    leader_election_t *election = &state->election;
    bytes_t reports[MAX_FORWARDED_REPORTS];
    Shoal__StatusReport status = SHOAL__STATUS_REPORT__INIT;
    for (size_t i = 0; i < state->report_count; i++)
        reports[i] = encoded_message_get_bytes(&state->reports[i]);
    status.reports = reports;
    status.n_reports = state->report_count;
    const kalman_t *filter = tracker_get_filter(&state->tracker);
    Shoal__Estimate target;
    if (filter) {
        target = estimate_to_message(filter);
        status.target = &target;
    }
    if (election->became_leader) {
        status.took_lead = true;
        status.route = encoded_message_get_bytes(&election->packed_route);
        status.task = encoded_message_get_bytes(&election->packed_task);
    }
    command_add_wire(&agent->builder, agent->briefing->seat, &status);
    state->report_count = 0;
    election->became_leader = false;
}
