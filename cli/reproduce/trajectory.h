// Simulates one run in process, and records the ground-truth poses of its vehicles and target.
#pragma once

#include "cli/reproduce/experiment.h"

typedef struct {
    double time_s;
    pose_t *poses; // The vehicles' poses, then the target's.
} trajectory_sample_t;

typedef struct {
    chart_t chart;
    size_t vehicle_count;
    bool has_target, has_reached_stop_stage;
    LIST_OF(trajectory_sample_t) samples; // One for each command of vehicle 0, and one at the end.
} trajectory_t;

// Runs `seed` until the stage named `stop_stage_name` begins, or to the end if that is NULL. The
// trajectory is allocated in `arena`.
bool trajectory_record(arena_t *arena, const experiment_setup_t *setup, uint64_t seed,
                       const char *stop_stage_name, trajectory_t *trajectory, error_info_t *error);
