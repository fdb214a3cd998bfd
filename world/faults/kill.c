// Removes the affected vehicles from the run: they lose modem and power, and no longer count for
// the goal or for collisions.
#include "world/faults/fault.h"

static void mark_lost(body_t *body) {
    body->is_killed = !body->is_immobilised;
    body->is_lost = true;
}

const fault_kind_t kill_fault = {
    .name = "kill", .is_permanent = true, .disables_modem = true, .on_start = mark_lost};
