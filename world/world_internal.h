// The world's private state, shared by world.c, participants.c and interventions.c.
#pragma once

#include "world/dynamics/energy.h"
#include "world/environment/environment_update.h"
#include "world/sensors/sensor.h"
#include "world/world.h"

// A participant is woken once its inbox holds this many receptions or contacts, so none is lost.
enum { INBOX_WAKE_THRESHOLD = 256 };

typedef struct {
    inbox_t inbox;
    bool wake_on_packet, wake_on_contact, in_failsafe;
} participant_state_t;

struct world {
    arena_t *arena;
    const world_config_t *config;
    world_state_t state;
    world_observer_t observer;
    world_event_bus_t events;
    digest_t *digest;
    dynamics_batch_t *dynamics;
    scripted_objects_t *objects;
    fault_schedule_t faults;
    string_list_t failsafe_ids;
    channel_t *channel;
    environment_update_t *environment_update;
    energy_t *energy;
    int64_t next_energy_tick;
    evaluator_context_t evaluator_context;
    evaluation_t *evaluation;
    rewards_t *rewards; // NULL without a sample sink.

    // Both arrays are indexed by address * sensor_count + the index in sensor_registry.
    sensor_instance_t *sensor_instances;
    int64_t *sample_ticks;    // When each instance is next sampled.
    int64_t next_sample_tick; // The earliest of them.

    size_t participant_count;
    participant_state_t *participants;
    int64_t *wake_ticks;
    uint32_t *due_seats;
    size_t due_count;
    message_pool_t wires_to_coordinator, wires_to_vehicles; // Delivered in the next tick.
    observation_t observation;

    run_end_t ended_by;
    reason_t interruption; // Set for RUN_END_ERROR and RUN_END_ABORT.
    uint64_t decision_count;
};

// Returns whether the participant is in failsafe or its vehicle is lost.
static inline bool world_is_inactive(const world_t *world, size_t seat) {
    return world->participants[seat].in_failsafe ||
           (seat < world->state.vehicle_count && world->state.bodies[seat].is_lost);
}

static inline const char *world_get_participant_id(const world_t *world, size_t seat) {
    return seat < world->state.vehicle_count ? world->state.bodies[seat].id : "coordinator";
}

void world_create_participants(world_t *world);

// The channel's callback: copies `reception` to the inbox of `receiver`. `context` is the world.
void world_deliver_reception(void *context, size_t receiver, const reception_t *reception);

// Delivers the previous tick's coordinator messages, and lists the participants that are now due.
void world_wake_participants(world_t *world);
