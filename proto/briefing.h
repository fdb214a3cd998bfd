// Queries a briefing: the configuration that a participant receives before tick 0.
#pragma once

#include "core/config/settings.h"
#include "proto/messages.h"

// Parses `briefing->settings_yaml`, or returns NULL. The caller binds each key table and then
// closes the scope.
settings_scope_t *briefing_open_settings(arena_t *arena, const briefing_t *briefing,
                                         error_info_t *error);

// Returns the address of the vehicle named `id`, or -1 if there is none.
int64_t briefing_find_address(const briefing_t *briefing, const char *id);

// Returns the index of `address` in `briefing->team`, or -1 if it is not a member.
int briefing_find_rank(const briefing_t *briefing, uint32_t address);

// Returns the largest difference from the target's depth at which a pursuer is on station. It is
// half of the difference at which a pursuer on `ring_radius_m` leaves `goal_radius_m`.
static inline double goal_compute_depth_tolerance_m(double goal_radius_m, double ring_radius_m) {
    return sqrt(max_double(square(goal_radius_m) - square(ring_radius_m), 0)) / 2;
}

// Returns whether `guest`, which may be NULL, names a user's plugin or subprocess.
static inline bool guest_has_controller(const Shoal__Guest *guest) {
    return guest && (*guest->plugin || guest->n_command);
}
