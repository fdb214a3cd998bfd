#include "world/objects/scripted_objects.h"

#include "world/objects/motion/steering.h"
#include "world/objects/noise.h"

enum { MAX_PLACEMENT_ATTEMPTS = 100 };

// An object starts at least this many of its radii from every vehicle.
#define MIN_START_DISTANCE_RADII 5

struct scripted_objects {
    object_spec_list_t specs;
    motion_instance_t *instances; // one for each spec
};

// The kind that sensors and recordings report for each class.
static const body_kind_t body_kinds[] = {
    [OBJECT_TARGET] = BODY(TARGET), [OBJECT_NOISE_SOURCE] = BODY(OBSTACLE)};

static bool is_start_clear(const world_state_t *state, const body_t *body) {
    for (size_t i = 0; body->radius_m > 0 && i < state->vehicle_count; i++)
        if (vec_distance(state->bodies[i].position, body->position) <
            MIN_START_DISTANCE_RADII * body->radius_m)
            return false;
    return chart_is_navigable(&state->chart, (clearance_t){body->depth_m, 0}, body->position,
                              body->position);
}

static double draw_heading_rad(const placement_settings_t *placement, rng_t *rng) {
    double random_rad = rng_uniform_range(rng, -PI, PI);
    if (!placement || isnan(placement->heading_deg))
        return random_rad;
    return wrap_rad(radians(placement->heading_deg));
}

// A value that `placement` specifies is still drawn, so that it does not shift the later draws.
static vec_t draw_position(const placement_settings_t *placement, box_t area, rng_t *rng) {
    vec_t position = rng_uniform_in_box(rng, area);
    if (!placement)
        return position;
    if (!isnan(placement->north_m))
        position = (vec_t){placement->north_m, placement->east_m};
    double bearing_rad = rng_uniform_range(rng, -PI, PI);
    if (!isnan(placement->bearing_deg))
        bearing_rad = radians(placement->bearing_deg);
    double offset_m = rng_uniform_range(rng, placement->min_offset_m, placement->max_offset_m);
    return vec_add_scaled(position, vec_from_heading(bearing_rad), offset_m);
}

// Draws positions until one is clear. If no attempt succeeds, the last position is kept.
static void place_body(motion_instance_t *instance, const placement_settings_t *placement,
                       const world_state_t *state) {
    body_t *body = instance->body;
    box_t area = state->chart.search_area;
    vec_t size = box_get_size(area);
    double margin_m = min_double(steering_compute_turn_clearance_m(instance),
                                 min_double(size.north, size.east) / 2);
    for (int attempt = 0; attempt < MAX_PLACEMENT_ATTEMPTS; attempt++) {
        body->position = draw_position(placement, box_expand(area, -margin_m), &instance->rng);
        if (is_start_clear(state, body))
            break;
    }
    body->previous_position = body->position;
}

static void init_instance(motion_instance_t *instance, arena_t *arena, const object_spec_t *spec,
                          uint64_t seed, const world_state_t *state) {
    body_t *body = instance->body;
    rng_t reserved_rng = rng_create_stream(seed, "motion", spec->id);
    instance->settings = &spec->motion_settings;
    instance->rng = reserved_rng;
    for (int i = 0; i < MOTION_RESERVED_DRAW_COUNT; i++)
        rng_uniform(&instance->rng);
    if (spec->motion->create_state)
        instance->state =
            spec->motion->create_state(arena, instance->settings, state, &reserved_rng);

    body->heading_rad = draw_heading_rad(spec->placement, &instance->rng);
    steering_init(instance, state->step_s);
    place_body(instance, spec->placement, state);
    instance->steering.is_confined =
        spec->is_confined && box_distance(state->chart.search_area, body->position) == 0;
}

scripted_objects_t *scripted_objects_new(arena_t *arena, object_spec_list_t specs, uint64_t seed,
                                         world_state_t *state) {
    scripted_objects_t *objects = ARENA_NEW(arena, scripted_objects_t, 1);
    objects->specs = specs;
    objects->instances = ARENA_NEW(arena, motion_instance_t, specs.count);
    state->is_search_area_open = noise_is_search_area_open(&state->chart);
    for (size_t i = 0; i < specs.count; i++) {
        const object_spec_t *spec = &specs.items[i];
        body_t *body = &state->bodies[state->vehicle_count + i];
        *body = (body_t){.id = spec->id,
                         .kind = body_kinds[spec->object_class],
                         .depth_m = spec->depth_m,
                         .speed_mps = spec->speed_mps,
                         .radius_m = spec->radius_m};
        *LIST_PUSH(arena, state->objects) = (object_t){.object_class = spec->object_class,
                                                       .body = body,
                                                       .noise_radius_m = spec->noise_radius_m};
        objects->instances[i].body = body;
        init_instance(&objects->instances[i], arena, spec, seed, state);
    }
    return objects;
}

const body_t *scripted_objects_find_grounded_body(const world_state_t *state) {
    for (size_t i = 0; i < state->objects.count; i++) {
        const body_t *body = state->objects.items[i].body;
        if (!(seabed_get_depth_m(&state->chart.seabed, body->position) > body->depth_m))
            return body;
    }
    return NULL;
}

void scripted_objects_step(scripted_objects_t *objects, const world_state_t *state) {
    for (size_t i = 0; i < objects->specs.count; i++)
        objects->specs.items[i].motion->step(&objects->instances[i], state);
}
