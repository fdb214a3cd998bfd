#include "agents/guidance/potential_field.h"

#include "agents/guidance/detour.h"

enum { ROLLOUT_STEPS = 14, VEHICLE_ROLLOUT_STEPS = 8, MAX_REPELLERS = 32 };

// The rollout of the path that results from a setpoint.
#define STEP_RADII 0.28         // A step is the time to travel this many turn radii at top speed.
#define TURN_RATE_FRACTION 0.75 // Of the maximum turn rate, which takes time to build up.
#define SPEED_RESPONSE_FRACTION 0.7 // The fraction of a speed change that one step completes.

// The potential along that path.
#define LINEAR_CORE_FRACTION 0.15 // Within this fraction of the safety distance, growth is linear.
#define OBSTACLE_WEIGHT 5.0       // A teammate also avoids, but an obstacle does not.
#define HEAD_ON_WEIGHT 10.0     // At top speed, for an oncoming vehicle: slowing gives more pings.
#define WRONG_SIDE_FRACTION 0.3 // Scales the separation of a pass on the side that was not agreed.
#define STARBOARD_BIAS_M 25.0   // A pass closer than this is made port to port.
#define MAX_MANOEUVRE_S 40.0

// The cost of the setpoint itself, in squared radians from the desired heading.
#define SETPOINT_CHANGE_WEIGHT 0.1
#define STOP_COST 10.0
// The cost of a stop doubles after this long, so that two vehicles cannot deadlock.
#define STOP_COST_DOUBLING_S 20.0

typedef struct {
    vec_t position, velocity;
    double radius_m, safety_m, weight;
    int step_count; // The number of rollout steps for which it is predicted.

    // These are set only for a teammate.
    double deviation_mps, age_s; // Speed of deviation from its track, and the track's age.
    double passing_side; // 1 to leave it to port, -1 to starboard, 0 if the range is not closing.
    bool is_head_on;
} repeller_t;

typedef struct {
    const mission_t *mission;
    const navigator_t *navigator;
    neighbour_model_t neighbour_model;
    double step_s;
    bool is_near_shallows; // Shallows are within the rollout's range.
    size_t repeller_count;
    repeller_t repellers[MAX_REPELLERS];
} potential_field_t;

static double get_repeller_distance_m(const potential_field_t *field, const repeller_t *repeller) {
    return vec_distance(repeller->position, field->navigator->pose.position) - repeller->radius_m;
}

// Adds `repeller` if the vehicle could come within its safety distance. If the list is full, the
// nearest are kept.
static void add_repeller_if_near(potential_field_t *field, repeller_t repeller) {
    double closing_mps =
        field->mission->max_speed_mps + vec_length(repeller.velocity) + repeller.deviation_mps;
    if (get_repeller_distance_m(field, &repeller) >
        repeller.safety_m + closing_mps * repeller.step_count * field->step_s)
        return;
    repeller_t *slot = &repeller;
    if (field->repeller_count < MAX_REPELLERS)
        slot = &field->repellers[field->repeller_count++];
    else
        for (size_t i = 0; i < MAX_REPELLERS; i++)
            if (get_repeller_distance_m(field, &field->repellers[i]) >
                get_repeller_distance_m(field, slot))
                slot = &field->repellers[i];
    *slot = repeller;
}

static repeller_t make_obstacle_repeller(const potential_field_t *field, vec_t position,
                                         vec_t velocity, double radius_m) {
    return (repeller_t){.position = position,
                        .velocity = velocity,
                        .radius_m = radius_m,
                        .safety_m = field->mission->settings->avoid.obstacle_m,
                        .weight = OBSTACLE_WEIGHT,
                        .step_count = ROLLOUT_STEPS};
}

// Both vehicles see the line of sight rotate in the same direction, so they agree on a passing side
// without communication.
static repeller_t make_teammate_repeller(const potential_field_t *field, const kalman_t *track) {
    const struct avoid_settings *avoid = &field->mission->settings->avoid;
    const navigator_t *navigator = field->navigator;
    repeller_t repeller = {.position = kalman_predict_position(track, navigator->time_s),
                           .velocity = track->velocity,
                           .safety_m = avoid->vehicle_m,
                           .weight = 1,
                           .step_count = VEHICLE_ROLLOUT_STEPS,
                           .deviation_mps = avoid->swerve * vec_length(track->velocity),
                           .age_s = navigator->time_s - track->time_s,
                           .is_head_on = vec_dot(track->velocity, navigator->forward) < 0};
    vec_t line_of_sight = vec_sub(repeller.position, navigator->pose.position);
    vec_t closing_velocity = vec_sub(navigator_get_ground_velocity(navigator), track->velocity);
    if (field->neighbour_model != NEIGHBOURS_INDEPENDENT)
        repeller.deviation_mps = min_double(
            repeller.deviation_mps,
            avoid->swerve *
                max_double(vec_length(closing_velocity) - field->mission->min_speed_mps / 2, 0));
    if (vec_dot(line_of_sight, closing_velocity) >
        field->mission->min_speed_mps * vec_length(line_of_sight)) {
        double miss_distance_m =
            vec_cross(line_of_sight, closing_velocity) / vec_length(closing_velocity);
        repeller.passing_side = miss_distance_m > -STARBOARD_BIAS_M ? 1 : -1;
    }
    return repeller;
}

