// Disables the affected vehicles' modems. A packet whose transmission or reception overlaps the
// fault is lost.
#include "world/faults/fault.h"

const fault_kind_t dropout_fault = {.name = "dropout", .disables_modem = true};
