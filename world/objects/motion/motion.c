#include "world/objects/motion/motion.h"

#include <string.h>

#define MOTIONS(X) X(straight) X(zigzag) X(flee)

#define DECLARE(name) extern const motion_t name##_motion;
#define ENTRY(name) &name##_motion,

static const motion_t no_motion = {.name = "none"};

MOTIONS(DECLARE)
const motion_t *const motion_registry[] = {[MOTION_NONE] = &no_motion, MOTIONS(ENTRY) NULL};

int motion_find_index(const char *name) {
    for (int i = 0; motion_registry[i]; i++)
        if (strcmp(motion_registry[i]->name, name) == 0)
            return i;
    return -1;
}
