// The list of objects, and the object motion interface.
#include "tests/support/simulation_fixture.h"
#include "world/objects/noise.h"

static world_state_t make_state(size_t object_count) {
    return (world_state_t){.step_s = 1,
                           .chart = {.search_area = {{-1e4, -1e4}, {1e4, 1e4}}},
                           .bodies = ARENA_NEW(get_test_arena(), body_t, object_count),
                           .body_count = object_count};
}

static object_spec_t make_spec(const char *id, object_class_t object_class,
                               const motion_t *motion) {
    return (object_spec_t){
        .id = id,
        .object_class = object_class,
        .speed_mps = 2,
        .motion = motion,
        .motion_settings = {.turn_rate_dps = 3, .turn_deg = 90, .min_leg_s = 60, .max_leg_s = 180}};
}

static scripted_objects_t *create_objects(const object_spec_t *specs, world_state_t *state) {
    object_spec_list_t list = {0};
    for (size_t i = 0; i < state->body_count; i++)
        *LIST_PUSH(get_test_arena(), list) = specs[i];
    return scripted_objects_new(get_test_arena(), list, 1, state);
}

static void step_dive(motion_instance_t *instance, const world_state_t *world_state) {
    instance->body->depth_m += instance->body->speed_mps * world_state->step_s;
}

static const motion_t dive_motion = {.name = "dive", .step = step_dive};

Test(object_motion, the_registry_keeps_the_public_names) {
    const char *const expected_names[] = {"none", "straight", "zigzag", "flee"};
    for (int i = 0; i < (int)COUNT_OF(expected_names); i++)
        cr_expect_eq(motion_find_index(expected_names[i]), i);
    cr_expect_eq(motion_find_index("unknown"), -1);
}

Test(object_motion, a_seed_gives_the_same_start_pose_with_every_motion) {
    world_state_t expected = make_state(1);
    object_spec_t spec = make_spec("target", OBJECT_TARGET, &dive_motion);
    create_objects(&spec, &expected);
    for (size_t i = MOTION_NONE + 1; motion_registry[i]; i++) {
        world_state_t actual = make_state(1);
        spec.motion = motion_registry[i];
        create_objects(&spec, &actual);
        cr_expect_eq(vec_distance(actual.bodies->position, expected.bodies->position), 0);
        cr_expect_eq(actual.bodies->heading_rad, expected.bodies->heading_rad);
    }
}

Test(object_motion, each_of_several_targets_has_its_own_motion) {
    const object_spec_t specs[] = {
        make_spec("first", OBJECT_TARGET, motion_registry[motion_find_index("straight")]),
        make_spec("second", OBJECT_TARGET, &dive_motion)};
    world_state_t state = make_state(COUNT_OF(specs));
    scripted_objects_t *objects = create_objects(specs, &state);
    cr_assert_eq(state.objects.count, 2);
    const body_t *first = state.objects.items[0].body, *second = state.objects.items[1].body;
    vec_t first_start = first->position, second_start = second->position;
    cr_expect_gt(vec_distance(first_start, second_start), 0);
    for (; state.tick < 10; state.tick++)
        scripted_objects_step(objects, &state);
    expect_near(vec_distance(first->position, first_start), 20, 1e-9);
    cr_expect_eq(first->depth_m, 0);
    cr_expect_eq(vec_distance(second->position, second_start), 0);
    cr_expect_eq(second->depth_m, 20);
    cr_expect_eq(second->kind, BODY(TARGET));
    cr_expect_eq(world_state_find_object(&state, OBJECT_TARGET), first);
    cr_expect_null(world_state_find_object(&state, OBJECT_NOISE_SOURCE));
}

Test(object_motion, only_noise_sources_add_noise_wherever_they_are_in_the_list) {
    object_spec_t specs[] = {make_spec("target", OBJECT_TARGET, &dive_motion),
                             make_spec("quiet", OBJECT_NOISE_SOURCE, &dive_motion),
                             make_spec("loud", OBJECT_NOISE_SOURCE, &dive_motion)};
    specs[0].noise_radius_m = 100;
    specs[1].noise_radius_m = 2;
    specs[2].noise_radius_m = 3;
    world_state_t state = make_state(COUNT_OF(specs));
    create_objects(specs, &state);
    for (size_t i = 0; i < state.body_count; i++)
        state.bodies[i].position = (vec_t){0, 0};
    cr_expect_eq(noise_compute_ratio(&state, &(body_t){0}), 1 + 2 * 2 + 3 * 3);
}
