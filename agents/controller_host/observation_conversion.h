// Converts the behaviours' messages and estimates to the processed observation that a user
// controller receives.
#pragma once

#include "agents/controller_host/processed_observation.h"
#include "agents/formation/beacon.h"
#include "agents/guidance/guidance.h"

Shoal__Track *convert_motion_to_track(processed_observation_t *processed, double time_s,
                                      const motion_state_t *motion);

// Adds `datagram` to the inbox, with its sender's track if it is a beacon.
void convert_datagram(processed_observation_t *processed, const datagram_t *datagram,
                      const briefing_t *briefing, double now_s);

// Decodes each mission report in the inbox, and attaches its sender's track.
void convert_inbox_reports(processed_observation_t *processed, const mission_t *mission,
                           double now_s);

// Sets the observation's task from the current order, the target estimate and the vehicle's
// assigned bearing from the target.
void convert_task(processed_observation_t *processed, const task_order_t *task,
                  target_estimate_t target, double bearing_rad, double now_s);
