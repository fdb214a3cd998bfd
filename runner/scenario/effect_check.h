// Decides what happens to a key that can have no effect: it is rejected, or dropped with a notice.
#pragma once

#include "runner/scenario/effect_rules.h"

// Judges `dropped_keys` against `scenario`, which was assembled again without them. Returns false
// and sets `scenario->error` if one is rejected. Otherwise prints a notice for each that is not at
// its derived value.
bool effect_check_judge_keys(scenario_t *scenario, const scenario_source_t *source,
                             const ineffective_key_list_t *dropped_keys);

// Prints a notice for each value of `scenario` that was migrated on load.
void effect_check_print_migrations(const scenario_t *scenario, const scenario_source_t *source);

// A controller declares its level only when it starts. For each group whose `traffic` would not be
// sent if its controller is a whole agent, this adds the flow's location to the briefings, and the
// agent then rejects such a controller.
void effect_check_mark_traffic(const scenario_t *scenario, const scenario_source_t *source);
