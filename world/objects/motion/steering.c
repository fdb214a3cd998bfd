#include "world/objects/motion/steering.h"

#define AVOIDANCE_PERIOD_S 1.0

enum { CANDIDATE_TURN_COUNT = 24, LOOKAHEAD_LEVEL_COUNT = 3 };

void steering_init(motion_instance_t *instance, double step_s) {
    instance->steering =
        (steering_t){.forward = vec_from_heading(instance->body->heading_rad),
                     .turn_rate_rad_per_s = radians(instance->settings->turn_rate_dps),
                     .avoidance_period_ticks = time_to_tick_ceil(AVOIDANCE_PERIOD_S, step_s)};
}

double steering_compute_turn_clearance_m(const motion_instance_t *instance) {
    return 2 * instance->body->speed_mps *
           (1 / instance->steering.turn_rate_rad_per_s + AVOIDANCE_PERIOD_S);
}

// Reflects `course` if it leads into a boundary whose unit `normal` points to open water.
static vec_t reflect_course(vec_t course, vec_t normal) {
    return vec_add_scaled(course, normal, -2 * min_double(vec_dot(course, normal), 0));
}

// Near shallows, selects the smallest turn that leads into deep enough water. If no turn does, it
// retries with half the lookahead distance. A coastline is too irregular for reflection.
static void avoid_shallows(motion_instance_t *instance, const chart_t *chart) {
    steering_t *steering = &instance->steering;
    const body_t *body = instance->body;
    double turn_clearance_m = steering_compute_turn_clearance_m(instance),
           turn_sign = steering->remaining_turn_rad < 0 ? -1 : 1;
    double depth_m = body->depth_m + chart->clearance_m;
    vec_t nearest_shallow;
    if (!seabed_find_nearest_shallow(&chart->seabed, body->position, depth_m, 3 * turn_clearance_m,
                                     &nearest_shallow))
        return;
    double clearance_m =
        min_double(turn_clearance_m, 0.9 * vec_distance(nearest_shallow, body->position));
    for (int level = 0; level < LOOKAHEAD_LEVEL_COUNT; level++)
        for (int i = -1; i < CANDIDATE_TURN_COUNT; i++) {
            // Candidate -1 is the requested turn. The others alternate sides, with growing angles.
            int turn_steps = (i + 1) / 2 * (i % 2 ? 1 : -1);
            double turn_rad = i < 0 ? steering->remaining_turn_rad
                                    : turn_sign * turn_steps * 2 * PI / CANDIDATE_TURN_COUNT;
            vec_t lookahead_point =
                vec_add_scaled(body->position, vec_from_heading(body->heading_rad + turn_rad),
                               2 * turn_clearance_m / (1 << level));
            vec_t mid_turn_point =
                vec_add_scaled(body->position, vec_from_heading(body->heading_rad + turn_rad / 2),
                               turn_clearance_m * fabs(turn_rad) / PI);
            if (seabed_is_segment_clear(&chart->seabed, body->position, lookahead_point, depth_m,
                                        clearance_m / (1 << level)) &&
                seabed_is_segment_clear(&chart->seabed, body->position, mid_turn_point, depth_m,
                                        0)) {
                steering->remaining_turn_rad = turn_rad;
                return;
            }
        }
}

// Reflects the requested course in each border and obstacle that is within the turn clearance.
static void avoid_obstacles(motion_instance_t *instance, const chart_t *chart) {
    steering_t *steering = &instance->steering;
    vec_t position = instance->body->position, normals[3];
    double turn_clearance_m = steering_compute_turn_clearance_m(instance);
    box_t inner = box_expand(chart->search_area, -turn_clearance_m);
    size_t normal_count = 0;
    if (steering->is_confined &&
        (position.north < inner.min.north) != (position.north > inner.max.north))
        normals[normal_count++] = (vec_t){position.north < inner.min.north ? 1 : -1, 0};
    if (steering->is_confined &&
        (position.east < inner.min.east) != (position.east > inner.max.east))
        normals[normal_count++] = (vec_t){0, position.east < inner.min.east ? 1 : -1};
    for (size_t i = 0; i < chart->obstacle_count && normal_count < COUNT_OF(normals); i++) {
        vec_t offset = vec_sub(position, chart->obstacles[i].position);
        if (vec_dot(offset, offset) < square(chart->obstacles[i].radius_m + turn_clearance_m))
            normals[normal_count++] = vec_scale(offset, 1 / (vec_length(offset) + 1e-9));
    }
    if (!normal_count)
        return;
    vec_t intended = vec_from_heading(instance->body->heading_rad + steering->remaining_turn_rad),
          course = intended;
    for (size_t i = 0; i < normal_count; i++)
        course = reflect_course(course, normals[i]);
    if (vec_distance(course, intended) > 1e-9)
        steering->remaining_turn_rad = wrap_rad(vec_bearing(course) - instance->body->heading_rad);
}

static void integrate_motion(motion_instance_t *instance, double step_s) {
    steering_t *steering = &instance->steering;
    body_t *body = instance->body;
    vec_t previous_forward = steering->forward;
    if (steering->remaining_turn_rad != 0) {
        double turn_rad =
            clamp(steering->remaining_turn_rad, -steering->turn_rate_rad_per_s * step_s,
                  steering->turn_rate_rad_per_s * step_s);
        steering->remaining_turn_rad -= turn_rad;
        body->heading_rad = wrap_rad(body->heading_rad + turn_rad);
        steering->forward = vec_from_heading(body->heading_rad);
    }
    body->previous_position = body->position;
    body->position = vec_add_scaled(body->position, vec_add(previous_forward, steering->forward),
                                    body->speed_mps * step_s / 2);
}

void steering_avoid_hazards(motion_instance_t *instance, const chart_t *chart) {
    avoid_obstacles(instance, chart);
    if (chart->seabed.depth_m)
        avoid_shallows(instance, chart);
}

void steering_move_body(motion_instance_t *instance, const world_state_t *world_state) {
    const seabed_t *seabed = &world_state->chart.seabed;
    body_t *body = instance->body;
    integrate_motion(instance, world_state->step_s);
    if (!seabed->depth_m || seabed_get_depth_m(seabed, body->position) > body->depth_m)
        return;

    // A body that would ground stays in position, and turns until it faces open water.
    body->position = body->previous_position;
    if (instance->steering.remaining_turn_rad == 0)
        instance->steering.remaining_turn_rad = PI / 2;
}

void steering_step(motion_instance_t *instance, const world_state_t *world_state) {
    if (world_state->tick % instance->steering.avoidance_period_ticks == 0)
        steering_avoid_hazards(instance, &world_state->chart);
    steering_move_body(instance, world_state);
}
