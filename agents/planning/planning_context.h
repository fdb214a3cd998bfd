// The inputs of a behaviour's route planner, and checks of route settings.
#pragma once

#include "core/config/settings.h"
#include "core/geo/chart.h"
#include "proto/messages.h"

// A simulated vehicle's state on its itinerary.
typedef struct {
    double time_s, depth_m;
    vec_t position;
    size_t passed_mark_count; // Over all laps.
} route_sample_t;

// Samples at a fixed interval, which is the same for vehicles of one model.
typedef LIST_OF(route_sample_t) route_track_t;

// The first point at which a vehicle comes too close to a hazard.
typedef struct {
    const char *hazard; // Such as "an obstacle".
    route_sample_t sample;
    const char *follower_id; // If not NULL, `sample` is of this follower's station.
} route_violation_t;

struct planning_context;

// Simulates the vehicle at `seat` alone on `itinerary`, with drift-free navigation, and appends its
// samples to `track`, in `arena`, unless that is NULL. The hold after the last mark may be cut off
// at `end_s`. Returns false, and sets `violation`, if the vehicle comes too close to the chart.
// If `itinerary` is NULL, it simulates a formation's leader on the route in `planning->settings`,
// and checks its followers' stations too.
typedef bool route_simulator_t(const struct planning_context *planning, uint32_t seat,
                               const Shoal__Itinerary *itinerary, double end_s,
                               route_violation_t *violation, arena_t *arena, route_track_t *track);

// It holds only what the fleet would know before launch, which includes the forecast current.
typedef struct planning_context {
    arena_t *arena;
    const settings_scope_t *scope; // Receives errors.
    const void *settings, *vehicle_settings;
    const chart_t *chart;
    double flat_depth_m;      // Water depth, if the chart has no seabed.
    double max_current_mps;   // An upper bound on the forecast current.
    double collision_m;       // Vehicles that are closer than this collide.
    arena_t *temporary_arena; // Freed after the last vehicle is planned.
    route_track_t *tracks;    // Indexed by seat; a cache of the tracks of finished itineraries.
    route_simulator_t *simulate_route;
    const void *simulator_context;
    briefing_t *briefings; // Indexed by seat.
    uint32_t seat;         // The vehicle that is being planned.
    // The seats of its entry in `vehicles`: the first, and one past the last.
    uint32_t group_first_seat, group_end_seat;
} planning_context_t;

// Rejects the setting `speed_mps` if it exceeds the hull's top speed. An unset speed (NaN) passes.
bool itinerary_check_speed(const settings_scope_t *scope, const briefing_t *briefing,
                           const double *speed_mps);

// Rejects the setting `depth_m` if it is not above a flat seabed, or if the vehicle at `seat`
// cannot reach it. An unset depth (NaN) passes. A charted seabed is checked for each leg instead.
bool itinerary_check_depth(const planning_context_t *planning, uint32_t seat,
                           const double *depth_m);

// Returns whether the vehicle at `seat` stays clear of the chart on `itinerary`, turns and holds
// included; see route_simulator_t. A route that is far from every hazard is not simulated.
bool itinerary_is_clear(const planning_context_t *planning, uint32_t seat,
                        const Shoal__Itinerary *itinerary, double end_s,
                        route_violation_t *violation);

// Returns the part of an error message that describes `violation` by the vehicle at `seat`.
const char *itinerary_describe_violation(const planning_context_t *planning, uint32_t seat,
                                         const route_violation_t *violation);
