#include "trainer/lstm/target_track.h"

#include "world/objects/object_config.h"

#define MAX_GAP_STEPS 20.0
#define MAX_START_DELAY_S 300.0 // before the first fix, so that the zigzag's phase is random

target_track_parameters_t target_track_draw_standard_parameters(rng_t *rng, double turn_deg,
                                                                double step_s) {
    return (target_track_parameters_t){.speed_kn = rng_uniform_range(rng, 6, 10),
                                       .turn_deg = turn_deg,
                                       .noise_sd_m = 10,
                                       .loss_probability = 0.3,
                                       .step_s = step_s};
}

static void simulate_target(target_track_t *track, const world_config_t *world_config,
                            target_track_parameters_t parameters, uint64_t seed,
                            double start_delay_s) {
    target_settings_t settings = world_config->target;
    settings.motion = motion_find_index("zigzag");
    settings.speed_kn = parameters.speed_kn;
    settings.motion_settings.turn_deg = parameters.turn_deg;
    settings.placement.heading_deg = NAN;
    settings.confined = false;

    arena_t *arena = arena_new();
    body_t target = {0};
    world_state_t state = {.step_s = parameters.step_s, .bodies = &target, .body_count = 1};
    object_spec_list_t specs = {0};
    *LIST_PUSH(arena, specs) = target_make_spec(&settings);
    scripted_objects_t *objects = scripted_objects_new(arena, specs, seed, &state);
    for (size_t i = 0; i < TRACK_POSITION_COUNT; i++) {
        for (int64_t end_tick = time_to_tick_ceil(start_delay_s + (double)i * PREDICTOR_PERIOD_S,
                                                  parameters.step_s);
             state.tick < end_tick; state.tick++)
            scripted_objects_step(objects, &state);
        track->true_positions[i] = target.position;
    }
    arena_destroy(&arena);
}

void target_track_generate(target_track_t *track, const world_config_t *world_config,
                           target_track_parameters_t parameters, uint64_t seed) {
    rng_t rng = rng_create_stream(seed, "fixes", "");
    simulate_target(track, world_config, parameters, seed,
                    floor(rng_uniform_range(&rng, 0, MAX_START_DELAY_S)));
    size_t remaining_gap_steps = 0;
    for (size_t step = 0; step < TRACK_STEP_COUNT; step++) {
        if (remaining_gap_steps)
            remaining_gap_steps--;
        else if (rng_bernoulli(&rng, parameters.gap_probability))
            remaining_gap_steps = (size_t)rng_uniform_range(&rng, 2, MAX_GAP_STEPS);
        bool is_dropped = rng_bernoulli(&rng, parameters.loss_probability);
        track->is_fix_lost[step] = step > 0 && (is_dropped || remaining_gap_steps > 0);
        track->fixes[step] =
            (sighting_t){vec_add_scaled(track->true_positions[step], rng_normal_pair(&rng),
                                        parameters.noise_sd_m),
                         square(parameters.noise_sd_m)};
    }
}
