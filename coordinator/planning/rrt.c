#include "coordinator/planning/rrt.h"

#include "agents/planning/grid_planner.h"
#include "core/rng.h"

enum {
    CLEARANCE_ATTEMPT_COUNT = 3,
    SMOOTHING_PASS_COUNT = 3,
    SUBDIVISION_COUNT = 8,
    ARC_SAMPLE_COUNT = 12
};

// The fraction of the clearance that must remain after corners are replaced by arcs.
#define ARC_CLEARANCE_FRACTION 0.5

// A chart whose obstacles are inflated by a clearance, and the clearance to keep from shallows.
typedef struct {
    chart_t chart;
    clearance_t clearance;
} inflated_chart_t;

typedef struct {
    arena_t *arena;
    const mission_t *mission;
    rng_t rng;
    inflated_chart_t full_clearance, reduced_clearance;
    vec_t *nodes;
    size_t *parent_indices;
} rrt_planner_t;

// The inflation of each obstacle stops short of `start`, since no route could begin inside one.
static inflated_chart_t inflate_chart(arena_t *arena, const mission_t *mission, vec_t start,
                                      double clearance_m, double fraction) {
    const chart_t *chart = &mission->chart;
    chart_t inflated = *chart;
    inflated.obstacles =
        arena_copy(arena, chart->obstacles, chart->obstacle_count * sizeof *chart->obstacles);
    for (obstacle_t *obstacle = inflated.obstacles;
         obstacle < inflated.obstacles + inflated.obstacle_count; obstacle++) {
        double max_inflation_m =
            0.9 * (vec_distance(start, obstacle->position) - obstacle->radius_m);
        obstacle->radius_m +=
            fraction * min_double(clearance_m * (0.5 + obstacle->weight), max_inflation_m);
    }
    clearance_t clearance = {mission->briefing->team_launch->depth_m + chart->clearance_m,
                             clearance_m};
    vec_t nearest_shallow;
    if (seabed_find_nearest_shallow(&chart->seabed, start, clearance.depth_m, clearance_m / 0.9,
                                    &nearest_shallow))
        clearance.horizontal_m = 0.9 * vec_distance(start, nearest_shallow);
    clearance.horizontal_m *= fraction;
    return (inflated_chart_t){inflated, clearance};
}

static bool is_segment_blocked(const inflated_chart_t *inflated, vec_t from, vec_t to) {
    return chart_intersects_obstacle(&inflated->chart, from, to, 0) ||
           !seabed_is_segment_clear(&inflated->chart.seabed, from, to, inflated->clearance.depth_m,
                                    inflated->clearance.horizontal_m);
}

static size_t find_nearest_node(const rrt_planner_t *planner, size_t node_count, vec_t point) {
    size_t nearest_index = 0;
    double min_distance_squared = INFINITY;
    for (size_t i = 0; i < node_count; i++) {
        vec_t offset = vec_sub(planner->nodes[i], point);
        if (vec_dot(offset, offset) < min_distance_squared) {
            min_distance_squared = vec_dot(offset, offset);
            nearest_index = i;
        }
    }
    return nearest_index;
}

static void reverse_path(path_t *path) {
    for (size_t i = 0, j = path->count - 1; i < j; i++, j--) {
        vec_t swapped = path->items[i];
        path->items[i] = path->items[j];
        path->items[j] = swapped;
    }
}

