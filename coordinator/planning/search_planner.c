#include "coordinator/planning/search_planner.h"

#include <string.h>

enum { DIRECTION_COUNT = 8, SAMPLED_VEHICLE_COUNT = 6 };

#define DISCOUNT_FACTOR 0.8 // Applied to a leg's gain once for each preceding leg.
// The fraction of a cell's odds that is subtracted per search-area width of distance from it.
#define ATTRACTION_WEIGHT 0.02

search_planner_t search_planner_new(arena_t *arena, const search_map_t *map,
                                    const formation_plan_t *plan, rng_t rng) {
    search_planner_t planner = {.map = map, .plan = plan, .rng = rng};
    for (size_t i = 0; i < COUNT_OF(planner.rollout_grids); i++)
        planner.rollout_grids[i] = ARENA_NEW(arena, double, raster_get_cell_count(&map->raster));
    return planner;
}

// Reduces `odds` wherever the sonars would cover `leg` from `from_s` on, and returns the odds
// covered. A large fleet is subsampled.
static double simulate_leg(const search_planner_t *planner, double *odds, const timed_leg_t *leg,
                           double from_s) {
    const mission_t *mission = planner->plan->mission;
    const formation_t *formation = &planner->plan->formation;
    double start_s = max_double(from_s, leg->start_s), gain = 0;
    double length_m = (leg->end_s - start_s) * leg->straight_mps;
    int sample_count =
        (int)clamp(ceil(length_m / (0.5 * mission->briefing->sonar->range_m)), 0, 64);
    uint32_t stride = mission->vehicle_count > 2 * SAMPLED_VEHICLE_COUNT
                          ? mission->vehicle_count / SAMPLED_VEHICLE_COUNT | 1
                          : 1;
    for (int sample_index = 1; sample_index <= sample_count; sample_index++) {
        pose_t pose =
            timed_leg_get_pose(leg, start_s + (leg->end_s - start_s) * sample_index / sample_count);
        vec_t forward = vec_from_heading(pose.heading_rad);
        for (uint32_t rank = 0; rank < mission->vehicle_count; rank += stride) {
            sector_t sector = search_map_get_sonar_sector(
                planner->map, formation_get_slot_position(formation, pose.position, forward, rank),
                forward);
            gain += raster_scale_sector(&planner->map->raster, odds, sector, 0.05);
        }
    }
    return gain;
}

// The paper's rule: choose one of eight directions at random, and on that ray the cell of highest
// entropy. The furthest cell wins a tie.
static leg_t plan_entropy_leg(search_planner_t *planner, pose_t from) {
    const raster_t *raster = &planner->map->raster;
    const mission_t *mission = planner->plan->mission;
    box_t area = mission->chart.search_area;
    vec_t origin = box_clamp_point(box_expand(area, -raster->cell_m / 2), from.position),
          goal = box_get_centre(area);
    double min_distance_m = mission->briefing->sonar->range_m, max_entropy = -1;
    for (int attempt = 0; attempt < 4 * DIRECTION_COUNT && max_entropy < 0; attempt++) {
        vec_t ray = vec_from_heading(floor(rng_uniform_range(&planner->rng, 0, DIRECTION_COUNT)) *
                                     2 * PI / DIRECTION_COUNT);
        size_t cell_index;
        for (int step = 0; raster_find_cell(
                 raster, vec_add_scaled(origin, ray, min_distance_m + step * raster->cell_m),
                 &cell_index);
             step++) {
            double entropy = odds_to_entropy(planner->rollout_grids[0][cell_index]);
            if (entropy >= max_entropy - 1e-3) {
                max_entropy = max_double(max_entropy, entropy);
                goal = raster_get_cell_centre(raster, cell_index);
            }
        }
    }
    return leg_plan_to_goal(from, planner->plan->formation.turn_radius_m, goal);
}

