// Tests the validation of the beliefs and plans in a command.
#include "proto/command.h"
#include "proto/validation.h"
#include "tests/support/expect.h"

Test(belief_validation, rejects_inconsistent_plan_or_wrong_sender) {
    arena_t *arena = arena_new();
    briefing_t vehicle = {.seat = 1, .n_ids = 2}, coordinator = {.seat = 2, .n_ids = 2};
    command_builder_t builder = {.arena = arena};
    error_info_t error;
    command_begin(&builder, 1, &(observation_t){0});
    belief_add_waypoint(&builder.belief, &builder.command, arena, (vec_t){1, 2});
    belief_set_search_grid(&builder.belief, &builder.command, arena, 1,
                           &(raster_t){.cell_m = 1, .row_count = 2, .column_count = 2},
                           (double[]){0, 1, 3, INFINITY});
    Shoal__Plan *plan = builder.command.plan;
    cr_assert_arr_eq(plan->grid->cells.data, ((uint8_t[]){0, 128, 191, 255}), 4);
    cr_assert(belief_validate(&builder.command, &vehicle, &error));

    plan->vehicle = 0;
    cr_assert_not(belief_validate(&builder.command, &vehicle, &error));
    cr_assert(belief_validate(&builder.command, &coordinator, &error));
    plan->grid->columns = 3;
    cr_assert_not(belief_validate(&builder.command, &coordinator, &error));
    plan->grid = NULL;
    plan->route->n_east_m = 0;
    cr_assert_not(belief_validate(&builder.command, &coordinator, &error));

    command_begin(&builder, 1, &(observation_t){0});
    belief_report_own_state(&builder.belief, &builder.command, 0, &(navigation_t){0});
    cr_assert(belief_validate(&builder.command, &vehicle, &error));
    cr_assert_not(belief_validate(&builder.command, &coordinator, &error));
    builder.belief.own_state.leader = 3;
    cr_assert_not(belief_validate(&builder.command, &vehicle, &error));
    arena_destroy(&arena);
}
