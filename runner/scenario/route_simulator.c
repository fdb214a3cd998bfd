#include "runner/scenario/route_simulator.h"

#include "agents/formation/virtual_leader.h"
#include "agents/guidance/route/route_follower.h"
#include "agents/planning/hull.h"
#include "core/rng.h"
#include "world/config.h"
#include "world/dynamics/dynamics_batch.h"

// The margins cover the effect of navigation noise. They grow from zero over MARGIN_RAMP_S, since
// the planner cannot move the launch.
#define MARGIN_SCALE 0.2 // a multiple of hull_get_manoeuvre_m()
#define MARGIN_NOISE_SD_COUNT 1.5
#define STATION_MARGIN_M 2.0 // in addition, for a follower's station-keeping error
#define DEPTH_MARGIN_M 0.2
#define MARGIN_RAMP_S 30.0

// Noise can change a discrete decision, such as whether a waypoint is missed. So a track that comes
// within NEAR_HAZARD_SCALE manoeuvres of a hazard is simulated again, with noisy positions.
#define NEAR_HAZARD_SCALE 3.0
#define MAX_NOISE_SCALE 0.1 // the largest standard deviation, in manoeuvres
enum { NOISY_TRIAL_COUNT = 4 };

#define CHECK_PERIOD_S 1.0
#define PREFERRED_STEP_S 0.1

// In a constant current a hold and a lap repeat, so only the first few are simulated.
#define STEADY_HOLD_SCALE 100.0 // the distance at cruise speed, as a multiple of the manoeuvre
enum { STEADY_LAP_COUNT = 4 };

// Limits the time to load a scenario with a very long duration. It exceeds several tidal cycles.
#define MAX_SIMULATED_S 500000.0

// A follower that is exactly on station.
typedef struct {
    const briefing_t *briefing;
    virtual_leader_t virtual_leader;
    vec_t position; // as of the last check; initially the launch position
} follower_station_t;

typedef struct {
    const planning_context_t *planning;
    const world_config_t *config;
    briefing_t briefing;
    agent_context_t agent;
    route_follower_t *follower; // NULL for a formation's leader, which runs `behaviour`
    const behaviour_t *behaviour;
    void *behaviour_state;
    LIST_OF(follower_station_t) stations;
    const follower_station_t *violating_station; // NULL unless a station is too close to a hazard
    world_state_t state;
    dynamics_batch_t *dynamics;
    body_t body;
    arena_t *track_arena;
    route_track_t *track; // may be NULL
    rng_t rng;
    double position_sd_m;
    bool is_near_hazard;    // at any time so far
    vec_t checked_position; // the end of the track that has been checked
} route_simulation_t;

static void init_leader(route_simulation_t *simulation, arena_t *arena) {
    const planning_context_t *planning = simulation->planning;
    uint32_t seat = simulation->briefing.seat;
    simulation->agent.settings = (void *)planning->settings;
    simulation->behaviour = behaviour_find(simulation->briefing.behaviour);
    simulation->behaviour_state = simulation->behaviour->create(&simulation->agent);
    for (size_t i = 0; i < simulation->briefing.n_ids; i++) {
        const briefing_t *briefing = &planning->briefings[i];
        if (i != seat && briefing->convoy && briefing->convoy->leader == seat)
            *LIST_PUSH(arena, simulation->stations) =
                (follower_station_t){briefing, virtual_leader_new(arena, briefing->convoy),
                                     navigation_to_pose(briefing->launch).position};
    }
}

static void init_simulation(route_simulation_t *simulation, arena_t *arena, uint32_t seat,
                            const Shoal__Itinerary *itinerary) {
    const world_config_t *config = simulation->config;
    vehicle_list_t vehicles = {.items = &config->vehicles.items[seat], .count = 1};
    size_t lane_count = 1;
    double max_step_s =
        dynamics_select_model(vehicles.items->group->model, &lane_count)->max_step_s;
    simulation->state =
        (world_state_t){.step_s = clamp(PREFERRED_STEP_S, config->step_s, max_step_s),
                        .bodies = &simulation->body,
                        .body_count = 1,
                        .vehicle_count = 1};
    simulation->dynamics = dynamics_new(arena, &vehicles, &config->ocean, &simulation->state);
    simulation->checked_position = simulation->body.position;
    simulation->briefing = simulation->planning->briefings[seat];
    simulation->briefing.itinerary = (Shoal__Itinerary *)itinerary;
    simulation->briefing.convoy = NULL;
    simulation->agent = (agent_context_t){
        .arena = arena, .briefing = &simulation->briefing, .builder = {.arena = arena}};
    if (itinerary)
        simulation->follower = route_follower_new(&simulation->agent);
    else
        init_leader(simulation, arena);
}

