#include "world/server/run_control.h"

void run_control_reset_pacing(run_control_t *run_control) {
    run_control->has_anchor = false;
}

bool run_control_consume_step(run_control_t *run_control) {
    if (!run_control->remaining_step_count)
        return false;
    run_control->remaining_step_count--;
    return true;
}

double run_control_compute_delay_s(run_control_t *run_control, const world_state_t *state,
                                   double now_s) {
    assert(run_control->speed > 0);
    if (!run_control->has_anchor) {
        run_control->has_anchor = true;
        run_control->anchor_wall_s = now_s;
        run_control->anchor_sim_s = state->time_s;
    }
    double sim_elapsed_s = state->time_s + state->step_s - run_control->anchor_sim_s;
    return run_control->anchor_wall_s + sim_elapsed_s / run_control->speed - now_s;
}
