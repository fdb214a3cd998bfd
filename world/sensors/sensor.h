// The sensor interface. A sensor is one file in sensors/ and one entry in sensor.c.
#pragma once

#include "core/config/settings.h"
#include "core/rng.h"
#include "world/events.h"
#include "world/state.h"

enum { MAX_READING_VALUES = 64 };

// The data that accumulates for one participant between two of its observations.
typedef struct {
    arena_t *arena;
    navigation_t navigation;
    message_pool_t receptions, contacts, wires, readings;
    uint32_t ping_count;
    double compass_error_rad; // The compass bias, which also affects the autopilot.
} inbox_t;

// One sensor on one vehicle.
typedef struct {
    const void *settings;
    void *state; // `state_size` bytes, initially zero.
    size_t vehicle;
    bool has_failed; // A fault has disabled it, so it is neither sampled nor observed.
    rng_t rng;       // Fork it by tick, so that a draw does not depend on when the vehicle wakes.
    inbox_t *inbox;
    const world_state_t *world_state;
    const body_t *leader; // Of the leader-follower formation; NULL if there is none.
    const world_event_bus_t *events;
} sensor_instance_t;

// A type of sensor. Any function may be NULL.
typedef struct {
    const char *name; // Also labels the sensor's random stream, so renaming it changes digests.
    const setting_t *keys; // Bound within each entry of `vehicles`.
    size_t settings_size, state_size;
    // Validates `settings` and fills in their derived values.
    bool (*check)(const settings_scope_t *scope, void *settings, double step_s);
    // Adds the sensor's specification to a vehicle's briefing.
    void (*write_config)(void *settings, briefing_t *briefing);
    // Called for each command of the vehicle.
    void (*apply_command)(const sensor_instance_t *instance, const command_t *command);
    // Takes a measurement and returns the next tick at which to be called. First called at tick 0.
    int64_t (*sample)(const sensor_instance_t *instance);
    // Writes to the inbox just before the vehicle's observation is built.
    void (*write_observation)(const sensor_instance_t *instance);
} sensor_t;

// Adds a Reading of `count` values, at most MAX_READING_VALUES, to the next observation. It serves
// the `write_observation` of a sensor that has no message type of its own.
void sensor_add_reading(const sensor_instance_t *instance, const char *name, const double *values,
                        size_t count);

extern const sensor_t *const sensor_registry[]; // Ends with NULL.
extern const size_t sensor_count;