// Makes one decision from the simulated navigation. Returns false once the last mark is passed.
static bool run_follower(route_simulation_t *simulation) {
    const body_t *body = &simulation->body;
    navigation_t navigation = SHOAL__NAVIGATION__INIT;
    navigation.north_m = body->position.north;
    navigation.east_m = body->position.east;
    if (simulation->position_sd_m > 0) {
        vec_t error = vec_scale(rng_normal_pair(&simulation->rng), simulation->position_sd_m);
        navigation.north_m += error.north;
        navigation.east_m += error.east;
    }
    navigation.depth_m = body->depth_m;
    navigation.heading_deg = rad_to_compass_deg(body->heading_rad);
    navigation.speed_mps = body->speed_mps;
    observation_t observation = SHOAL__OBSERVATION__INIT;
    observation.tick = (uint64_t)simulation->state.tick;
    observation.time_s = simulation->state.time_s;
    observation.navigation = &navigation;

    agent_context_t *agent = &simulation->agent;
    agent->observation = &observation;
    command_begin(&agent->builder, simulation->briefing.seat, &observation);
    navigator_update(&agent->navigator, &observation);
    bool is_following;
    if (simulation->follower) {
        is_following = route_follower_decide(simulation->follower, agent);
    } else {
        simulation->behaviour->decide(simulation->behaviour_state, agent);
        is_following = agent->builder.command.milestone != MILESTONE(END);
    }
    agent->observation = NULL;
    dynamics_apply_command(simulation->dynamics, 0, &agent->builder.command, 0);
    return is_following;
}

static route_sample_t get_sample(const route_simulation_t *simulation) {
    route_sample_t sample = {.time_s = simulation->state.time_s,
                             .depth_m = simulation->body.depth_m,
                             .position = simulation->body.position};
    if (simulation->follower)
        sample.passed_mark_count = route_follower_get_passed_mark_count(simulation->follower);
    return sample;
}

static route_violation_t get_violation(const route_simulation_t *simulation, const char *hazard) {
    route_violation_t violation = {.hazard = hazard, .sample = get_sample(simulation)};
    const follower_station_t *station = simulation->violating_station;
    if (station) {
        violation.follower_id = station->briefing->ids[station->briefing->seat];
        violation.sample.position = station->position;
        violation.sample.depth_m = station->briefing->launch->depth_m;
    }
    return violation;
}

// Returns the hazard that is within `clearance` of the segment from `from` to `to`, or NULL.
static const char *find_segment_hazard(const planning_context_t *planning, clearance_t clearance,
                                       vec_t from, vec_t to) {
    const chart_t *chart = planning->chart;
    if (chart_intersects_obstacle(chart, from, to, clearance.horizontal_m))
        return "an obstacle";
    if (!seabed_is_segment_clear(&chart->seabed, from, to, clearance.depth_m,
                                 clearance.horizontal_m))
        return "land, shallows or uncharted water";
    if (!chart->seabed.depth_m && clearance.depth_m > planning->flat_depth_m)
        return "the seabed";
    return NULL;
}

// Moves each follower's station with the leader. Returns the hazard that one comes within
// `margin_m` of, or NULL.
static const char *update_stations(route_simulation_t *simulation, vec_t current, double margin_m) {
    const body_t *body = &simulation->body;
    motion_state_t leader = {.position = body->position,
                             .heading_rad = body->heading_rad,
                             .course_rad = body->heading_rad,
                             .speed_mps = body->speed_mps,
                             .speed_setpoint_mps = body->speed_mps};
    for (size_t i = 0; i < simulation->stations.count; i++) {
        follower_station_t *station = &simulation->stations.items[i];
        vec_t from = station->position;
        virtual_leader_update(&station->virtual_leader, simulation->state.time_s, &leader, current);
        station->position = virtual_leader_get_station(&station->virtual_leader);
        clearance_t clearance = {station->briefing->launch->depth_m, margin_m};
        const char *hazard =
            find_segment_hazard(simulation->planning, clearance, from, station->position);
        if (hazard) {
            simulation->violating_station = station;
            return hazard;
        }
    }
    return NULL;
}

