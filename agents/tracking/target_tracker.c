#include "agents/tracking/target_tracker.h"

#include <string.h>

#define SPEED_SD_MPS 4.0    // For a target whose course is still unknown.
#define GATE_THRESHOLD 16.0 // Squared Mahalanobis distance.
#define GATE_MARGIN_M 10.0

enum {
    CANDIDATE_TIMEOUT_PINGS = 4, // A candidate is dropped after this many pings.
    TRACK_TIMEOUT_PINGS = 12,    // After this many, the gate is too wide to confirm a contact.
    MAX_REPORT_AGE_PINGS = 48,
};

void tracker_init(target_tracker_t *tracker, const mission_t *mission, uint32_t rank) {
    *tracker =
        (target_tracker_t){.mission = mission, .rank = rank, .last_ping = -1, .filtered_ping = -1};
}

static double get_ping_period_s(const target_tracker_t *tracker) {
    return tracker->mission->briefing->sonar->ping_s;
}

static const fused_fix_t *find_fix(const target_tracker_t *tracker, int64_t ping) {
    return tracker_has_fix(tracker, ping) ? &tracker->history[ping % TRACKER_HISTORY_PINGS] : NULL;
}

static vec_t get_fused_position(const fused_fix_t *fused) {
    return vec_scale(fused->weighted_sum, 1 / fused->weight);
}

void tracker_add_fix(target_tracker_t *tracker, uint32_t rank, target_fix_t fix) {
    if (fix.ping_index < 0 || fix.ping_index <= tracker->last_ping - TRACKER_HISTORY_PINGS)
        return;
    fused_fix_t *fused = &tracker->history[fix.ping_index % TRACKER_HISTORY_PINGS];
    if (!tracker_has_fix(tracker, fix.ping_index))
        *fused = (fused_fix_t){0};
    tracker->slot_tags[fix.ping_index % TRACKER_HISTORY_PINGS] = fix.ping_index + 1;
    if (fused->source_rank_mask >> rank & 1)
        return;
    double weight = 1 / square(fix.sd_m);
    fused->source_rank_mask |= UINT64_C(1) << rank;
    fused->weighted_sum = vec_add_scaled(fused->weighted_sum, fix.position, weight);
    fused->weight += weight;
    if (fix.ping_index > tracker->last_ping)
        tracker->last_ping = fix.ping_index;
    if (fix.ping_index < tracker->first_changed_ping)
        tracker->first_changed_ping = fix.ping_index;
    if (fix.ping_index <= tracker->filtered_ping)
        tracker->filtered_ping = fix.ping_index - 1;
}

const kalman_t *tracker_get_filter(target_tracker_t *tracker) {
    if (tracker->last_ping < 0)
        return NULL;
    const kalman_t *latest = &find_fix(tracker, tracker->last_ping)->filter;
    if (tracker->filtered_ping == tracker->last_ping)
        return latest;

    // A teammate's fix arrives late, so filtering resumes from the last fix before it.
    int64_t first_ping = tracker->last_ping - TRACKER_HISTORY_PINGS + 1,
            ping = tracker->filtered_ping;
    while (!find_fix(tracker, first_ping))
        first_ping++;
    while (ping >= first_ping && !find_fix(tracker, ping))
        ping--;
    const kalman_t *previous = ping >= first_ping ? &find_fix(tracker, ping)->filter : NULL;
    for (ping = previous ? ping + 1 : first_ping; ping <= tracker->last_ping; ping++) {
        if (!find_fix(tracker, ping))
            continue;
        fused_fix_t *fused = &tracker->history[ping % TRACKER_HISTORY_PINGS];
        double time_s = (double)ping * get_ping_period_s(tracker);
        fused->filter =
            previous ? kalman_correct(kalman_predict(*previous, time_s,
                                                     tracker->mission->settings->track.agility),
                                      get_fused_position(fused), 1 / fused->weight)
                     : kalman_init(time_s, get_fused_position(fused), 1 / sqrt(fused->weight),
                                   SPEED_SD_MPS);
        previous = &fused->filter;
    }
    tracker->filtered_ping = tracker->last_ping;

    // The mean of a short series is unreliable, so it is biased towards zero.
    double span_s = (double)(tracker->last_ping - first_ping + 4) * get_ping_period_s(tracker);
    tracker->mean_velocity = vec_scale(
        vec_sub(latest->position, get_fused_position(find_fix(tracker, first_ping))), 1 / span_s);
    return latest;
}