// Returns the distance to the nearest shallows, or `radius_m` if there are none within it.
static double get_shallows_distance_m(const potential_field_t *field, vec_t position,
                                      double radius_m) {
    const chart_t *chart = &field->mission->chart;
    double depth_m = field->mission->briefing->launch->depth_m + chart->clearance_m;
    vec_t nearest_shallows;
    if (!seabed_find_nearest_shallow(&chart->seabed, position, depth_m, radius_m,
                                     &nearest_shallows))
        return radius_m;
    return vec_distance(position, nearest_shallows);
}

static void collect_repellers(potential_field_t *field, const obstacle_tracks_t *obstacles) {
    const chart_t *chart = &field->mission->chart;
    double now_s = field->navigator->time_s;
    double radius_m = field->mission->settings->avoid.obstacle_m +
                      field->mission->max_speed_mps * ROLLOUT_STEPS * field->step_s;
    field->is_near_shallows =
        get_shallows_distance_m(field, field->navigator->pose.position, radius_m) < radius_m;
    for (size_t i = 0; i < chart->obstacle_count; i++)
        add_repeller_if_near(field,
                             make_obstacle_repeller(field, chart->obstacles[i].position,
                                                    (vec_t){0, 0}, chart->obstacles[i].radius_m));
    for (const obstacle_track_t *obstacle = obstacles->items;
         obstacle < obstacles->items + obstacles->count; obstacle++) {
        const kalman_t *track = &obstacle->filter;
        if (obstacle->radius_m > 0)
            add_repeller_if_near(
                field, make_obstacle_repeller(
                           field, kalman_predict_position(track, now_s), track->velocity,
                           obstacle->radius_m +
                               min_double(obstacle_track_get_position_sd_m(obstacle, now_s),
                                          field->mission->settings->avoid.obstacle_m)));
        else if (field->neighbour_model != NEIGHBOURS_IN_LINE || obstacle->rank < 0)
            add_repeller_if_near(field, make_teammate_repeller(field, track));
    }
}

// Returns (D0/D - 1)^2 within the safety distance D0, continued along its tangent near D = 0 so
// that it stays finite.
static double compute_repulsion(double distance_m, double safety_m) {
    if (distance_m >= safety_m)
        return 0;
    double fraction = distance_m / safety_m,
           clamped_fraction = max_double(fraction, LINEAR_CORE_FRACTION),
           excess = 1 / clamped_fraction - 1;
    return square(excess) + 2 * excess / square(clamped_fraction) * (clamped_fraction - fraction);
}

// Returns the potential at the closest approach between `position` and `next_position`.
static double compute_step_potential(const potential_field_t *field, const repeller_t *repeller,
                                     int step, vec_t position, vec_t next_position) {
    vec_t line_of_sight = vec_sub(
        vec_add_scaled(repeller->position, repeller->velocity, step * field->step_s), position);
    vec_t relative_displacement =
        vec_add_scaled(vec_sub(next_position, position), repeller->velocity, -field->step_s);
    double separation_m = segment_distance((vec_t){0, 0}, relative_displacement, line_of_sight);
    if (step > 1 && repeller->passing_side * vec_cross(line_of_sight, relative_displacement) < 0)
        separation_m *= WRONG_SIDE_FRACTION;
    double deviation_m = repeller->deviation_mps *
                         min_double(repeller->age_s + (step + 1) * field->step_s, MAX_MANOEUVRE_S);
    return repeller->weight *
           compute_repulsion(separation_m - repeller->radius_m, repeller->safety_m + deviation_m);
}

// Sums the potential along the rollout of `setpoint`, and stops early once the sum reaches `limit`.
static double compute_path_potential(const potential_field_t *field, field_setpoint_t setpoint,
                                     double limit) {
    const mission_t *mission = field->mission;
    const navigator_t *navigator = field->navigator;
    double heading_rad = navigator->pose.heading_rad,
           remaining_turn_rad = wrap_rad(setpoint.heading_rad - heading_rad);
    double speed_mps = navigator->speed_mps, potential = 0;
    double head_on_weight = 1 + HEAD_ON_WEIGHT * setpoint.speed_mps / mission->max_speed_mps;
    vec_t position = navigator->pose.position, forward = navigator->forward;
    for (int step = 0; step < ROLLOUT_STEPS && potential < limit; step++) {
        speed_mps += SPEED_RESPONSE_FRACTION * (setpoint.speed_mps - speed_mps);
        double max_turn_rad =
            TURN_RATE_FRACTION * speed_mps * field->step_s / mission->briefing->hull->turn_radius_m;
        double turn_rad = clamp(remaining_turn_rad, -max_turn_rad, max_turn_rad),
               weight = mission->settings->avoid.repulsion / (1 + 0.25 * step);
        vec_t next_forward = turn_rad == 0 ? forward : vec_from_heading(heading_rad + turn_rad);
        vec_t next_position = vec_add_scaled(
            position,
            vec_add_scaled(navigator->current, vec_add(forward, next_forward), speed_mps / 2),
            field->step_s);
        for (const repeller_t *repeller = field->repellers;
             repeller < field->repellers + field->repeller_count; repeller++)
            if (step < repeller->step_count)
                potential += weight * (repeller->is_head_on ? head_on_weight : 1) *
                             compute_step_potential(field, repeller, step, position, next_position);
        if (field->is_near_shallows) {
            double safety_m = mission->settings->avoid.obstacle_m;
            potential += weight * OBSTACLE_WEIGHT *
                         compute_repulsion(get_shallows_distance_m(field, next_position, safety_m),
                                           safety_m);
        }
        heading_rad += turn_rad;
        remaining_turn_rad -= turn_rad;
        position = next_position;
        forward = next_forward;
    }
    return potential;
}

