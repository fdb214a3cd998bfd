// One leader's mission state machine. It runs a list of stages, and its only input is that leader's
// status reports.
#pragma once

#include "coordinator/stage.h"
#include "proto/command.h"
#include "proto/mission.pb-c.h"

typedef struct mission_state_machine mission_state_machine_t;

// `stages` is NULL-terminated, and includes `mission.first_stage` and every stage that an update
// can name. All arguments must outlive the result.
mission_state_machine_t *mission_state_machine_new(arena_t *arena, const mission_t *mission,
                                                   const initial_plan_t *initial_plan,
                                                   const mission_stage_t *const *stages,
                                                   uint32_t rank);

// Processes `status_report`, and adds to `builder` any change of stage and any orders that are new
// or due for retransmission.
void mission_state_machine_update(mission_state_machine_t *machine,
                                  const Shoal__StatusReport *status_report, double now_s,
                                  command_builder_t *builder);
