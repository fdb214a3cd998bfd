// The stage state machine, the mission's stages, and the coordinator registry.
#include "coordinator/coordinator.h"
#include "coordinator/mission_state_machine.h"
#include "coordinator/stages/stages.h"
#include "tests/support/simulation_fixture.h"

#include <strings.h>

static mission_state_machine_t *create_machine(const mission_t *mission,
                                               const mission_stage_t *const *stages) {
    initial_plan_t *initial_plan = ARENA_NEW(get_test_arena(), initial_plan_t, 1);
    cr_assert(route_scheduler_build_initial_plan(get_test_arena(), mission, initial_plan,
                                                 &(error_info_t){0}));
    return mission_state_machine_new(get_test_arena(), mission, initial_plan, stages, 0);
}

// Returns the stage index that the machine declares, or 0 if the stage does not change.
static uint32_t update_machine(mission_state_machine_t *machine, Shoal__StatusReport status_report,
                               double now_s) {
    command_builder_t builder = {.arena = get_test_arena()};
    observation_t observation = SHOAL__OBSERVATION__INIT;
    command_begin(&builder, 0, &observation);
    mission_state_machine_update(machine, &status_report, now_s, &builder);
    return builder.command.stage;
}

static const Shoal__StatusReport empty_report = SHOAL__STATUS_REPORT__INIT;
static const mission_stage_t first_stage;
static const mission_stage_t *last_previous_stage;

static void record_entry(stage_context_t *context, const mission_stage_t *previous_stage,
                         double now_s) {
    cr_expect_eq(context->stage_start_s, now_s);
    last_previous_stage = previous_stage;
}

// Completes after 10 s, and returns to the first stage if it is still active after 100 s.
static stage_result_t update_timed_stage(stage_context_t *context, double now_s) {
    double elapsed_s = now_s - context->stage_start_s;
    return (stage_result_t){.is_complete = elapsed_s >= 10,
                            .next_stage = elapsed_s >= 100 ? &first_stage : NULL};
}

static const mission_stage_t first_stage = {
    .name = "first", .enter = record_entry, .update = update_timed_stage};
static const mission_stage_t second_stage = {
    .name = "second", .enter = record_entry, .update = update_timed_stage};

Test(stages, the_state_machine_runs_any_list_of_stages) {
    const mission_stage_t *const stages[] = {&first_stage, &second_stage, NULL};
    mission_state_machine_t *machine =
        create_machine(fixture_build_mission(fixture_open_builtin("mission")), stages);
    cr_expect_eq(update_machine(machine, empty_report, 0), 1);
    cr_expect_eq(update_machine(machine, empty_report, 5), 0);
    cr_expect_null(last_previous_stage);
    cr_expect_eq(update_machine(machine, empty_report, 10), 2);
    cr_expect_eq(last_previous_stage, &first_stage);

    // The last stage continues after its completion, until it names a next stage.
    cr_expect_eq(update_machine(machine, empty_report, 20), 0);
    cr_expect_eq(update_machine(machine, empty_report, 110), 1);
    cr_expect_eq(last_previous_stage, &second_stage);
}

// Returns the stage index in which a new leader resumes from these orders at 100 s.
static uint32_t get_resumed_stage(const mission_t *mission, route_order_t route,
                                  task_order_t task) {
    uint8_t route_bytes[MISSION_MAX_MESSAGE_BYTES], task_bytes[MISSION_MAX_MESSAGE_BYTES];
    Shoal__StatusReport status_report = empty_report;
    status_report.took_lead = true;
    bitstream_t bits = bitstream_make_writer(route_bytes, sizeof route_bytes);
    cr_assert(mission_code_route_order(&bits, mission, &route));
    status_report.route = (bytes_t){bitstream_get_byte_count(&bits), route_bytes};
    bits = bitstream_make_writer(task_bytes, sizeof task_bytes);
    cr_assert(mission_code_task_order(&bits, mission, &task, 100));
    status_report.task = (bytes_t){bitstream_get_byte_count(&bits), task_bytes};
    return update_machine(create_machine(mission, mission_stages), status_report, 100);
}

Test(stages, a_new_leader_resumes_in_the_stage_of_its_orders) {
    const mission_t *mission = fixture_build_mission(fixture_open_builtin("mission"));
    route_order_t route = {.leg_count = 1, .legs = {{.straight_m = 5000}}};
    task_order_t task = {.stage = STAGE(SEARCH), .target.time_s = 100};
    cr_expect_eq(get_resumed_stage(mission, route, task), STAGE(FERRY));
    route.is_searching = true;
    cr_expect_eq(get_resumed_stage(mission, route, task), STAGE(SEARCH));
    task.member_count = 1;
    task.stage = STAGE(TRACK);
    cr_expect_eq(get_resumed_stage(mission, route, task), STAGE(TRACK));
    task.stage = STAGE(CAPTURE);
    cr_expect_eq(get_resumed_stage(mission, route, task), STAGE(CAPTURE));
}

Test(stages, each_first_stage_declares_its_value_in_the_wire_enum) {
    cr_expect_null(mission_stages_get_name(0));
    cr_expect_null(mission_stages_get_name(shoal__stage__descriptor.n_values));
    for (uint32_t stage_index = 1; stage_index < shoal__stage__descriptor.n_values; stage_index++) {
        const char *name = mission_stages_get_name(stage_index);
        cr_assert(name);
        cr_expect_eq(
            strcasecmp(FORMAT("STAGE_%s", name), shoal__stage__descriptor.values[stage_index].name),
            0);
        const mission_t *mission = fixture_build_mission(
            fixture_open_builtin("mission", FORMAT("mission.first_stage=%s", name)));
        cr_expect_eq(update_machine(create_machine(mission, mission_stages), empty_report, 0),
                     stage_index);
    }
}

static const char *get_coordinator_name(const char *scenario_name) {
    const episode_t *episode = fixture_open_builtin(scenario_name)->runner.episode;
    return coordinator_select(&episode->briefings[episode->seat_count - 1])->name;
}

Test(stages, the_briefing_selects_the_coordinator) {
    cr_expect_str_eq(get_coordinator_name("capture"), "mission");
    cr_expect_str_eq(get_coordinator_name("patrol"), "idle");
}
