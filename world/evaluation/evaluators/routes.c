// Evaluates the finite routes against the vehicles' true tracks. Its goal is that each vehicle
// reaches all of its waypoints in order. It never ends a run.
#include "world/evaluation/evaluator.h"

// Terms of the default radius. A vehicle passes a waypoint inside its turning circle at a distance.
#define MANOEUVRE_FACTOR 2.0
#define MIN_MANOEUVRE_S 3.0
#define NAVIGATION_SD_FACTOR 3.0

// The least track length of a complete route, as a fraction of the length of its legs.
#define MIN_TRACK_FRACTION 0.5

// A wait may use a circle of this radius beyond the waypoint's radius, in manoeuvres.
#define HOLD_FACTOR 1.0
#define MAX_STOPPED_SPEED_FRACTION 0.1 // Of the top speed.

enum { ROUTE_COMPLETION, TIME_TO_ROUTE_END_S };

static const char *const metric_names[] = {
    [ROUTE_COMPLETION] = "route_completion",
    [TIME_TO_ROUTE_END_S] = "time_to_route_end_s",
    NULL,
};

typedef struct {
    struct waypoint_tolerance {
        double radius_m, depth_m;
    } goal;
} settings_t;

static const setting_t tolerance_keys[] = {
    KEY_DOUBLE(
        "waypoint_radius_m", struct waypoint_tolerance, radius_m, UNSET, 0.01, MAX_DISTANCE_M,
        "Horizontal distance within which a vehicle's true track must pass each waypoint. By "
        "default it is the route's pass_m, plus two turn radii, plus three standard "
        "deviations of the navigation's noise and of its drift with distance."),
    KEY_DOUBLE("waypoint_depth_error_m", struct waypoint_tolerance, depth_m, "5", 0.01, 12000,
               "Largest difference between a vehicle's true depth and that of a waypoint that it "
               "reaches."),
    {0}};

static const setting_t keys[] = {
    KEY_GROUP("goal", settings_t, goal, tolerance_keys, "Criteria for reaching a waypoint."), {0}};

// A vehicle's offset from its next waypoint.
typedef struct {
    double distance_m, depth_error_m;
} waypoint_error_t;

// A vehicle's stay at a waypoint that has a `wait_s`.
typedef struct {
    bool is_active;
    double start_s, start_distance_m, min_distance_m, max_speed_mps;
    double longest_s; // Over all stays at this waypoint.
} waypoint_wait_t;

typedef struct {
    const route_goal_t *route; // NULL if the vehicle has no finite route.
    const body_t *body;
    int64_t reached_count, total_count; // Waypoints, over all laps.
    int64_t next_check_tick;
    double manoeuvre_m, max_stopped_speed_mps;

    // The next waypoint, and the tolerance and errors that apply to it.
    vec_t position;
    double depth_m, radius_m, base_radius_m, leg_m, wait_s;
    waypoint_wait_t wait;
    waypoint_error_t closest_error;
    double previous_distance_m;

    double route_length_m, min_track_length_m; // Up to the next waypoint.
    double track_length_m;                     // Up to `checked_position`.
    vec_t checked_position;
    bool has_reported_milestone;
    double reported_end_s, lost_s, completed_s; // NaN until they happen.
} route_progress_t;

typedef struct {
    const evaluator_context_t *context;
    struct waypoint_tolerance tolerance;
    route_progress_t *vehicles;         // Indexed by address.
    LIST_OF(route_progress_t *) active; // Neither complete nor lost.
    size_t incomplete_count;
    size_t pending_count; // Active, and the vehicle has not reported the end of its route.
} routes_t;

static void select_next_waypoint(const routes_t *routes, route_progress_t *progress) {
    const route_goal_t *route = progress->route;
    const route_goal_waypoint_t *waypoint =
        &route->waypoints.items[(size_t)progress->reached_count % route->waypoints.count];
    vec_t position = vec_add(waypoint->position, route->offset);
    double leg_m = vec_distance(position, progress->position);
    progress->route_length_m += leg_m;
    progress->min_track_length_m += MIN_TRACK_FRACTION * max_double(leg_m - 2 * route->pass_m, 0);
    progress->position = position;
    progress->leg_m = leg_m;
    progress->wait_s = waypoint->wait_s;
    progress->wait = (waypoint_wait_t){0};
    if (!isnan(waypoint->depth_m))
        progress->depth_m = waypoint->depth_m;
    progress->radius_m = routes->tolerance.radius_m;
    settings_apply_default(&progress->radius_m,
                           progress->base_radius_m + NAVIGATION_SD_FACTOR *
                                                         route->accuracy->drift_sd_share *
                                                         progress->route_length_m);
    progress->closest_error = (waypoint_error_t){INFINITY, INFINITY};
    progress->previous_distance_m = INFINITY;
}

