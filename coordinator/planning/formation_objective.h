// The objective and constraints of the first paper's formation problem (equations 9 to 13).
#pragma once

#include "core/math/geometry.h"

#define FORMATION_MIN_LINK_M 50.0

// Three pairs of an angle from +x in radians and a length in metres: P1 and P2 relative to the
// leader P0, and P3 relative to P1. The links form the ring 0-1-3-2, and the fleet travels along y.
enum { FORMATION_VARIABLE_COUNT = 6 };

typedef struct {
    double sonar_range_m, sonar_sector_deg, max_link_m;
} formation_problem_t;

typedef struct {
    double variables[FORMATION_VARIABLE_COUNT];
    double objective; // Equation 11; NaN if the formation is infeasible.
    double area_m2;   // The characteristic area of equation 10.
    double violation; // Sum of constraint violations; 0 if the formation is feasible.
    double links_m[4];
    vec_t follower_offsets[3]; // Ahead and to starboard of the leader, which is at the rear.
} formation_score_t;

formation_score_t formation_evaluate(const formation_problem_t *problem,
                                     const double variables[FORMATION_VARIABLE_COUNT]);
