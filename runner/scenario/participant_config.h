// The participants' keys of a scenario: the behaviour and user controller of each vehicle group.
#pragma once

#include "agents/behaviour.h"
#include "world/config.h"

// The participant keys of one entry of `vehicles`.
typedef struct {
    int behaviour; // index into `behaviours`
    const char *plugin, *directory;
    string_list_t command, arguments;
    double policy_every_s;
    void *settings; // bound to the behaviour's `vehicle_keys`
    Shoal__Guest guest;
} behaviour_assignment_t;

// All the vehicles that run one behaviour.
typedef struct {
    void *settings; // bound to the behaviour's `keys`
    LIST_OF(uint32_t) addresses;
} team_t;

typedef struct participant_config {
    arena_t *arena;
    settings_scope_t *scope;
    world_config_t *world;
    mac_settings_t *mac;
    team_t *teams;                        // by behaviour
    behaviour_assignment_t **assignments; // by group
    briefing_t *briefings;                // by seat; set by briefing_builder_build_all
    string_list_t notices;                // of the values that were migrated on load
} participant_config_t;

extern const setting_t participant_config_keys[]; // within an entry of `vehicles`

// Binds the keys of medium access, of every behaviour and of each group of `world`. Returns NULL
// with an error in `scope` if a value is invalid.
participant_config_t *participant_config_bind(arena_t *arena, settings_scope_t *scope,
                                              world_config_t *world);

// Returns the assignment of the group that contains the vehicle at `address`.
const behaviour_assignment_t *
participant_config_get_assignment(const participant_config_t *participants, size_t address);

// Derives the seed of participant `id`. BLAKE2b is one-way, so a participant cannot recover the
// run's seed and compute the ground truth from it.
uint64_t participant_derive_seed(uint64_t seed, const char *id);