static double compute_setpoint_distance(const mission_t *mission, field_setpoint_t a,
                                        field_setpoint_t b) {
    return square(wrap_rad(a.heading_rad - b.heading_rad)) +
           square((a.speed_mps - b.speed_mps) / mission->max_speed_mps);
}

typedef struct {
    field_setpoint_t desired, previous, best;
    double best_cost;
} setpoint_search_t;

static void evaluate_setpoint(const potential_field_t *field, setpoint_search_t *search,
                              field_setpoint_t setpoint, double cost) {
    double potential = cost + compute_path_potential(field, setpoint, search->best_cost - cost);
    if (potential < search->best_cost) {
        search->best_cost = potential;
        search->best = setpoint;
    }
}

// Evaluates headings on both sides of `centre_rad`, starboard first, each at several speeds.
static void search_headings(const potential_field_t *field, setpoint_search_t *search,
                            double centre_rad, double max_offset_deg) {
    static const double offsets_deg[] = {0,  6,   -6, 14,  -14, 25,   -25, 40,   -40,
                                         60, -60, 85, -85, 115, -115, 150, -150, 180};
    const mission_t *mission = field->mission;
    const double speeds_mps[] = {search->desired.speed_mps, mission->max_speed_mps,
                                 (mission->max_speed_mps + mission->min_speed_mps) / 2,
                                 mission->min_speed_mps};
    for (size_t i = 0; i < COUNT_OF(offsets_deg) && fabs(offsets_deg[i]) <= max_offset_deg; i++)
        for (size_t j = 0; j < COUNT_OF(speeds_mps); j++) {
            field_setpoint_t setpoint = {.heading_rad = centre_rad + radians(offsets_deg[i]),
                                         .speed_mps = speeds_mps[j],
                                         .is_avoiding = true};
            evaluate_setpoint(
                field, search, setpoint,
                compute_setpoint_distance(mission, setpoint, search->desired) +
                    (search->previous.is_avoiding
                         ? SETPOINT_CHANGE_WEIGHT *
                               compute_setpoint_distance(mission, setpoint, search->previous)
                         : 0));
        }
}

field_setpoint_t potential_field_steer(const mission_t *mission, const navigator_t *navigator,
                                       const obstacle_tracks_t *obstacles, vec_t ground_velocity,
                                       neighbour_model_t neighbour_model,
                                       field_setpoint_t previous) {
    const double epsilon = 1e-3;
    ground_velocity = detour_adjust_velocity(mission, navigator->pose.position, ground_velocity);
    vec_t water_velocity = vec_sub(ground_velocity, navigator->current);
    field_setpoint_t desired = {.heading_rad = vec_bearing(water_velocity),
                                .speed_mps = clamp(vec_length(water_velocity),
                                                   mission->min_speed_mps, mission->max_speed_mps)};
    potential_field_t field; // Too large to zero at every decision.
    field.mission = mission;
    field.navigator = navigator;
    field.step_s = STEP_RADII * mission->briefing->hull->turn_radius_m / mission->max_speed_mps;
    field.neighbour_model = neighbour_model;
    field.repeller_count = 0;
    collect_repellers(&field, obstacles);
    if ((!field.repeller_count && !field.is_near_shallows) ||
        compute_path_potential(&field, desired, epsilon) < epsilon)
        return desired;

    setpoint_search_t search = {desired, previous, desired, INFINITY};
    search_headings(&field, &search, desired.heading_rad, 180);
    search_headings(&field, &search, navigator->pose.heading_rad, 40);
    field_setpoint_t stop = {search.best.heading_rad, 0, true,
                             previous.is_avoiding && previous.speed_mps == 0
                                 ? previous.stopped_since_s
                                 : navigator->time_s};
    evaluate_setpoint(&field, &search, stop,
                      STOP_COST * (1 + square((navigator->time_s - stop.stopped_since_s) /
                                              STOP_COST_DOUBLING_S)));
    return search.best;
}
