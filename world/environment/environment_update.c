#include "world/environment/environment_update.h"

#include "world/comms/propagation/acoustics.h"

// The water changes slowly, and sampling it costs more than a step of the dynamics.
#define CURRENT_SAMPLE_PERIOD_S 1.0
enum { CURRENT_SAMPLES_PER_ACOUSTIC_SAMPLE = 5 };

struct environment_update {
    arena_t *arena;
    const ocean_t *ocean;
    double frequency_khz;
    world_state_t *state;
    dynamics_batch_t *dynamics;
    const world_observer_t *observer;
    const world_event_bus_t *events;
    bool is_uniform; // the seabed is flat, and the water is the same everywhere and at all times
    int64_t sample_period_ticks;
    double end_s;
    double *held_depths_m;   // indexed by vehicle; NaN until it has stopped permanently
    double *min_altitudes_m; // indexed by vehicle; the minimum over all ticks
};

environment_update_t *environment_update_new(arena_t *arena, const ocean_t *ocean,
                                             double frequency_khz, double duration_s,
                                             world_state_t *state, dynamics_batch_t *dynamics,
                                             const world_observer_t *observer,
                                             const world_event_bus_t *events) {
    environment_update_t *update = ARENA_NEW(arena, environment_update_t, 1);
    *update = (environment_update_t){
        .arena = arena,
        .ocean = ocean,
        .frequency_khz = frequency_khz,
        .state = state,
        .dynamics = dynamics,
        .observer = observer,
        .events = events,
        .is_uniform = !currents_are_variable(&ocean->current) && !ocean->seabed.depth_m &&
                      !ocean->has_water_properties,
        .sample_period_ticks = time_to_tick_ceil(CURRENT_SAMPLE_PERIOD_S, state->step_s),
        .end_s = duration_s,
        .held_depths_m = ARENA_NEW(arena, double, state->vehicle_count),
        .min_altitudes_m = ARENA_NEW(arena, double, state->vehicle_count)};
    for (size_t i = 0; i < state->vehicle_count; i++) {
        update->held_depths_m[i] = NAN;
        update->min_altitudes_m[i] = INFINITY;
    }
    return update;
}

static void hold_position(environment_update_t *update, size_t vehicle_index, double depth_m) {
    body_t *body = &update->state->bodies[vehicle_index];
    body->depth_m = update->held_depths_m[vehicle_index] = depth_m;
    dynamics_hold_position(update->dynamics, body, vehicle_index);
}

// A vehicle that a fault has removed from the run is not scored, wherever it drifts.
static bool is_scored(const body_t *body) {
    return !body->is_lost || body->is_immobilised;
}

static void record_altitude(environment_update_t *update, size_t vehicle_index, double altitude_m) {
    if (altitude_m >= update->min_altitudes_m[vehicle_index] ||
        !is_scored(&update->state->bodies[vehicle_index]))
        return;
    update->min_altitudes_m[vehicle_index] = altitude_m;
    WORLD_EVENT_PUBLISH(update->events, WORLD_EVENT_ALTITUDE_MINIMUM, .vehicle = vehicle_index,
                        .altitude_m = altitude_m);
}

// Stops the vehicle permanently at `depth_m`. `detail` is that of the `grounded` event.
static void ground_vehicle(environment_update_t *update, size_t vehicle_index, double depth_m,
                           const char *detail) {
    body_t *body = &update->state->bodies[vehicle_index];
    hold_position(update, vehicle_index, depth_m);
    if (!is_scored(body))
        return;
    dynamics_disable_vehicle(update->dynamics, body, vehicle_index);
    world_observer_emit_event(update->observer, "grounded", body->id, detail);
    WORLD_EVENT_PUBLISH(update->events, WORLD_EVENT_GROUNDING, .vehicle = vehicle_index);
}

// An altitude of exactly 0 is no grounding, so that a node can be moored on the seabed.
static void check_flat_seabed(environment_update_t *update, size_t vehicle_index) {
    double altitude_m = update->ocean->depth_m - update->state->bodies[vehicle_index].depth_m;
    if (altitude_m < 0)
        ground_vehicle(update, vehicle_index, update->ocean->depth_m, "");
    else
        record_altitude(update, vehicle_index, altitude_m);
}

