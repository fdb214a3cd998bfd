// Integrates each vehicle's energy consumption, and disables a vehicle whose battery is empty.
#pragma once

#include "world/comms/channel.h"
#include "world/dynamics/dynamics_batch.h"
#include "world/events.h"

typedef struct energy energy_t;

energy_t *energy_new(arena_t *arena, const vehicle_list_t *vehicles,
                     const channel_settings_t *modem, world_state_t *state,
                     dynamics_batch_t *dynamics, const channel_t *channel,
                     const world_observer_t *observer, const world_event_bus_t *events);

void energy_set_sonar_on(energy_t *energy, size_t vehicle, bool is_on);

// Integrates the consumption up to the current tick. Returns the tick of the next update.
int64_t energy_step(energy_t *energy);

// Returns the fraction of the battery's capacity that was consumed as of the last update.
double energy_get_used_fraction(const energy_t *energy, size_t vehicle);

// Integrates the consumption up to the current tick, and publishes each vehicle's totals. Call it
// once.
void energy_finish(energy_t *energy);
