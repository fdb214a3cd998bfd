// Validates --resume against the recording, and restores what a restarted world cannot learn from
// its participants.
#pragma once

#include "runner/run_options.h"

// Both members are NULL without --resume.
typedef struct {
    const char *final_outcome;  // NULL unless the run has finished already
    const bool *is_in_failsafe; // by seat; these seats need no participant
} resume_state_t;

// Loads the scenario as run_options_load_scenario does, and fills `state`. With --resume, rejects a
// corrupt recording, a changed controller, and a SCENARIO that differs from the recorded one.
const scenario_t *resume_load_scenario(arena_t *arena, run_options_t *options,
                                       resume_state_t *state, error_info_t *error);