static void start_route(routes_t *routes, size_t address) {
    const evaluator_context_t *context = routes->context;
    const route_goal_t *route = &context->routes[address];
    const vehicle_config_t *vehicle = &context->vehicles->items[address];
    const Shoal__Hull *hull = &vehicle->group->hull;
    double manoeuvre_m = max_double(hull->turn_radius_m, MIN_MANOEUVRE_S * hull->max_speed_mps);
    route_progress_t *progress = &routes->vehicles[address];
    *progress = (route_progress_t){
        .route = route,
        .body = &context->state->bodies[address],
        .total_count = (int64_t)route->waypoints.count * route->lap_count,
        .manoeuvre_m = manoeuvre_m,
        .max_stopped_speed_mps = MAX_STOPPED_SPEED_FRACTION * hull->max_speed_mps,
        .position = vehicle->start_position,
        .depth_m = vehicle->group->start.depth_m,
        .base_radius_m = route->pass_m + MANOEUVRE_FACTOR * manoeuvre_m +
                         NAVIGATION_SD_FACTOR * route->accuracy->position_sd_m,
        .checked_position = vehicle->start_position,
        .reported_end_s = NAN,
        .lost_s = NAN,
        .completed_s = NAN};
    select_next_waypoint(routes, progress);
    *LIST_PUSH(context->arena, routes->active) = progress;
}

static void *create_routes(const evaluator_context_t *context, const void *settings) {
    if (!context->routes)
        return NULL;
    size_t vehicle_count = context->state->vehicle_count;
    routes_t *routes = ARENA_NEW(context->arena, routes_t, 1);
    *routes = (routes_t){.context = context,
                         .tolerance = ((const settings_t *)settings)->goal,
                         .vehicles = ARENA_NEW(context->arena, route_progress_t, vehicle_count)};
    for (size_t i = 0; i < vehicle_count; i++)
        if (context->routes[i].waypoints.count && context->routes[i].lap_count)
            start_route(routes, i);
    routes->incomplete_count = routes->pending_count = routes->active.count;
    return routes->active.count ? routes : NULL;
}

// Returns `error` as a multiple of the tolerance.
static double normalise_error(const routes_t *routes, const route_progress_t *progress,
                              waypoint_error_t error) {
    return max_double(error.distance_m / progress->radius_m,
                      error.depth_error_m / routes->tolerance.depth_m);
}

// Being within the tolerance of the last waypoint is not enough, since the vehicle may still be
// under way. A user's controller need not report milestones; its route ends at its closest
// approach.
static bool has_route_ended(const route_progress_t *progress, double distance_m) {
    if (progress->has_reported_milestone)
        return !isnan(progress->reported_end_s);
    return progress->track_length_m >= progress->min_track_length_m &&
           (distance_m <= progress->route->pass_m || distance_m >= progress->previous_distance_m);
}

// Returns the part of the waypoint's radius that allows for navigation errors.
static double get_navigation_allowance_m(const route_progress_t *progress) {
    return max_double(
        progress->radius_m - progress->route->pass_m - MANOEUVRE_FACTOR * progress->manoeuvre_m, 0);
}

// A short leg lies wholly within the radius, so the vehicle must also cover half of it. The
// allowance for navigation errors grows more slowly than the track, so a vehicle cannot earn it by
// moving in another direction.
static bool has_approached(const route_progress_t *progress, double distance_m) {
    double pass_m = progress->route->pass_m;
    return distance_m <=
           max_double(pass_m, (progress->leg_m + pass_m) / 2) +
               min_double(get_navigation_allowance_m(progress), progress->track_length_m / 2);
}

// Returns whether the vehicle, `distance_m` from its next waypoint, has stopped nearer to a later
// one of the lap.
static bool is_stopped_at_later_waypoint(const route_progress_t *progress, double distance_m,
                                         double speed_mps) {
    const route_goal_t *route = progress->route;
    if (speed_mps > progress->max_stopped_speed_mps ||
        distance_m <= route->pass_m + get_navigation_allowance_m(progress))
        return false;
    vec_t position = vec_sub(progress->body->position, route->offset);
    for (size_t i = (size_t)progress->reached_count % route->waypoints.count + 1;
         i < route->waypoints.count; i++)
        if (vec_distance(position, route->waypoints.items[i].position) < distance_m / 2)
            return true;
    return false;
}

