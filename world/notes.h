// Publishes participants' notes as events that cannot be mistaken for the world's own.
#pragma once

#include "world/state.h"

// Emits `note` for the participant `id`. A kind that the world uses gets the prefix `note:`.
void notes_emit_event(const world_observer_t *observer, const char *id, const Shoal__Note *note);
