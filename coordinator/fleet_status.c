#include "coordinator/fleet_status.h"

enum { MAX_REPORT_AGE_CYCLES = 3, PRESENCE_TIMEOUT_CYCLES = 15 };

#define MAX_EXTRAPOLATION_S 60.0

bool fleet_status_is_present(const fleet_status_t *fleet_status, uint32_t rank, double now_s) {
    double last_report_s =
        fleet_status->has_report[rank]
            ? max_double(fleet_status->reports[rank].time_s, fleet_status->start_s)
            : fleet_status->start_s;
    return now_s - last_report_s < PRESENCE_TIMEOUT_CYCLES * fleet_status->mission->mac_cycle_s;
}

uint32_t fleet_status_count_present(const fleet_status_t *fleet_status, double now_s) {
    uint32_t present_count = 0;
    for (uint32_t rank = 0; rank < fleet_status->mission->vehicle_count; rank++)
        present_count += fleet_status_is_present(fleet_status, rank, now_s);
    return present_count;
}

vec_t fleet_status_estimate_position(const fleet_status_t *fleet_status,
                                     const formation_plan_t *plan, uint32_t rank, double now_s) {
    const vehicle_report_t *report = &fleet_status->reports[rank];
    double age_s = now_s - report->time_s;
    formation_station_t station;
    if ((!fleet_status->has_report[rank] ||
         age_s > MAX_REPORT_AGE_CYCLES * fleet_status->mission->mac_cycle_s) &&
        formation_plan_get_station(plan, rank, now_s, &station))
        return station.position;
    if (!fleet_status->has_report[rank])
        return navigation_to_pose(fleet_status->mission->briefing->team_launch).position;
    return vec_add_scaled(report->pose.position, vec_from_heading(report->pose.heading_rad),
                          report->speed_mps * min_double(age_s, MAX_EXTRAPOLATION_S));
}

bool fleet_status_is_acknowledged(const fleet_status_t *fleet_status, bool is_route,
                                  uint32_t serial, double now_s) {
    for (uint32_t rank = 0; rank < fleet_status->mission->vehicle_count; rank++) {
        const vehicle_report_t *report = &fleet_status->reports[rank];
        if (fleet_status_is_present(fleet_status, rank, now_s) &&
            (is_route ? report->route_ack : report->task_ack) != (serial & ORDER_ACK_MASK))
            return false;
    }
    return true;
}
