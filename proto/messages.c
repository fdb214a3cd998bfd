#include "proto/messages.h"

const char *const body_kind_names[] = {"vehicle", "obstacle", "target", NULL};
const char *const fate_names[] = {"dropout",   "range", "blocked",   "half_duplex", "jammed",
                                  "collision", "noise", "delivered", NULL};