// Grounds the vehicle if any part of this tick's motion touches the seabed, so that it cannot
// tunnel through a reef. Returns false if the chart has no depth at its position.
static bool check_charted_seabed(environment_update_t *update, size_t vehicle_index) {
    const seabed_t *seabed = &update->ocean->seabed;
    body_t *body = &update->state->bodies[vehicle_index];
    size_t cell_index, previous_cell_index = SIZE_MAX;
    if (!raster_find_cell(&seabed->raster, body->position, &cell_index) ||
        isnan(seabed->depth_m[cell_index]))
        return false;
    raster_find_cell(&seabed->raster, body->previous_position, &previous_cell_index);
    double altitude_m = seabed->depth_m[cell_index] - body->depth_m;
    if (altitude_m > 0 && (cell_index == previous_cell_index ||
                           seabed_is_segment_clear(seabed, body->previous_position, body->position,
                                                   body->depth_m, 0))) {
        record_altitude(update, vehicle_index, altitude_m);
        return true;
    }
    ground_vehicle(update, vehicle_index,
                   min_double(body->depth_m, seabed_get_depth_m(seabed, body->previous_position)),
                   "");
    return true;
}

static bool is_sample_complete(const water_sample_t *water, bool include_acoustics) {
    return !isnan(water->current.north) &&
           !(include_acoustics && isnan(water->temperature_c + water->salinity_psu));
}

// Updates the water at a vehicle. The current is held until the next sample, so it is sampled half
// a period ahead where possible. Returns false if the ocean's files have no data at the vehicle.
static bool sample_water(const environment_update_t *update, size_t vehicle_index,
                         bool include_acoustics) {
    const ocean_t *ocean = update->ocean;
    const world_state_t *state = update->state;
    body_t *body = &state->bodies[vehicle_index];
    double lookahead_ticks = (double)update->sample_period_ticks / 2;
    vec_t predicted_position = vec_add_scaled(
        body->position, vec_sub(body->position, body->previous_position), lookahead_ticks);
    double time_s = min_double(state->time_s + lookahead_ticks * state->step_s, update->end_s);
    water_sample_t water =
        ocean_sample(ocean, predicted_position, body->depth_m, time_s, include_acoustics);
    if (!is_sample_complete(&water, include_acoustics))
        water = ocean_sample(ocean, body->position, body->depth_m,
                             min_double(state->time_s, time_s), include_acoustics);
    if (!is_sample_complete(&water, include_acoustics))
        return false;
    dynamics_set_current(update->dynamics, vehicle_index, water.current);
    if (include_acoustics) {
        body->sound_speed_mps = acoustics_compute_sound_speed_mps(
            water.temperature_c, water.salinity_psu, body->depth_m);
        body->absorption_db_per_km = acoustics_compute_absorption_db_per_km(
            update->frequency_khz, water.temperature_c, water.salinity_psu, body->depth_m,
            ocean->water.ph);
    }
    return true;
}

// Handles a vehicle at which a file has no data. On the file's land it grounds. Any other gap ends
// the run, with the returned message, unless the vehicle is already lost.
static const char *handle_missing_data(environment_update_t *update, size_t vehicle_index) {
    const world_state_t *state = update->state;
    const body_t *body = &state->bodies[vehicle_index];
    double time_s = min_double(state->time_s, update->end_s);
    const char *cause = ocean_describe_missing_data(update->ocean, update->arena, body->position,
                                                    body->depth_m, time_s);
    assert(cause);
    if (ocean_is_masked(update->ocean, body->position, body->depth_m))
        ground_vehicle(update, vehicle_index, body->depth_m, cause);
    else if (body->is_lost)
        hold_position(update, vehicle_index, body->depth_m);
    else
        return arena_printf(update->arena, "%s left the known water at %.10g s: %s", body->id,
                            state->time_s, cause);
    return NULL;
}

const char *environment_update_step(environment_update_t *update) {
    const ocean_t *ocean = update->ocean;
    const world_state_t *state = update->state;
    bool is_sample_due = !update->is_uniform && state->tick % update->sample_period_ticks == 0;
    bool include_acoustics =
        is_sample_due && ocean->has_water_properties &&
        state->tick / update->sample_period_ticks % CURRENT_SAMPLES_PER_ACOUSTIC_SAMPLE == 0;
    for (size_t i = 0; i < state->vehicle_count; i++) {
        if (!isnan(update->held_depths_m[i])) {
            hold_position(update, i, update->held_depths_m[i]);
            continue;
        }
        bool has_data = true;
        if (ocean->seabed.depth_m)
            has_data = check_charted_seabed(update, i);
        else
            check_flat_seabed(update, i);
        if (has_data && is_sample_due && isnan(update->held_depths_m[i]))
            has_data = sample_water(update, i, include_acoustics);
        const char *reason = has_data ? NULL : handle_missing_data(update, i);
        if (reason)
            return reason;
    }
    return NULL;
}
