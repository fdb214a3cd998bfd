// Builds the processed observation (message `Aboard`) that a behaviour-level or policy-level user
// controller receives: navigation, contacts, messages and the behaviour's estimates.
#pragma once

#include "agents/navigation/navigator.h"
#include "agents/network/network.h"

typedef struct {
    arena_t *arena;
    Shoal__Aboard message;
    Shoal__Task task;
    message_pool_t tracks, contacts, inbox;
} processed_observation_t;

// Both return a track that is valid until the next processed_clear.
Shoal__Track *processed_add_track(processed_observation_t *processed, double time_s, pose_t pose,
                                  double speed_mps);
Shoal__Track *processed_add_velocity_track(processed_observation_t *processed, double time_s,
                                           vec_t position, vec_t velocity);

void processed_clear(processed_observation_t *processed);

// Adds the vehicle's own motion, and the observation's contacts.
void processed_add_navigation(processed_observation_t *processed, const navigator_t *navigator,
                              const observation_t *observation);

// Copies `datagram` to the inbox and returns the copy, or NULL if the inbox is full.
Shoal__Message *processed_add_message(processed_observation_t *processed,
                                      const datagram_t *datagram, const briefing_t *briefing);
