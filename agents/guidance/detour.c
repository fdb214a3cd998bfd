#include "agents/guidance/detour.h"

#include "agents/planning/grid_planner.h"

// One step is the safety distance, avoid.obstacle_m.
enum { LOOKAHEAD_STEPS = 4, MAX_SEARCH_STEPS = 30 };

vec_t detour_adjust_velocity(const mission_t *mission, vec_t position, vec_t ground_velocity) {
    const chart_t *chart = &mission->chart;
    if (!chart->seabed.depth_m)
        return ground_velocity;
    clearance_t clearance = {mission->briefing->launch->depth_m,
                             mission->settings->avoid.obstacle_m};
    double speed_mps = vec_length(ground_velocity);
    vec_t step = vec_scale(ground_velocity, clearance.horizontal_m / (speed_mps + 1e-9));
    if (seabed_is_segment_clear(&chart->seabed, position,
                                vec_add_scaled(position, step, LOOKAHEAD_STEPS),
                                clearance.depth_m + chart->clearance_m, 0))
        return ground_velocity;
    for (int step_count = LOOKAHEAD_STEPS; step_count <= MAX_SEARCH_STEPS; step_count++) {
        vec_t goal = vec_add_scaled(position, step, step_count);
        if (!chart_is_navigable(chart, clearance, goal, goal))
            continue;
        arena_t *arena = arena_new();
        path_t route = grid_planner_find_route(arena, chart, clearance, position, goal);

        // Skip corners that are within one turn radius.
        size_t corner_index = 0;
        while (corner_index + 1 < route.count && vec_distance(route.items[corner_index], position) <
                                                     mission->briefing->hull->turn_radius_m)
            corner_index++;
        if (route.count)
            ground_velocity = vec_scale(
                vec_from_heading(vec_bearing(vec_sub(route.items[corner_index], position))),
                speed_mps);
        arena_destroy(&arena);
        break;
    }
    return ground_velocity;
}
