// One vehicle's track of the target. It fuses its own confirmed contacts and its teammates' into
// one fix per ping, in any order of arrival.
#pragma once

#include "agents/planning/mission/mission_codec.h"
#include "agents/tracking/lstm_predictor.h"

enum { TRACKER_HISTORY_PINGS = 128, TRACKER_MAX_CANDIDATES = 8, TRACKER_MAX_CONFIRM_FIXES = 6 };

// All the fixes of one ping, weighted by the inverse of their variance.
typedef struct {
    vec_t weighted_sum;
    double weight;
    uint64_t source_rank_mask; // One bit for each vehicle that contributed.
    kalman_t filter;           // The filter's state after this fix.
} fused_fix_t;

// A series of contacts that may be the target or false alarms.
typedef struct {
    kalman_t filter;
    target_fix_t fixes[TRACKER_MAX_CONFIRM_FIXES];
    int fix_count;
} candidate_track_t;

typedef struct {
    const mission_t *mission;
    uint32_t rank;
    fused_fix_t history[TRACKER_HISTORY_PINGS]; // A ring buffer indexed by ping.
    // Each slot's ping plus one. It is separate from `history`, so that scans are fast.
    int64_t slot_tags[TRACKER_HISTORY_PINGS];
    int64_t last_ping;     // The latest ping with a fix; -1 before the first.
    int64_t filtered_ping; // The filters in `history` are valid up to this ping.
    int64_t first_changed_ping;
    vec_t mean_velocity; // Averaged over the whole history.
    candidate_track_t candidates[TRACKER_MAX_CANDIDATES];

    // The latest fixes that the vehicle has not yet reported, oldest first.
    target_fix_t unreported_fixes[REPORT_MAX_FIXES];
    uint32_t unreported_count;
    bool unreported_are_confirmed;
} target_tracker_t;

void tracker_init(target_tracker_t *tracker, const mission_t *mission, uint32_t rank);

// Adds one of the vehicle's own contacts. It counts as the target only once it is confirmed.
void tracker_add_contact(target_tracker_t *tracker, target_fix_t fix);

// Adds a fix that vehicle `rank` has confirmed.
void tracker_add_fix(target_tracker_t *tracker, uint32_t rank, target_fix_t fix);

// Moves the unreported fixes into `report`.
void tracker_fill_report(target_tracker_t *tracker, vehicle_report_t *report);

// Returns the Kalman estimate at the last fix, or NULL before the first.
const kalman_t *tracker_get_filter(target_tracker_t *tracker);

static inline bool tracker_has_fix(const target_tracker_t *tracker, int64_t ping) {
    return ping >= 0 && tracker->slot_tags[ping % TRACKER_HISTORY_PINGS] == ping + 1;
}

// Sets `sighting` to the fused fix of `ping`. Returns false if that ping has no fix.
bool tracker_get_sighting(const target_tracker_t *tracker, int64_t ping, sighting_t *sighting);

// Returns the earliest ping that has gained a fix since the last call, or INT64_MAX if none has.
int64_t tracker_pop_changed_ping(target_tracker_t *tracker);
