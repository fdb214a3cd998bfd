// The world takes its stage names from the scenario, and knows none of its own.
#include "tests/support/simulation_fixture.h"

static const char *const survey_stage_names[] = {NO_STAGE_NAME, "descend", "map", NULL};

static bool get_no_command(void *context, uint32_t seat, const command_t **command) {
    (void)context;
    (void)seat;
    (void)command;
    return true;
}

Test(stage_names, the_world_validates_and_names_stages_by_the_scenarios_list) {
    simulation_fixture_t *fixture = fixture_open("duration_s: 10");
    const episode_t *episode = fixture->runner.episode;
    world_config_t config = *episode->scenario->world;
    cr_assert(world_config_set_stages(&config, (stage_list_t){survey_stage_names, 2}));
    world_t *world = world_new(get_test_arena(), &config, 1, &(error_info_t){0});
    step_loop_t loop = step_loop_new(world);
    step_loop_run(&loop, &(step_driver_t){.get_command = get_no_command}, 0);
    cr_expect_null(world_get_stage_name(world));

    const briefing_t *briefing = &episode->briefings[1];
    command_t command = SHOAL__COMMAND__INIT;
    error_info_t error;
    command.seat = briefing->seat;
    command.stage = 3;
    cr_assert_not(world_validate_command(world, &command, briefing, &error));
    cr_expect_str_eq(error.message, "command.stage must be within [0, 2]; got 3");

    command.stage = 2;
    cr_assert(world_validate_command(world, &command, briefing, &error));
    step_loop_apply_async_command(&loop, &command);
    cr_expect_str_eq(world_get_stage_name(world), "map");

    Shoal__Belief belief = SHOAL__BELIEF__INIT;
    belief.stage = 3;
    command = (command_t)SHOAL__COMMAND__INIT;
    command.belief = &belief;
    cr_assert_not(world_validate_command(world, &command, &episode->briefings[0], &error));
    cr_expect_str_eq(error.message, "command.belief.stage must be within [0, 2]; got 3");
}

Test(stage_names, a_faults_stage_is_one_of_the_coordinators) {
    const scenario_t *scenario =
        fixture_open_builtin("capture", "faults=[{stage: Track}]")->runner.scenario;
    cr_expect_eq(scenario->world->faults.items[0].stage_index, 3);
    cr_expect_str_eq(
        fixture_get_load_error("faults: [{stage: map}]"),
        "test.yaml:1: faults.0.stage: expected none, ferry, search, track or capture, found `map`");
}
