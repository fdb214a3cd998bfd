#include "coordinator/planning/formation_objective.h"

#include <string.h>

enum { VEHICLE_COUNT = 4, RANGE_BIN_COUNT = 24, BEARING_BIN_COUNT = 24 };

// Equation 13.
#define ERROR_RATE 0.8
#define AREA_WEIGHT (-1e-6)
#define SPREAD_WEIGHT 1e-3

static const int ring_order[VEHICLE_COUNT] = {0, 1, 3, 2};

// Returns how far `angle_rad` lies outside the limits, with a tolerance for the rounding of the
// paper's table.
static double compute_angle_violation_rad(double angle_rad, double low_deg, double high_deg) {
    return max_double(
        max_double(radians(low_deg) - angle_rad, angle_rad - radians(high_deg)) - 1e-9, 0);
}

static double compute_angle_between(vec_t a, vec_t b) {
    return fabs(maths_atan2(vec_cross(a, b), vec_dot(a, b)));
}

static void accumulate_link_violations(const formation_problem_t *problem, const vec_t *positions,
                                       formation_score_t *score) {
    for (int i = 0; i < VEHICLE_COUNT; i++) {
        vec_t to_next =
            vec_sub(positions[ring_order[(i + 1) % VEHICLE_COUNT]], positions[ring_order[i]]);
        vec_t to_previous = vec_sub(positions[ring_order[(i + VEHICLE_COUNT - 1) % VEHICLE_COUNT]],
                                    positions[ring_order[i]]);
        double link_m = vec_length(to_next);
        score->links_m[i] = link_m;
        score->violation +=
            max_double(
                max_double(FORMATION_MIN_LINK_M - link_m, link_m - problem->max_link_m) - 1e-6, 0) /
            problem->max_link_m;
        score->violation +=
            compute_angle_violation_rad(compute_angle_between(to_next, to_previous), 30, 150);
        score->violation +=
            compute_angle_violation_rad(compute_angle_between(to_next, (vec_t){1, 0}), 40, 140);
    }
}

// Each sonar sector is divided into cells of equal area. A cell that n sectors cover contributes
// (1 - mu^n) / n to each, so sectors that do not overlap are measured exactly.
static double compute_characteristic_area_m2(const formation_problem_t *problem,
                                             const vec_t *positions) {
    double cell_weights[VEHICLE_COUNT];
    double miss_probability = 1, sum = 0;
    double sector_rad = radians(problem->sonar_sector_deg);
    for (int overlap_count = 0; overlap_count < VEHICLE_COUNT; overlap_count++) {
        miss_probability *= ERROR_RATE;
        cell_weights[overlap_count] = (1 - miss_probability) / (overlap_count + 1);
    }
    double cos_half_angle = vec_from_heading(sector_rad / 2).north, ranges_m[RANGE_BIN_COUNT];
    for (int i = 0; i < RANGE_BIN_COUNT; i++)
        ranges_m[i] = problem->sonar_range_m * sqrt((i + 0.5) / RANGE_BIN_COUNT);
    for (int bearing_index = 0; bearing_index < BEARING_BIN_COUNT; bearing_index++) {
        vec_t direction =
            vec_from_heading(sector_rad * ((bearing_index + 0.5) / BEARING_BIN_COUNT - 0.5));
        for (int vehicle_index = 0; vehicle_index < VEHICLE_COUNT; vehicle_index++)
            for (int i = 0; i < RANGE_BIN_COUNT; i++) {
                vec_t cell = vec_add_scaled(positions[vehicle_index], direction, ranges_m[i]);
                int overlap_count = 0;
                for (int other_index = 0; other_index < VEHICLE_COUNT; other_index++)
                    overlap_count +=
                        other_index != vehicle_index &&
                        sector_contains(vec_sub(cell, positions[other_index]), (vec_t){1, 0},
                                        problem->sonar_range_m, cos_half_angle);
                sum += cell_weights[overlap_count];
            }
    }
    return sum * square(problem->sonar_range_m) * sector_rad / 2 /
           (RANGE_BIN_COUNT * BEARING_BIN_COUNT);
}

formation_score_t formation_evaluate(const formation_problem_t *problem,
                                     const double variables[FORMATION_VARIABLE_COUNT]) {
    formation_score_t score = {.objective = NAN};
    memcpy(score.variables, variables, sizeof score.variables);

    // The paper's y is ahead and its x to starboard; a formation that trails its leader is
    // mirrored.
    vec_t positions[VEHICLE_COUNT] = {{0, 0}};
    for (size_t i = 1; i < VEHICLE_COUNT; i++) {
        size_t parent_index = i == 3 ? 1 : 0;
        positions[i] =
            vec_add_scaled(positions[parent_index], vec_from_heading(PI / 2 - variables[2 * i - 2]),
                           variables[2 * i - 1]);
    }
    double forward_sign = positions[1].north + positions[2].north + positions[3].north < 0 ? -1 : 1;
    for (int i = 1; i < VEHICLE_COUNT; i++) {
        positions[i].north *= forward_sign;
        score.follower_offsets[i - 1] = positions[i];
    }
    accumulate_link_violations(problem, positions, &score);
    if (score.violation > 0)
        return score;

    double min_link_m = INFINITY, max_link_m = 0;
    for (int i = 0; i < VEHICLE_COUNT; i++) {
        min_link_m = min_double(min_link_m, score.links_m[i]);
        max_link_m = max_double(max_link_m, score.links_m[i]);
    }
    score.area_m2 = compute_characteristic_area_m2(problem, positions);
    score.objective = AREA_WEIGHT * score.area_m2 + SPREAD_WEIGHT * (max_link_m - min_link_m);
    return score;
}