// Returns whether the vehicle has stayed at its next waypoint for `wait_s`. The time that it needs
// to travel in and out does not count, except across one turning circle, which a hold may use.
static bool update_wait(const world_state_t *state, route_progress_t *progress, double distance_m,
                        bool has_arrived) {
    waypoint_wait_t *wait = &progress->wait;
    const body_t *body = progress->body;
    double speed_mps =
        state->tick ? vec_distance(body->position, body->previous_position) / state->step_s : 0;
    double hold_radius_m = max_double(progress->radius_m, progress->base_radius_m) +
                           HOLD_FACTOR * progress->manoeuvre_m;
    if (has_arrived && !wait->is_active)
        *wait = (waypoint_wait_t){.is_active = true,
                                  .start_s = state->time_s,
                                  .start_distance_m = distance_m,
                                  .min_distance_m = distance_m,
                                  .longest_s = wait->longest_s};
    if (distance_m > hold_radius_m || is_stopped_at_later_waypoint(progress, distance_m, speed_mps))
        wait->is_active = false;
    if (!wait->is_active)
        return false;
    wait->min_distance_m = min_double(wait->min_distance_m, distance_m);
    wait->max_speed_mps = max_double(wait->max_speed_mps, speed_mps);
    double transit_m = wait->start_distance_m + distance_m - 2 * wait->min_distance_m -
                       progress->route->pass_m - MANOEUVRE_FACTOR * progress->manoeuvre_m;
    double transit_s = transit_m > 0 ? transit_m / wait->max_speed_mps : 0;
    wait->longest_s = max_double(wait->longest_s, state->time_s - wait->start_s - transit_s);
    return wait->longest_s >= progress->wait_s;
}

// Tests this tick's motion against the next waypoint. If that is not reached, defers the next test
// to the first tick at which it could be.
static bool check_waypoint(const routes_t *routes, route_progress_t *progress) {
    const world_state_t *state = routes->context->state;
    const body_t *body = progress->body;
    vec_t from = state->tick ? body->previous_position : body->position;
    waypoint_error_t error = {segment_distance(from, body->position, progress->position),
                              fabs(body->depth_m - progress->depth_m)};
    double normalised_error = normalise_error(routes, progress, error);
    if (normalised_error < normalise_error(routes, progress, progress->closest_error))
        progress->closest_error = error;
    bool is_last = progress->reached_count + 1 == progress->total_count;
    if (is_last && !isnan(progress->reported_end_s) &&
        normalise_error(routes, progress, progress->closest_error) <= 1)
        return true;
    bool is_reached = normalised_error <= 1;
    if (!progress->has_reported_milestone) {
        is_reached = is_reached && has_approached(progress, error.distance_m);
        if (progress->wait_s > 0)
            is_reached = update_wait(state, progress, error.distance_m, is_reached);
    }
    if (is_reached && (!is_last || has_route_ended(progress, error.distance_m)))
        return true;
    progress->previous_distance_m = error.distance_m;
    double gap_m =
        progress->wait.is_active ? 0 : max_double(error.distance_m - progress->radius_m, 0);
    progress->next_check_tick =
        state->tick + (int64_t)(gap_m / (routes->context->max_speed_mps * state->step_s));
    return false;
}

// Advances by at most one lap, since every waypoint of a small loop may be within the tolerance.
static void advance_route(const routes_t *routes, route_progress_t *progress) {
    progress->track_length_m += vec_distance(progress->body->position, progress->checked_position);
    progress->checked_position = progress->body->position;
    for (size_t i = 0; i < progress->route->waypoints.count; i++) {
        if (!check_waypoint(routes, progress))
            return;
        progress->reached_count++;
        if (progress->reached_count == progress->total_count) {
            progress->completed_s = routes->context->state->time_s;
            return;
        }
        select_next_waypoint(routes, progress);
    }
}

// Returns false once the route is complete or its vehicle is lost.
static bool step_route(routes_t *routes, route_progress_t *progress) {
    const world_state_t *state = routes->context->state;
    bool has_reported_end = !isnan(progress->reported_end_s);
    bool is_lost = progress->body->is_lost;
    if (state->tick >= progress->next_check_tick && (!is_lost || has_reported_end))
        advance_route(routes, progress);
    bool is_complete = progress->reached_count == progress->total_count;
    if (!is_complete && !is_lost)
        return true;
    if (is_complete)
        routes->incomplete_count--;
    else
        progress->lost_s = state->time_s;
    if (!has_reported_end)
        routes->pending_count--;
    return false;
}

static void step_routes(void *instance) {
    routes_t *routes = instance;
    size_t active_count = 0;
    for (size_t i = 0; i < routes->active.count; i++)
        if (step_route(routes, routes->active.items[i]))
            routes->active.items[active_count++] = routes->active.items[i];
    routes->active.count = active_count;
}

