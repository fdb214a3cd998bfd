#include "agents/formation/follower_avoidance.h"

#define PREDICTION_STEP_S 0.4
#define BEACON_TIMEOUT_S 10.0 // older beacons are ignored
#define PROXIMITY_COST 200.0  // per step at zero distance; a change of 1 rad or 1 m/s costs 1

static const double course_changes_rad[] = {0, 0.5, -0.5, 1.4, -1.4};
static const double speed_changes_mps[] = {0, -0.4, 0.4, -1, 1, -INFINITY};

follower_avoidance_t *follower_avoidance_new(arena_t *arena, size_t address_count) {
    follower_avoidance_t *avoidance = ARENA_NEW(arena, follower_avoidance_t, 1);
    avoidance->neighbours = ARENA_NEW(arena, follower_neighbour_t, address_count);
    avoidance->address_count = address_count;
    for (size_t i = 0; i < address_count; i++)
        avoidance->neighbours[i].received_s = -INFINITY;
    return avoidance;
}

static void predict_track(motion_state_t motion, vec_t track[AVOIDANCE_STEP_COUNT]) {
    for (size_t i = 0; i < AVOIDANCE_STEP_COUNT; i++) {
        motion_step_autopilot(&motion, PREDICTION_STEP_S);
        motion_extrapolate(&motion, (vec_t){0, 0}, PREDICTION_STEP_S);
        track[i] = motion.position;
    }
}

static void add_track_if_near(follower_avoidance_t *avoidance, const motion_state_t *other,
                              const motion_state_t *own, double radius_m) {
    if (avoidance->track_count < AVOIDANCE_MAX_TRACKS &&
        vec_distance(other->position, own->position) < radius_m) {
        predict_track(*other, avoidance->tracks[avoidance->track_count]);
        avoidance->track_count++;
    }
}

static double compute_proximity_cost(const follower_avoidance_t *avoidance,
                                     const motion_state_t *own, double clearance_m) {
    vec_t track[AVOIDANCE_STEP_COUNT];
    predict_track(*own, track);
    double cost = 0;
    for (size_t i = 0; i < avoidance->track_count; i++)
        for (size_t j = 0; j < AVOIDANCE_STEP_COUNT; j++)
            cost += square(square(
                max_double(1 - vec_distance(track[j], avoidance->tracks[i][j]) / clearance_m, 0)));
    return PROXIMITY_COST * cost;
}

void follower_avoidance_steer(follower_avoidance_t *avoidance, double now_s, motion_state_t *own,
                              const motion_state_t *leader, double clearance_m,
                              double max_speed_mps) {
    double radius_m = clearance_m + max_speed_mps * PREDICTION_STEP_S * AVOIDANCE_STEP_COUNT;
    avoidance->track_count = 0;
    add_track_if_near(avoidance, leader, own, radius_m);
    for (follower_neighbour_t *neighbour = avoidance->neighbours;
         neighbour < avoidance->neighbours + avoidance->address_count; neighbour++) {
        beacon_t *beacon = &neighbour->beacon;
        if (now_s - neighbour->received_s > BEACON_TIMEOUT_S)
            continue;
        motion_advance(&beacon->motion, beacon->current, now_s - beacon->time_s);
        beacon->time_s = now_s;
        add_track_if_near(avoidance, &beacon->motion, own, radius_m);
    }

    motion_state_t desired = *own;
    double min_cost = INFINITY;
    for (size_t i = 0; i < COUNT_OF(course_changes_rad); i++)
        for (size_t j = 0; j < COUNT_OF(speed_changes_mps); j++) {
            motion_state_t candidate = desired;
            candidate.course_rad += course_changes_rad[i];
            candidate.speed_setpoint_mps =
                clamp(desired.speed_setpoint_mps + speed_changes_mps[j], 0, max_speed_mps);
            double cost = fabs(course_changes_rad[i]) +
                          fabs(candidate.speed_setpoint_mps - desired.speed_setpoint_mps);
            if (cost < min_cost)
                cost += compute_proximity_cost(avoidance, &candidate, clearance_m);
            if (cost < min_cost) {
                min_cost = cost;
                *own = candidate;
            }
        }
}
