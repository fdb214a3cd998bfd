// The ground-truth state of the world, which participants never see, and the observer of a run.
#pragma once

#include "proto/messages.h"

typedef struct {
    const char *id;
    uint64_t rng_key; // The hash of `id`, for forking random streams.
    body_kind_t kind;
    bool is_lost;                      // The body takes no further part in the run.
    bool is_immobilised;               // Lost by grounding or an empty battery, not by a fault.
    bool is_killed;                    // Lost by a `kill` fault.
    vec_t position, previous_position; // In this tick and in the previous one.
    double depth_m, heading_rad, speed_mps;
    double radius_m; // Nonzero only for a noise source, which also extends this far in depth.
    // At a vehicle's position; set only if the ocean has water properties.
    double sound_speed_mps, absorption_db_per_km;
} body_t;

// Returns the difference in depth between the nearest points of two bodies.
static inline double body_get_vertical_gap_m(const body_t *a, const body_t *b) {
    return max_double(fabs(a->depth_m - b->depth_m) - a->radius_m - b->radius_m, 0);
}

// Returns the square of the slant range between two bodies, in square metres.
static inline double body_get_slant_range_squared(const body_t *a, const body_t *b) {
    vec_t offset = vec_sub(a->position, b->position);
    return vec_dot(offset, offset) + square(body_get_vertical_gap_m(a, b));
}

typedef enum { OBJECT_TARGET, OBJECT_NOISE_SOURCE } object_class_t;

// A body that the world moves itself, as opposed to a vehicle.
typedef struct {
    object_class_t object_class;
    body_t *body;
    double noise_radius_m; // A noise source doubles the ambient noise at this distance.
} object_t;

typedef struct spatial_index spatial_index_t;

typedef struct {
    int64_t tick;
    double time_s, step_s;
    chart_t chart;
    body_t *bodies; // The vehicles by address, then the bodies of `objects` in order.
    size_t body_count, vehicle_count;
    LIST_OF(object_t) objects;
    bool is_search_area_open;       // Nothing on the chart blocks sound within the search area.
    spatial_index_t *spatial_index; // Finds the vehicles near a position.
} world_state_t;

// Returns the body of the first object of `object_class`, or NULL if there is none.
static inline const body_t *world_state_find_object(const world_state_t *state,
                                                    object_class_t object_class) {
    for (size_t i = 0; i < state->objects.count; i++)
        if (state->objects.items[i].object_class == object_class)
            return state->objects.items[i].body;
    return NULL;
}

// Callbacks that record a run and cannot change it. `on_event` receives each row of events.csv, and
// `on_passage` each row of packets.csv. Any member may be NULL.
typedef struct {
    void *context;
    void (*on_event)(void *context, const char *kind, const char *id, const char *detail);
    void (*on_passage)(void *context, const Shoal__Passage *passage);
} world_observer_t;

static inline void world_observer_emit_event(const world_observer_t *observer, const char *kind,
                                             const char *id, const char *detail) {
    if (observer->on_event)
        observer->on_event(observer->context, kind, id, detail);
}
