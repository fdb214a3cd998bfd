// The latest report that a leader has received from each vehicle.
#pragma once

#include "agents/planning/mission/formation_plan.h"

typedef struct {
    const mission_t *mission;
    vehicle_report_t reports[MISSION_MAX_VEHICLES]; // Indexed by rank.
    bool has_report[MISSION_MAX_VEHICLES];
    double start_s; // When the leader began to collect reports.
} fleet_status_t;

// Returns whether vehicle `rank` may still be with the fleet: its last report, or `start_s`, is
// within the presence timeout. In a large fleet, most vehicles are never received directly.
bool fleet_status_is_present(const fleet_status_t *fleet_status, uint32_t rank, double now_s);
uint32_t fleet_status_count_present(const fleet_status_t *fleet_status, double now_s);

// Extrapolates the vehicle's last report if that is recent, and otherwise uses its station in
// `plan`.
vec_t fleet_status_estimate_position(const fleet_status_t *fleet_status,
                                     const formation_plan_t *plan, uint32_t rank, double now_s);

// Returns whether every present vehicle has acknowledged the route order (if `is_route`) or task
// order with this `serial`.
bool fleet_status_is_acknowledged(const fleet_status_t *fleet_status, bool is_route,
                                  uint32_t serial, double now_s);
