#include "world/objects/obstacle_generator.h"

#include "core/rng.h"

enum { MAX_OBSTACLES = 20000, MAX_PLACEMENT_ATTEMPTS = 2000 };

// Random obstacles keep these distances from each start and from the search area, so that the fleet
// can manoeuvre there. They shrink in proportion to an area or a route below its full size.
#define START_MARGIN_M 1500.0
#define SEARCH_MARGIN_M 2000.0
#define FULL_SIZE_AREA_SIDE_M 20000.0
#define FULL_SIZE_ROUTE_M 10000.0

static const setting_t listed_obstacle_keys[] = {
    KEY_DOUBLE("north_m", listed_obstacle_t, north_m, "0", -MAX_DISTANCE_M, MAX_DISTANCE_M,
               "Northing of the obstacle's centre."),
    KEY_DOUBLE("east_m", listed_obstacle_t, east_m, "0", -MAX_DISTANCE_M, MAX_DISTANCE_M,
               "Easting of the obstacle's centre."),
    KEY_DOUBLE("radius_m", listed_obstacle_t, radius_m, "500", 1e-3, MAX_DISTANCE_M,
               "Radius of the obstacle, which is a cylinder from the seabed to the surface."),
    KEY_DOUBLE("weight", listed_obstacle_t, weight, "1", 0, 1,
               "Weight of the obstacle. Routes keep more clearance from an obstacle with a higher "
               "weight."),
    {0}};

static const setting_t random_obstacle_keys[] = {
    KEY_INTEGER(
        "count", struct random_obstacle_settings, count, "0", 0, MAX_OBSTACLES,
        "Number of random obstacles. Half have a weight from 0.5 to 0.9, and half from 0.9 to 1."),
    KEY_INTEGER("across_route", struct random_obstacle_settings, across_route, "0", 0, 100,
                "Number of the random obstacles that lie across the line from the first vehicle to "
                "the search area."),
    KEY_DOUBLE("min_radius_m", struct random_obstacle_settings, min_radius_m, "500", 1,
               MAX_DISTANCE_M, "Minimum radius of a random obstacle."),
    KEY_DOUBLE("max_radius_m", struct random_obstacle_settings, max_radius_m, "2000", 1,
               MAX_DISTANCE_M, "Maximum radius of a random obstacle."),
    KEY_DOUBLE("gap_m", struct random_obstacle_settings, gap_m, "500", 0, MAX_DISTANCE_M,
               "Minimum gap between a random obstacle and any other obstacle."),
    {0}};

const setting_t obstacle_keys[] = {
    KEY_LIST("list", obstacle_settings_t, list, UNSET, listed_obstacle_keys,
             "Obstacles at given positions."),
    KEY_GROUP(
        "random", obstacle_settings_t, random, random_obstacle_keys,
        "Obstacles that are generated from the seed, clear of the starts and the search area."),
    KEY_DOUBLE("blocking_weight", obstacle_settings_t, blocking_weight, "0.5", 0, 1,
               "Minimum weight at which an obstacle blocks vehicles and sound. An obstacle with a "
               "lower weight counts as open water."),
    {0}};

static obstacle_t obstacle_from_listed(const listed_obstacle_t *listed) {
    return (obstacle_t){{listed->north_m, listed->east_m}, listed->radius_m, listed->weight};
}

static const vehicle_config_t *find_vehicle_starting_within(const vehicle_list_t *vehicles,
                                                            obstacle_t obstacle, double margin_m) {
    for (size_t i = 0; i < vehicles->count; i++)
        if (vec_distance(vehicles->items[i].start_position, obstacle.position) <
            obstacle.radius_m + margin_m)
            return &vehicles->items[i];
    return NULL;
}

bool obstacle_generator_check(const obstacle_generator_t *generator) {
    const settings_scope_t *scope = generator->scope;
    const obstacle_settings_t *obstacles = generator->settings;
    const struct random_obstacle_settings *random = &obstacles->random;
    if (obstacles->list.count > MAX_OBSTACLES)
        return REJECT(scope, obstacles->list, "expected at most %d obstacles, found %zu",
                      MAX_OBSTACLES, obstacles->list.count);
    if (random->max_radius_m < random->min_radius_m)
        return REJECT(scope, random->max_radius_m,
                      "expected at least min_radius_m, which is %g, found %g", random->min_radius_m,
                      random->max_radius_m);
    for (size_t i = 0; i < obstacles->list.count; i++) {
        obstacle_t obstacle = obstacle_from_listed(&obstacles->list.items[i]);
        const vehicle_config_t *enclosed_vehicle =
            find_vehicle_starting_within(generator->vehicles, obstacle, 0);
        if (enclosed_vehicle && obstacle.weight >= obstacles->blocking_weight)
            return REJECT(scope, enclosed_vehicle->group->start,
                          "expected open water, but %s starts inside obstacles.list.%zu",
                          enclosed_vehicle->id, i);
    }
    return true;
}