// Returns the first branch that reaches the search area, or an empty path if none does.
static path_t grow_tree(rrt_planner_t *planner, vec_t root) {
    const struct transit_settings *transit = &planner->mission->settings->ferry;
    box_t goal = planner->full_clearance.chart.search_area;
    path_t path = {0};
    size_t node_count = 1;
    planner->nodes[0] = root;
    for (int64_t sample_index = 0; box_distance(goal, planner->nodes[node_count - 1]) > 0;
         sample_index++) {
        if (sample_index == transit->samples)
            return path;
        bool is_goal_sample = rng_bernoulli(&planner->rng, transit->goal_bias);
        vec_t sample_point = rng_uniform_in_box(
            &planner->rng, is_goal_sample ? goal : planner->full_clearance.chart.area);
        size_t parent_index = find_nearest_node(planner, node_count, sample_point);
        vec_t from = planner->nodes[parent_index],
              to = vec_add(from, vec_clamp_length(vec_sub(sample_point, from), transit->step_m));
        if (!is_segment_blocked(&planner->full_clearance, from, to)) {
            planner->parent_indices[node_count] = parent_index;
            planner->nodes[node_count++] = to;
        }
    }
    for (size_t node_index = node_count - 1; node_index;
         node_index = planner->parent_indices[node_index])
        *LIST_PUSH(planner->arena, path) = planner->nodes[node_index];
    *LIST_PUSH(planner->arena, path) = root;
    reverse_path(&path);
    return path;
}

// A random tree seldom finds a narrow strait, so this falls back on A* over the chart's cells.
static path_t find_grid_path(rrt_planner_t *planner, vec_t root) {
    const chart_t *chart = &planner->mission->chart;
    box_t goal = chart->search_area;
    clearance_t clearance = {planner->mission->briefing->team_launch->depth_m,
                             planner->full_clearance.clearance.horizontal_m};
    path_t path = {0}, route = {0};
    vec_t navigable_goal;
    if (grid_planner_find_nearest_navigable(chart, clearance, box_get_centre(goal),
                                            vec_length(box_get_size(goal)) / 2, &navigable_goal) &&
        box_distance(goal, navigable_goal) == 0)
        route = grid_planner_find_route(planner->arena, chart, clearance, root, navigable_goal);
    for (size_t i = 0; route.count && i <= route.count; i++)
        *LIST_PUSH(planner->arena, path) = i ? route.items[i - 1] : root;
    return path;
}

// Connects each point directly to the furthest point of `path` that is in line of sight. The result
// is reversed, so that the next pass shortens it from the other end.
static path_t shortcut_path(rrt_planner_t *planner, path_t path, size_t subdivision_count) {
    path_t shortened = {0};
    *LIST_PUSH(planner->arena, shortened) = path.items[0];
    for (size_t current_index = 0, last_index = (path.count - 1) * subdivision_count;
         current_index < last_index;) {
        vec_t from = shortened.items[shortened.count - 1], to;
        size_t next_index = last_index + 1;
        do {
            next_index--;
            size_t vertex_index = next_index / subdivision_count,
                   subdivision_index = next_index % subdivision_count;
            to = path.items[vertex_index];
            if (subdivision_index)
                to = vec_add_scaled(to, vec_sub(path.items[vertex_index + 1], to),
                                    (double)subdivision_index / (double)subdivision_count);
        } while (next_index > current_index + 1 &&
                 is_segment_blocked(&planner->full_clearance, from, to));
        *LIST_PUSH(planner->arena, shortened) = to;
        current_index = next_index;
    }
    reverse_path(&shortened);
    return shortened;
}

static path_t smooth_path(rrt_planner_t *planner, path_t path) {
    for (int pass = 0; pass < SMOOTHING_PASS_COUNT && path.count > 1; pass++) {
        size_t subdivision_count = pass ? SUBDIVISION_COUNT : 1;
        path = shortcut_path(planner, shortcut_path(planner, path, subdivision_count),
                             subdivision_count);

        // Any point of the search area is a valid goal, so move the end to the nearest one, if that
        // is in line of sight.
        vec_t penultimate = path.items[path.count - 2],
              nearest = box_clamp_point(planner->full_clearance.chart.search_area, penultimate);
        if (!is_segment_blocked(&planner->full_clearance, penultimate, nearest))
            path.items[path.count - 1] = nearest;
    }
    return path;
}