static void queue_unreported_fix(target_tracker_t *tracker, target_fix_t fix, bool is_confirmed) {
    if (tracker->unreported_count && tracker->unreported_are_confirmed && !is_confirmed)
        return;
    if (tracker->unreported_are_confirmed != is_confirmed)
        tracker->unreported_count = 0;
    if (tracker->unreported_count == REPORT_MAX_FIXES) {
        tracker->unreported_count--;
        memmove(tracker->unreported_fixes, tracker->unreported_fixes + 1,
                tracker->unreported_count * sizeof fix);
    }
    tracker->unreported_fixes[tracker->unreported_count++] = fix;
    tracker->unreported_are_confirmed = is_confirmed;
}

static void accept_fix(target_tracker_t *tracker, target_fix_t fix) {
    tracker_add_fix(tracker, tracker->rank, fix);
    queue_unreported_fix(tracker, fix, true);
}

// Advances `filter` to the time of `fix`, and returns whether `fix` is within the gate.
static bool predict_and_gate(const target_tracker_t *tracker, kalman_t *filter, target_fix_t fix) {
    *filter = kalman_predict(*filter, (double)fix.ping_index * get_ping_period_s(tracker),
                             tracker->mission->settings->track.agility);
    return kalman_get_mahalanobis_squared(
               filter, fix.position, square(fix.sd_m) + square(GATE_MARGIN_M)) < GATE_THRESHOLD;
}

// Returns the candidate that `fix` continues, or else a new one that replaces the least recently
// updated.
static candidate_track_t *associate_candidate(target_tracker_t *tracker, target_fix_t fix) {
    candidate_track_t *oldest = tracker->candidates;
    int64_t max_gap = -1;
    for (candidate_track_t *candidate = tracker->candidates;
         candidate < tracker->candidates + TRACKER_MAX_CANDIDATES; candidate++) {
        int64_t gap = candidate->fix_count
                          ? fix.ping_index - candidate->fixes[candidate->fix_count - 1].ping_index
                          : INT64_MAX;
        kalman_t filter = candidate->filter;
        if (gap > 0 && gap <= CANDIDATE_TIMEOUT_PINGS && predict_and_gate(tracker, &filter, fix)) {
            candidate->filter = kalman_correct(filter, fix.position, square(fix.sd_m));
            return candidate;
        }
        if (gap > max_gap) {
            max_gap = gap;
            oldest = candidate;
        }
    }
    *oldest = (candidate_track_t){
        .filter = kalman_init((double)fix.ping_index * get_ping_period_s(tracker), fix.position,
                              fix.sd_m, SPEED_SD_MPS)};
    return oldest;
}

void tracker_add_contact(target_tracker_t *tracker, target_fix_t fix) {
    if (tracker->last_ping >= 0 && fix.ping_index - tracker->last_ping <= TRACK_TIMEOUT_PINGS) {
        kalman_t filter = *tracker_get_filter(tracker);
        if (predict_and_gate(tracker, &filter, fix)) {
            accept_fix(tracker, fix);
            return;
        }
    }
    candidate_track_t *candidate = associate_candidate(tracker, fix);
    candidate->fixes[candidate->fix_count++] = fix;
    if (candidate->fix_count < tracker->mission->settings->track.confirm_fixes) {
        queue_unreported_fix(tracker, fix, false);
        return;
    }
    for (int i = 0; i < candidate->fix_count; i++)
        accept_fix(tracker, candidate->fixes[i]);
    candidate->fix_count = 0;
}

void tracker_fill_report(target_tracker_t *tracker, vehicle_report_t *report) {
    int64_t oldest_ping =
        time_to_tick_floor(report->time_s, get_ping_period_s(tracker)) - MAX_REPORT_AGE_PINGS;
    report->fix_count = 0;
    for (uint32_t i = 0; i < tracker->unreported_count; i++)
        if (tracker->unreported_fixes[i].ping_index >= oldest_ping)
            report->fixes[report->fix_count++] = tracker->unreported_fixes[i];
    report->is_confirmed = report->fix_count && tracker->unreported_are_confirmed;
    tracker->unreported_count = 0;
}

bool tracker_get_sighting(const target_tracker_t *tracker, int64_t ping, sighting_t *sighting) {
    const fused_fix_t *fused = find_fix(tracker, ping);
    if (fused)
        *sighting = (sighting_t){get_fused_position(fused), 1 / fused->weight};
    return fused;
}

int64_t tracker_pop_changed_ping(target_tracker_t *tracker) {
    int64_t changed_ping = tracker->first_changed_ping;
    tracker->first_changed_ping = INT64_MAX;
    return changed_ping;
}
