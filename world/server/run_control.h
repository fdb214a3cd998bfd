// The operator's pause, step and speed settings, and the pacing that follows from them. The caller
// passes the wall time in.
#pragma once

#include "world/state.h"

typedef struct {
    double speed; // simulated seconds per wall second; 0 for no pacing
    bool is_paused, is_stopped;
    int64_t remaining_step_count; // ticks to run although paused
    bool has_anchor;
    double anchor_wall_s, anchor_sim_s; // the times that pacing is measured from
} run_control_t;

// Makes pacing restart at the next tick, so that the run does not hurry to make up for a pause.
void run_control_reset_pacing(run_control_t *run_control);

// Uses up one of the steps of a paused run. Returns false if none remains.
bool run_control_consume_step(run_control_t *run_control);

// Returns the wall time from `now_s` until the tick after `state` is due, which is negative if it
// is overdue. `speed` must be positive.
double run_control_compute_delay_s(run_control_t *run_control, const world_state_t *state,
                                   double now_s);