static bool is_leg_clear(const rrt_planner_t *planner, const leg_t *leg) {
    vec_t from = leg->start.position;
    for (int i = 1; i <= ARC_SAMPLE_COUNT + 1; i++) {
        vec_t to = leg_get_pose(leg, i <= ARC_SAMPLE_COUNT
                                         ? leg_get_arc_length_m(leg) * i / ARC_SAMPLE_COUNT
                                         : leg_get_length_m(leg))
                       .position;
        if (is_segment_blocked(&planner->reduced_clearance, from, to))
            return false;
        from = to;
    }
    return true;
}

// Appends `path` to `legs` and returns the added length, or infinity if a turn is blocked.
static double append_path_legs(rrt_planner_t *planner, path_t path, leg_list_t *legs) {
    double length_m = 0;
    for (size_t i = 1; i < path.count; i++) {
        const leg_t *last = &legs->items[legs->count - 1];
        leg_t leg = leg_plan_to_goal(leg_get_end_pose(last), last->radius_m, path.items[i]);
        if (i + 1 < path.count && leg.straight_m < leg.radius_m)
            continue; // The point is too near to need a turn of its own.
        if (!is_leg_clear(planner, &leg))
            return INFINITY;
        length_m += leg_get_length_m(&leg);
        *LIST_PUSH(planner->arena, *legs) = leg;
    }
    return length_m;
}

static leg_list_t find_shortest_route(rrt_planner_t *planner, leg_t initial_leg) {
    const struct transit_settings *transit = &planner->mission->settings->ferry;
    // Halve the initial leg until it is clear, with space to turn at its end.
    while (initial_leg.straight_m > 1) {
        leg_t extended_leg = initial_leg;
        extended_leg.straight_m += 2 * initial_leg.radius_m;
        if (!is_segment_blocked(&planner->full_clearance, initial_leg.start.position,
                                leg_get_end_pose(&extended_leg).position))
            break;
        initial_leg.straight_m /= 2;
    }
    leg_list_t best = {0};
    double min_length_m = INFINITY;
    for (int64_t tree_index = 0;
         tree_index < transit->tries || (!best.count && tree_index < 8 * transit->tries);
         tree_index++) {
        path_t path = grow_tree(planner, leg_get_end_pose(&initial_leg).position);
        bool has_tree_failed = !path.count;
        if (has_tree_failed && !best.count && planner->mission->chart.seabed.depth_m)
            path = find_grid_path(planner, leg_get_end_pose(&initial_leg).position);
        if (!path.count)
            break;
        leg_list_t legs = {0};
        *LIST_PUSH(planner->arena, legs) = initial_leg;
        double length_m = append_path_legs(planner, smooth_path(planner, path), &legs);
        if (length_m < min_length_m) {
            min_length_m = length_m;
            best = legs;
        }
        if (has_tree_failed)
            break;
    }
    return best;
}

leg_list_t rrt_plan_route(arena_t *arena, const mission_t *mission, pose_t start,
                          double initial_straight_m, double turn_radius_m) {
    const struct transit_settings *transit = &mission->settings->ferry;
    rrt_planner_t planner = {.arena = arena_new(),
                             .mission = mission,
                             .rng = rng_create_stream(mission->briefing->seed, "rrt", "")};
    planner.nodes = ARENA_NEW(planner.arena, vec_t, (size_t)transit->samples + 1);
    planner.parent_indices = ARENA_NEW(planner.arena, size_t, (size_t)transit->samples + 1);
    leg_list_t route = {0};
    for (int attempt = 0; attempt < CLEARANCE_ATTEMPT_COUNT && !route.count; attempt++) {
        double clearance_m = transit->clearance_m / (1 << attempt);
        planner.full_clearance =
            inflate_chart(planner.arena, mission, start.position, clearance_m, 1);
        planner.reduced_clearance = inflate_chart(planner.arena, mission, start.position,
                                                  clearance_m, ARC_CLEARANCE_FRACTION);
        route = find_shortest_route(&planner, (leg_t){start, turn_radius_m, 0, initial_straight_m});
    }
    route.items = arena_copy(arena, route.items, route.count * sizeof *route.items);
    route.capacity = route.count;
    arena_destroy(&planner.arena);
    return route;
}
