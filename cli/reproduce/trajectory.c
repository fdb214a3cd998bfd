#include "cli/reproduce/trajectory.h"

#include "runner/runner.h"

static void record_sample(arena_t *arena, const world_t *world, trajectory_t *trajectory) {
    const world_state_t *state = world_get_state(world);
    pose_t *poses = ARENA_NEW(arena, pose_t, trajectory->vehicle_count + 1);
    for (size_t i = 0; i < trajectory->vehicle_count + trajectory->has_target; i++) {
        const body_t *body = i < trajectory->vehicle_count
                                 ? &state->bodies[i]
                                 : world_state_find_object(state, OBJECT_TARGET);
        poses[i] = (pose_t){body->position, body->heading_rad};
    }
    *LIST_PUSH(arena, trajectory->samples) = (trajectory_sample_t){state->time_s, poses};
}

static bool is_in_stage(const world_t *world, const char *stage_name) {
    const char *current_name = world_get_stage_name(world);
    return stage_name && current_name && strcmp(current_name, stage_name) == 0;
}

static bool record_episode(arena_t *arena, runner_t *runner, const char *stop_stage_name,
                           trajectory_t *trajectory, error_info_t *error) {
    const world_t *world = runner->episode->world;
    const world_state_t *state = world_get_state(world);
    const chart_t *chart = &state->chart;
    *trajectory = (trajectory_t){
        .chart = {.area = chart->area,
                  .search_area = chart->search_area,
                  .obstacles = arena_copy(arena, chart->obstacles,
                                          chart->obstacle_count * sizeof(obstacle_t)),
                  .obstacle_count = chart->obstacle_count},
        .vehicle_count = state->vehicle_count,
        .has_target = world_state_find_object(state, OBJECT_TARGET)};
    for (const observation_t *observation; (observation = runner_advance_to_seat(runner, 0));) {
        if (is_in_stage(world, stop_stage_name))
            break;
        record_sample(arena, world, trajectory);
        if (!runner_submit_command(runner, episode_compute_command(runner->episode, 0, observation),
                                   error))
            return false;
    }
    trajectory->has_reached_stop_stage = is_in_stage(world, stop_stage_name);
    record_sample(arena, world, trajectory);
    return true;
}

bool trajectory_record(arena_t *arena, const experiment_setup_t *setup, uint64_t seed,
                       const char *stop_stage_name, trajectory_t *trajectory, error_info_t *error) {
    arena_t *scratch_arena = arena_new();
    scenario_source_t source = {.name = setup->scenario, .overrides = setup->overrides};
    runner_t runner = {.scenario = scenario_read(scratch_arena, &source, error)
                                       ? scenario_load(&source, error)
                                       : NULL};
    bool ok = runner.scenario && runner_reset(&runner, seed, error) &&
              record_episode(arena, &runner, stop_stage_name, trajectory, error);
    runner_close(&runner);
    scenario_destroy(&runner.scenario);
    arena_destroy(&scratch_arena);
    return ok;
}
