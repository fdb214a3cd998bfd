// The object holds its course, and turns only to avoid a hazard.
#include "world/objects/motion/steering.h"

const motion_t straight_motion = {.name = "straight", .step = steering_step};