// Returns the fraction of `leg` along which the formation's centre would be in the shallows.
static double compute_aground_fraction(const search_planner_t *planner, const leg_t *leg) {
    enum { SEGMENT_COUNT = 8 };
    const mission_t *mission = planner->plan->mission;
    clearance_t clearance = {mission->briefing->team_launch->depth_m,
                             mission->settings->avoid.obstacle_m};
    int aground_count = 0;
    for (int i = 0; mission->chart.seabed.depth_m && i < SEGMENT_COUNT; i++)
        aground_count += !chart_is_navigable(
            &mission->chart, clearance,
            leg_get_pose(leg, leg_get_length_m(leg) * i / SEGMENT_COUNT).position,
            leg_get_pose(leg, leg_get_length_m(leg) * (i + 1) / SEGMENT_COUNT).position);
    return (double)aground_count / SEGMENT_COUNT;
}

// Returns a term that attracts the formation to the remaining odds, even those beyond the reach of
// the rollout.
static double compute_attraction(const search_planner_t *planner, const double *odds,
                                 vec_t position) {
    const raster_t *raster = &planner->map->raster;
    double sum = 0;
    for (size_t cell_index = 0; cell_index < raster_get_cell_count(raster); cell_index += 7)
        sum += 7 * odds[cell_index] *
               vec_distance(raster_get_cell_centre(raster, cell_index), position);
    return -ATTRACTION_WEIGHT * sum /
           (raster->cell_m * max_double(raster->row_count, raster->column_count));
}

// Searches recursively over legs of equal duration and several turn angles. Sets `best_leg` to the
// first leg of the best sequence, and returns that sequence's value.
static double plan_sweep_leg(search_planner_t *planner, pose_t from, int depth, leg_t *best_leg) {
    static const double turn_fractions[] = {0, 0.5, -0.5, 1, -1};
    const formation_t *formation = &planner->plan->formation;
    const raster_t *raster = &planner->map->raster;
    if (depth == ROLLOUT_DEPTH)
        return compute_attraction(planner, planner->rollout_grids[depth], from.position);
    double leg_s = 0.25 * raster->cell_m * max_double(raster->row_count, raster->column_count) /
                   formation->cruise_mps;
    leg_s = max_double(leg_s, PI / 4 * formation->turn_radius_m / formation->turn_mps);
    double max_turn_rad =
               min_double(leg_s * formation->turn_mps / formation->turn_radius_m, PI / 2),
           best_value = -INFINITY;
    for (size_t i = 0; i < COUNT_OF(turn_fractions); i++) {
        leg_t leg = {from, formation->turn_radius_m, turn_fractions[i] * max_turn_rad, 0}, unused;
        leg.straight_m = max_double(leg_s - leg_get_arc_length_m(&leg) / formation->turn_mps, 0) *
                         formation->cruise_mps;
        timed_leg_t timed_leg = formation_plan_schedule_leg(planner->plan, leg, 0, true, false);
        double *odds = planner->rollout_grids[depth + 1];
        memcpy(odds, planner->rollout_grids[depth], raster_get_cell_count(raster) * sizeof *odds);
        double value = simulate_leg(planner, odds, &timed_leg, 0);
        value -= compute_aground_fraction(planner, &leg) * (double)raster_get_cell_count(raster);
        value +=
            DISCOUNT_FACTOR * plan_sweep_leg(planner, leg_get_end_pose(&leg), depth + 1, &unused);
        if (value > best_value) {
            best_value = value;
            *best_leg = leg;
        }
    }
    return best_value;
}

leg_t search_planner_plan_next_leg(search_planner_t *planner, const timed_leg_t *legs,
                                   size_t leg_count, double now_s) {
    memcpy(planner->rollout_grids[0], planner->map->odds,
           raster_get_cell_count(&planner->map->raster) * sizeof(double));
    for (size_t i = 0; i < leg_count; i++)
        simulate_leg(planner, planner->rollout_grids[0], &legs[i], now_s);
    pose_t from = leg_get_end_pose(&legs[leg_count - 1].leg);
    if (planner->plan->mission->settings->search.planner == PLANNER_ENTROPY)
        return plan_entropy_leg(planner, from);
    leg_t leg = {from, planner->plan->formation.turn_radius_m, 0, 0};
    plan_sweep_leg(planner, from, 0, &leg);
    return leg;
}