static void record_milestone(void *instance, const world_event_t *event) {
    routes_t *routes = instance;
    route_progress_t *progress = &routes->vehicles[event->vehicle];
    if (!progress->route || !isnan(progress->completed_s) || !isnan(progress->lost_s) ||
        !isnan(progress->reported_end_s))
        return;
    progress->has_reported_milestone = true;
    if (event->milestone != MILESTONE(END))
        return;
    progress->reported_end_s = routes->context->state->time_s;
    progress->next_check_tick = 0;
    routes->pending_count--;
}

static goal_status_t get_goal_status(const void *instance) {
    const routes_t *routes = instance;
    if (routes->pending_count)
        return GOAL_STATUS_UNMET;
    return routes->incomplete_count ? GOAL_STATUS_MISSED : GOAL_STATUS_SATISFIED;
}

static reason_t describe_route(const routes_t *routes, const route_progress_t *progress) {
    arena_t *arena = routes->context->arena;
    const body_t *body = progress->body;
    long long waypoint_number = progress->reached_count + 1, total_count = progress->total_count;
    if (!isnan(progress->reported_end_s))
        return (reason_t){
            "missed_waypoint",
            arena_printf(arena,
                         "%s ended its route at %.10g s, but missed waypoint %lld of %lld by %.1f "
                         "m, and by %.1f m in depth (goal.waypoint_radius_m is %.1f, and "
                         "goal.waypoint_depth_error_m is %g)",
                         body->id, progress->reported_end_s, waypoint_number, total_count,
                         progress->closest_error.distance_m, progress->closest_error.depth_error_m,
                         progress->radius_m, routes->tolerance.depth_m)};
    if (!isnan(progress->lost_s))
        return (reason_t){
            "unfinished_route",
            arena_printf(arena, "%s was %s at %.10g s, before waypoint %lld of %lld of its route",
                         body->id, body->is_killed ? "killed" : "disabled", progress->lost_s,
                         waypoint_number, total_count)};
    if (!progress->has_reported_milestone && progress->wait.longest_s > 0)
        return (reason_t){
            "unfinished_route",
            arena_printf(
                arena, "%s had waited at most %.0f s at waypoint %lld of %lld, whose wait_s is %g",
                body->id, progress->wait.longest_s, waypoint_number, total_count,
                progress->wait_s)};
    return (reason_t){
        "unfinished_route",
        arena_printf(arena,
                     "%s had not finished its route at %.10g s: it was %.1f m from waypoint %lld "
                     "of %lld, and %.1f m from its depth",
                     body->id, routes->context->state->time_s,
                     vec_distance(body->position, progress->position), waypoint_number, total_count,
                     fabs(body->depth_m - progress->depth_m))};
}

static reason_t describe_unmet_goal(const void *instance) {
    const routes_t *routes = instance;
    const route_progress_t *progress = routes->vehicles;
    while (!progress->route || !isnan(progress->completed_s))
        progress++;
    reason_t reason = describe_route(routes, progress);
    if (routes->incomplete_count > 1)
        reason.text = arena_printf(routes->context->arena, "%s (%zu routes are incomplete)",
                                   reason.text, routes->incomplete_count);
    return reason;
}

static void write_metrics(const void *instance, double *values) {
    const routes_t *routes = instance;
    double reached_count = 0, total_count = 0, end_s = 0;
    for (size_t i = 0; i < routes->context->state->vehicle_count; i++) {
        const route_progress_t *progress = &routes->vehicles[i];
        reached_count += (double)progress->reached_count;
        total_count += (double)progress->total_count;
        end_s = fmax(end_s, progress->completed_s);
    }
    values[ROUTE_COMPLETION] = reached_count / total_count;
    if (!routes->incomplete_count)
        values[TIME_TO_ROUTE_END_S] = end_s;
}

static void write_vehicle_metrics(const void *instance, size_t vehicle, double *values) {
    const route_progress_t *progress = &((const routes_t *)instance)->vehicles[vehicle];
    if (!progress->route)
        return;
    values[ROUTE_COMPLETION] = (double)progress->reached_count / (double)progress->total_count;
    values[TIME_TO_ROUTE_END_S] = progress->completed_s;
}

const evaluator_t routes_evaluator = {
    .name = "routes",
    .metric_names = metric_names,
    .keys = keys,
    .settings_size = sizeof(settings_t),
    .create = create_routes,
    .on_event = {[WORLD_EVENT_MILESTONE] = record_milestone},
    .step = step_routes,
    .get_goal_status = get_goal_status,
    .describe_unmet_goal = describe_unmet_goal,
    .write_metrics = write_metrics,
    .write_vehicle_metrics = write_vehicle_metrics,
};
