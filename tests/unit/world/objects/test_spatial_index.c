// Compares radius queries on the spatial index with brute force.
#include "core/rng.h"
#include "world/objects/spatial_index.h"

#include <criterion/criterion.h>

enum { VEHICLE_COUNT = 1000 };

// Expects the query to include every body within `radius_m`, in index order. Returns the number of
// candidates.
static size_t expect_complete_query(const world_state_t *state, vec_t position, double radius_m) {
    const uint32_t *candidates;
    size_t candidate_count =
               spatial_index_query_radius(state->spatial_index, position, radius_m, &candidates),
           candidate_index = 0;
    for (uint32_t i = 0; i < VEHICLE_COUNT; i++) {
        const body_t *body = &state->bodies[i];
        bool is_candidate = candidate_index < candidate_count && candidates[candidate_index] == i;
        candidate_index += is_candidate;
        if (body->is_immobilised ||
            segment_distance(body->previous_position, body->position, position) <= radius_m)
            cr_assert(is_candidate);
    }
    cr_assert_eq(candidate_index, candidate_count);
    return candidate_count;
}

Test(spatial_index, query_returns_all_nearby_bodies_in_order_and_few_others) {
    arena_t *arena = arena_new();
    world_state_t state = {.vehicle_count = VEHICLE_COUNT,
                           .bodies = ARENA_NEW(arena, body_t, VEHICLE_COUNT)};
    state.spatial_index = spatial_index_new(arena, &state);
    rng_t rng = rng_create_stream(1, "positions", "");
    const box_t boxes[] = {{{-9000, 0}, {1000, 10000}}, {{5, 0}, {5, 50000}}, {{0, 0}, {1e5, 1e4}}};
    for (size_t box_index = 0; box_index < COUNT_OF(boxes); box_index++, state.tick++) {
        for (size_t i = 0; i < VEHICLE_COUNT; i++) {
            vec_t position = rng_uniform_in_box(&rng, boxes[box_index]);
            vec_t previous_position = vec_add_scaled(position, rng_normal_pair(&rng), 50);
            state.bodies[i] = (body_t){.position = position,
                                       .previous_position = previous_position,
                                       .is_immobilised = i % 300 == 7};
        }
        for (int query = 0; query < 200; query++)
            cr_expect_lt(
                expect_complete_query(&state, rng_uniform_in_box(&rng, boxes[box_index]), 600),
                VEHICLE_COUNT / 4);
        expect_complete_query(&state, (vec_t){-1e6, 1e6}, 600);
        cr_expect_eq(expect_complete_query(&state, (vec_t){0, 0}, 1e6), VEHICLE_COUNT);
    }
    arena_destroy(&arena);
}