// Checks the track since the last call, and updates the current. Returns the hazard that the
// vehicle is too close to, or NULL.
static const char *update_environment(route_simulation_t *simulation) {
    const chart_t *chart = simulation->planning->chart;
    const body_t *body = &simulation->body;
    const briefing_t *briefing = &simulation->briefing;
    double time_s = simulation->state.time_s, ramp = min_double(time_s / MARGIN_RAMP_S, 1);
    double manoeuvre_m = hull_get_manoeuvre_m(briefing->hull);
    double noise_m =
        min_double(MARGIN_NOISE_SD_COUNT * briefing->accuracy->position_sd_m, manoeuvre_m);
    double margin_m = ramp * (MARGIN_SCALE * manoeuvre_m + noise_m);
    double depth_m =
        body->depth_m + (hull_has_depth_control(briefing->hull) ? ramp * DEPTH_MARGIN_M : 0);
    if (simulation->track)
        *LIST_PUSH(simulation->track_arena, *simulation->track) = get_sample(simulation);
    vec_t from = simulation->checked_position;
    simulation->checked_position = body->position;
    clearance_t near_clearance = {body->depth_m, NEAR_HAZARD_SCALE * manoeuvre_m};
    simulation->is_near_hazard =
        simulation->is_near_hazard ||
        !chart_is_navigable(chart, near_clearance, body->position, body->position);
    const char *hazard = find_segment_hazard(simulation->planning, (clearance_t){depth_m, margin_m},
                                             from, body->position);
    if (hazard)
        return hazard;
    vec_t current =
        ocean_sample(&simulation->config->ocean, body->position, body->depth_m, time_s, false)
            .current;
    if (isnan(current.north))
        return "water without current data";
    dynamics_set_current(simulation->dynamics, 0, current);
    return update_stations(simulation, current, margin_m + ramp * STATION_MARGIN_M);
}

// Returns the first hazard on the route, or NULL if it is clear.
static const char *find_first_hazard(route_simulation_t *simulation, double hold_end_s) {
    world_state_t *state = &simulation->state;
    const Shoal__Hull *hull = simulation->briefing.hull;
    const Shoal__Itinerary *itinerary = simulation->briefing.itinerary;
    bool is_steady = !currents_are_variable(&simulation->config->ocean.current);
    double hold_s =
        STEADY_HOLD_SCALE * hull_get_manoeuvre_m(hull) / hull_get_cruise_speed_mps(hull);
    bool can_hold = simulation->planning->max_current_mps < hull_get_cruise_speed_mps(hull);
    if (!itinerary) {
        // A leader stops after its last waypoint, and then drifts with any current.
        can_hold = simulation->planning->max_current_mps == 0;
        hold_s = hold_end_s > 0 ? hold_s : 0;
    }
    double end_s = min_double(simulation->config->duration_s, MAX_SIMULATED_S), wake_s = 0;
    int64_t check_period_ticks = time_to_tick_ceil(CHECK_PERIOD_S, state->step_s);
    for (; state->time_s < end_s; state->time_s = (double)++state->tick * state->step_s) {
        const char *hazard =
            state->tick % check_period_ticks ? NULL : update_environment(simulation);
        if (hazard)
            return hazard;
        if (state->time_s >= wake_s - 1e-9) {
            bool is_repeating = !run_follower(simulation);
            if (is_repeating)
                end_s = min_double(end_s, max_double(hold_end_s, state->time_s + hold_s));
            is_repeating |=
                itinerary && route_follower_get_passed_mark_count(simulation->follower) >
                                 STEADY_LAP_COUNT * itinerary->n_marks;
            if (is_repeating && is_steady && can_hold)
                end_s = min_double(end_s, state->time_s + hold_s);
            wake_s = simulation->agent.builder.command.wake_s;
        }
        dynamics_step(simulation->dynamics, state);
    }
    state->time_s = end_s;
    simulation->track = NULL;
    return update_environment(simulation);
}

static bool run_trial(route_simulation_t *simulation, uint32_t seat,
                      const Shoal__Itinerary *itinerary, double end_s,
                      route_violation_t *violation) {
    arena_t *arena = arena_new();
    init_simulation(simulation, arena, seat, itinerary);
    const char *hazard = find_first_hazard(simulation, end_s);
    if (hazard)
        *violation = get_violation(simulation, hazard);
    arena_destroy(&arena);
    return !hazard;
}

bool route_simulator_run(const planning_context_t *planning, uint32_t seat,
                         const Shoal__Itinerary *itinerary, double end_s,
                         route_violation_t *violation, arena_t *track_arena, route_track_t *track) {
    route_simulation_t exact = {.planning = planning,
                                .config = planning->simulator_context,
                                .track_arena = track_arena,
                                .track = track};
    if (!run_trial(&exact, seat, itinerary, end_s, violation))
        return false;
    const briefing_t *briefing = &planning->briefings[seat];
    double position_sd_m = min_double(briefing->accuracy->position_sd_m,
                                      MAX_NOISE_SCALE * hull_get_manoeuvre_m(briefing->hull));
    if (!exact.is_near_hazard || position_sd_m == 0)
        return true;
    for (uint64_t trial = 0; trial < NOISY_TRIAL_COUNT; trial++) {
        route_simulation_t noisy = {.planning = planning,
                                    .config = exact.config,
                                    .rng = rng_create_stream(trial, "route simulation", ""),
                                    .position_sd_m = position_sd_m};
        if (!run_trial(&noisy, seat, itinerary, end_s, violation))
            return false;
    }
    return true;
}