bool obstacle_generator_check_target_start(const obstacle_generator_t *generator) {
    const obstacle_settings_t *obstacles = generator->settings;
    const placement_settings_t *start = &generator->target->placement;
    if (isnan(start->north_m) || start->max_offset_m > 0)
        return true;
    for (size_t i = 0; i < obstacles->list.count; i++) {
        obstacle_t obstacle = obstacle_from_listed(&obstacles->list.items[i]);
        if (obstacle.weight >= obstacles->blocking_weight &&
            vec_distance(obstacle.position, (vec_t){start->north_m, start->east_m}) <
                obstacle.radius_m)
            return REJECT(generator->scope, start->north_m,
                          "expected open water, but the target starts inside obstacles.list.%zu",
                          i);
    }
    return true;
}

// Returns the vector from the first vehicle's start to the nearest point of the search area.
static vec_t get_direct_route(const obstacle_generator_t *generator, const chart_t *chart) {
    vec_t start = generator->vehicles->items[0].start_position;
    return vec_sub(box_clamp_point(chart->search_area, start), start);
}

// Returns the factor, at most 1, that fits the margins to the scene.
static double compute_margin_scale(const obstacle_generator_t *generator, const chart_t *chart) {
    vec_t size = box_get_size(chart->area);
    double scale = min_double(min_double(size.north, size.east) / FULL_SIZE_AREA_SIDE_M, 1);
    if (!generator->settings->random.across_route)
        return scale;
    return min_double(scale, vec_length(get_direct_route(generator, chart)) / FULL_SIZE_ROUTE_M);
}

static bool is_placement_valid(const obstacle_generator_t *generator, const chart_t *chart,
                               obstacle_t obstacle, double margin_scale) {
    double start_margin_m = margin_scale * START_MARGIN_M;
    if (box_distance(chart->search_area, obstacle.position) <
        obstacle.radius_m + margin_scale * SEARCH_MARGIN_M)
        return false;
    const placement_settings_t *target_start = &generator->target->placement;
    if (generator->target->motion != MOTION_NONE && !isnan(target_start->north_m) &&
        vec_distance((vec_t){target_start->north_m, target_start->east_m}, obstacle.position) <
            obstacle.radius_m + start_margin_m)
        return false;
    for (size_t i = 0; i < chart->obstacle_count; i++) {
        const obstacle_t *other = &chart->obstacles[i];
        vec_t offset = vec_sub(other->position, obstacle.position);
        if (vec_dot(offset, offset) <
            square(other->radius_m + obstacle.radius_m + generator->settings->random.gap_m))
            return false;
    }
    return !find_vehicle_starting_within(generator->vehicles, obstacle, start_margin_m);
}

static obstacle_t sample_obstacle(const obstacle_generator_t *generator, const chart_t *chart,
                                  rng_t *rng, int64_t obstacle_index) {
    const struct random_obstacle_settings *random = &generator->settings->random;
    obstacle_t obstacle = {.position = rng_uniform_in_box(rng, chart->area)};
    obstacle.radius_m = rng_uniform_range(rng, random->min_radius_m, random->max_radius_m);
    obstacle.weight =
        obstacle_index % 2 ? rng_uniform_range(rng, 0.5, 0.9) : rng_uniform_range(rng, 0.9, 1);
    if (obstacle_index < random->across_route) {
        vec_t from = generator->vehicles->items[0].start_position;
        vec_t route = get_direct_route(generator, chart);
        double along_fraction = rng_uniform(rng);
        double lateral_m = rng_uniform_range(rng, -0.7, 0.7) * obstacle.radius_m;
        obstacle.position = vec_add(
            from, vec_rotate((vec_t){along_fraction, lateral_m / (vec_length(route) + 1)}, route));
    }
    return obstacle;
}

bool obstacle_generator_fill_chart(const obstacle_generator_t *generator, arena_t *arena,
                                   uint64_t seed, chart_t *chart) {
    const obstacle_settings_t *settings = generator->settings;
    chart->obstacles =
        ARENA_NEW(arena, obstacle_t, settings->list.count + (size_t)settings->random.count);
    for (size_t i = 0; i < settings->list.count; i++)
        if (settings->list.items[i].weight >= settings->blocking_weight)
            chart->obstacles[chart->obstacle_count++] =
                obstacle_from_listed(&settings->list.items[i]);

    double margin_scale = compute_margin_scale(generator, chart);
    for (int64_t obstacle_index = 0; obstacle_index < settings->random.count; obstacle_index++) {
        rng_t rng = rng_fork(rng_create_stream(seed, "obstacle", ""), (uint64_t)obstacle_index);
        obstacle_t obstacle = sample_obstacle(generator, chart, &rng, obstacle_index);
        for (int attempt = 1; !is_placement_valid(generator, chart, obstacle, margin_scale);
             attempt++) {
            if (attempt == MAX_PLACEMENT_ATTEMPTS)
                return REJECT(generator->scope, settings->random,
                              "expected obstacles that fit the area, but found no free position "
                              "for obstacle %lld that is %.0f m from each start and %.0f m from "
                              "the search area",
                              (long long)obstacle_index + 1, margin_scale * START_MARGIN_M,
                              margin_scale * SEARCH_MARGIN_M);
            obstacle = sample_obstacle(generator, chart, &rng, obstacle_index);
        }
        if (obstacle.weight >= settings->blocking_weight)
            chart->obstacles[chart->obstacle_count++] = obstacle;
    }
    return true;
}
