// Prints the RK4 steps of `remus100` per CPU second, autopilots included.
//
// usage: dynamics VEHICLES
#include "runner/scenario/scenario.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { VEHICLE_STEP_COUNT = 2000000 };

int main(int argc, char **argv) {
    assert(argc == 2);
    arena_t *arena = arena_new();
    scenario_source_t source = {.path = "bench"};
    source.text = arena_printf(arena, "vehicles: [{id: a, model: remus100, count: %s}]", argv[1]);
    source.size = strlen(source.text);
    error_info_t error;
    const scenario_t *scenario = scenario_load(&source, &error);
    if (!scenario)
        return error_report(&error);

    size_t vehicle_count = scenario->world->vehicles.count,
           tick_count = VEHICLE_STEP_COUNT / vehicle_count;
    world_state_t state = {.step_s = 0.1, .bodies = ARENA_NEW(arena, body_t, vehicle_count)};
    dynamics_batch_t *batch =
        dynamics_new(arena, &scenario->world->vehicles, &scenario->world->ocean, &state);
    command_t command = SHOAL__COMMAND__INIT;
    command.steer_case = SHOAL__COMMAND__STEER_HEADING_DEG;
    command.drive_case = SHOAL__COMMAND__DRIVE_SPEED_MPS;
    command.speed_mps = 2;
    clock_t start = clock();
    for (size_t tick = 0; tick < tick_count; tick++) {
        command.heading_deg += 1;
        dynamics_apply_command(batch, tick % vehicle_count, &command, 0);
        const body_t *diverged_body = dynamics_step(batch, &state);
        assert(!diverged_body);
    }
    printf("%.0f\n",
           (double)(tick_count * vehicle_count) * CLOCKS_PER_SEC / (double)(clock() - start));
    scenario_destroy(&scenario);
    arena_destroy(&arena);
    return EXIT_SUCCESS;
}
