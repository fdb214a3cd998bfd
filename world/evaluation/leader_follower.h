// The configuration of a leader-follower formation: its leader, and each follower's station.
#pragma once

#include "world/state.h"
#include "world/vehicle_config.h"

typedef struct {
    const char *leader;
    double settle_s, turn_s, max_error_m;

    // Derived by leader_follower_check.
    Shoal__Convoy leader_message; // The leader's part of the briefing.
    Shoal__Convoy **messages;     // Each vehicle's part, or NULL; indexed by address.
    LIST_OF(uint32_t) followers;  // Vehicle addresses; empty if there is no formation.
} leader_follower_settings_t;

extern const setting_t leader_follower_keys[];

// Selects the leader among `vehicles`, and computes the followers' stations. Rejects a station
// within `collision_m` of another or of the leader.
bool leader_follower_check(arena_t *arena, const settings_scope_t *scope,
                           leader_follower_settings_t *settings, const vehicle_list_t *vehicles,
                           double collision_m);

// Returns the formation's part of the briefing for `address`; NULL for a vehicle outside the
// formation.
Shoal__Convoy *leader_follower_get_message(const leader_follower_settings_t *settings,
                                           size_t address);

// Returns the leader's body, or NULL if no vehicle follows.
const body_t *leader_follower_get_leader(const leader_follower_settings_t *settings,
                                         const world_state_t *state);
