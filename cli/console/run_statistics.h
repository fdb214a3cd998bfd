// The statistics that a run's report plots, accumulated in fixed memory from every recorded frame
// and packet reception.
#pragma once

#include "cli/report/binned_series.h"
#include "proto/storage/mcap.h"

typedef struct {
    const Shoal__Run *run;

    // The errors of the vehicles' estimates, against time.
    binned_series_t position_error_m, heading_error_deg, target_error_m;

    // The station-keeping errors of a leader-follower formation, against time.
    binned_series_t station_error_m, station_error_deg;

    // A sample is 1 for a delivered packet and 0 for a lost one.
    binned_series_t delivery_by_time, delivery_by_range;
    uint64_t outcome_counts[FATE_COUNT];
} run_statistics_t;

// Adds a `message` of /truth or /packets to the run_statistics_t at `context`. This is an observer
// for recording_index_t.
void run_statistics_add_message(void *context, topic_t topic, const void *message);
