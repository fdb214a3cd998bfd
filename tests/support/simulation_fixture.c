#include "tests/support/simulation_fixture.h"

#include "core/os/files.h"
#include "proto/briefing.h"

#include <stdarg.h>
#include <string.h>

static arena_t *arena;
static simulation_fixture_t *last_fixture;

static void free_fixtures(void) {
    for (simulation_fixture_t *fixture = last_fixture; fixture; fixture = fixture->previous) {
        runner_close(&fixture->runner);
        scenario_destroy(&fixture->runner.scenario);
    }
    arena_destroy(&arena);
}

arena_t *get_test_arena(void) {
    if (!arena) {
        arena = arena_new();
        atexit(free_fixtures);
    }
    return arena;
}

static void log_event(void *context, const char *kind, const char *id, const char *detail) {
    simulation_fixture_t *fixture = context;
    *LIST_PUSH(arena, fixture->events) = (logged_event_t){
        fixture->state->time_s, FORMAT("%s", kind), FORMAT("%s", id), FORMAT("%s", detail)};
}

static void log_passage(void *context, const Shoal__Passage *passage) {
    *LIST_PUSH(arena, ((simulation_fixture_t *)context)->passages) = *passage;
}

void fixture_reset(simulation_fixture_t *fixture, uint64_t seed) {
    error_info_t error;
    cr_assert(runner_reset(&fixture->runner, seed, &error), "%s", error.message);
    fixture->world = fixture->runner.episode->world;
    fixture->state = world_get_state(fixture->world);
    fixture->passages.count = fixture->events.count = 0;
    world_set_observer(fixture->world, (world_observer_t){fixture, log_event, log_passage});
}

static simulation_fixture_t *load_fixture(const char *path, const char *yaml,
                                          string_list_t overrides, error_info_t *error) {
    scenario_source_t source = {
        .path = path, .text = yaml, .size = strlen(yaml), .overrides = overrides};
    simulation_fixture_t *fixture = ARENA_NEW(get_test_arena(), simulation_fixture_t, 1);
    fixture->previous = last_fixture;
    last_fixture = fixture;
    fixture->builder = (command_builder_t){.arena = arena, .max_packet_bytes = MAX_PACKET_BYTES};
    fixture->runner.scenario = scenario_load(&source, error);
    return fixture;
}

static simulation_fixture_t *open_fixture(const char *path, const char *yaml,
                                          string_list_t overrides) {
    error_info_t error;
    simulation_fixture_t *fixture = load_fixture(path, yaml, overrides, &error);
    cr_assert(fixture->runner.scenario, "%s", error.message);
    fixture_reset(fixture, (uint64_t)fixture->runner.scenario->header->seed);
    return fixture;
}

simulation_fixture_t *fixture_open(const char *format, ...) {
    char *yaml;
    va_list arguments;
    va_start(arguments, format);
    cr_assert(vasprintf(&yaml, format, arguments) >= 0);
    va_end(arguments);
    const char *yaml_copy = FORMAT("%s", yaml);
    free(yaml);
    return open_fixture("test.yaml", yaml_copy, (string_list_t){0});
}

simulation_fixture_t *fixture_open_with_overrides(const char *name, const char **overrides) {
    const char *path = FORMAT("configs/%s.yaml", name);
    error_info_t error;
    size_t size;
    const char *yaml = files_read_all(arena, path, 1 << 20, &size, &error);
    cr_assert(yaml, "%s", error.message);
    string_list_t override_list = {.items = overrides};
    while (overrides[override_list.count])
        override_list.count++;
    return open_fixture(path, yaml, override_list);
}

const char *fixture_get_load_error(const char *yaml) {
    error_info_t error;
    simulation_fixture_t *fixture = load_fixture("test.yaml", yaml, (string_list_t){0}, &error);
    cr_assert(!fixture->runner.scenario || !runner_reset(&fixture->runner, 1, &error),
              "accepted: %s", yaml);
    cr_expect_eq(error.exit_status, EXIT_BAD_INPUT);
    return FORMAT("%s", error.message);
}

static const command_t *get_participant_command(simulation_fixture_t *fixture, uint32_t seat) {
    episode_t *episode = fixture->runner.episode;
    const observation_t *observation = episode->loop.observation;
    if (!fixture->controller || seat == fixture->state->vehicle_count)
        return episode_compute_command(episode, seat, observation);
    command_begin(&fixture->builder, seat, observation);
    fixture->controller(fixture, observation, &fixture->builder);
    return &fixture->builder.command;
}

// Asserts that each command passes the validation that applies to another process's commands.
static bool get_validated_command(void *context, uint32_t seat, const command_t **command) {
    simulation_fixture_t *fixture = context;
    *command = get_participant_command(fixture, seat);
    error_info_t error;
    if (!world_validate_command(fixture->world, *command, &fixture->runner.episode->briefings[seat],
                                &error))
        cr_assert_fail("seat %u at %g s: %s", seat, fixture->state->time_s, error.message);
    return true;
}

bool fixture_step(simulation_fixture_t *fixture) {
    step_loop_t *loop = &fixture->runner.episode->loop;
    const step_driver_t driver = {.context = fixture, .get_command = get_validated_command};
    step_loop_run(loop, &driver, fixture->state->tick + 1);
    return !loop->is_finished;
}

void fixture_run_until(simulation_fixture_t *fixture, double time_s) {
    int64_t end_tick = time_to_tick_ceil(time_s, fixture->state->step_s);
    while (fixture->state->tick < end_tick && fixture_step(fixture))
        ;
    if (fixture->state->tick != end_tick)
        cr_assert_fail("the run is at %g s, not %g s", fixture->state->time_s, time_s);
}

run_result_t fixture_run_to_end(simulation_fixture_t *fixture) {
    while (fixture_step(fixture))
        ;
    return runner_finish(&fixture->runner);
}

size_t fixture_count_events(const simulation_fixture_t *fixture, const char *kind, const char *id) {
    size_t count = 0;
    for (size_t i = 0; i < fixture->events.count; i++)
        count += strcmp(fixture->events.items[i].kind, kind) == 0 &&
                 (!id || strcmp(fixture->events.items[i].id, id) == 0);
    return count;
}

mission_t *fixture_build_mission(const simulation_fixture_t *fixture) {
    static error_info_t error;
    const briefing_t *briefing = &fixture->runner.episode->briefings[fixture->state->vehicle_count];
    settings_scope_t *scope = briefing_open_settings(arena, briefing, &error);
    const mac_settings_t *mac = settings_bind(scope, mac_keys, sizeof *mac);
    const mission_settings_t *settings = settings_bind(scope, mission_keys, sizeof *settings);
    cr_assert(mac && settings, "%s", error.message);
    mission_t mission = mission_from_briefing(arena, briefing, settings, &mac->mac);
    return arena_copy(arena, &mission, sizeof mission);
}
