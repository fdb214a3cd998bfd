// The registry of built-in behaviours, from which `vehicles.N.behaviour` selects.
#include "agents/behaviour.h"

#include <string.h>

#define BEHAVIOURS(X) X(script) X(patrol) X(mission) X(waypoints) X(follow) X(survey)

#define DECLARE_BEHAVIOUR(name) extern const behaviour_t name##_behaviour;
#define BEHAVIOUR_ENTRY(name) &name##_behaviour,

BEHAVIOURS(DECLARE_BEHAVIOUR)
const behaviour_t *const behaviours[] = {BEHAVIOURS(BEHAVIOUR_ENTRY) NULL};

const behaviour_t *behaviour_find(const char *name) {
    for (size_t i = 0; behaviours[i]; i++)
        if (strcmp(behaviours[i]->name, name) == 0)
            return behaviours[i];
    return NULL;
}
