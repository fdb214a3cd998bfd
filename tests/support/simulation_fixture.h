// Runs a scenario tick by tick in the test's process, and logs its events and packets. Each test
// has its own process, and all fixtures are freed when it exits.
#pragma once

#include "agents/planning/mission/mission_config.h"
#include "proto/command.h"
#include "runner/runner.h"
#include "tests/support/expect.h"

typedef struct {
    double time_s;
    const char *kind, *id, *detail;
} logged_event_t;

typedef struct simulation_fixture simulation_fixture_t;

// Builds the command of every vehicle, instead of the vehicle's behaviour.
typedef void test_controller_t(simulation_fixture_t *fixture, const observation_t *observation,
                               command_builder_t *builder);

struct simulation_fixture {
    runner_t runner;
    world_t *world;
    const world_state_t *state;

    test_controller_t *controller; // NULL for the built-in behaviours
    void *controller_state;
    command_builder_t builder;

    LIST_OF(Shoal__Passage) passages;
    LIST_OF(logged_event_t) events;

    simulation_fixture_t *previous; // the fixture that this test opened before
};

// Returns an arena that is valid until the test ends.
arena_t *get_test_arena(void);
#define FORMAT(...) arena_printf(get_test_arena(), __VA_ARGS__)

// Opens the scenario whose YAML text `format` gives. Fails the test if it is invalid.
simulation_fixture_t *fixture_open(const char *format, ...) PRINTF_LIKE(1);

// Opens configs/NAME.yaml with any number of KEY=VALUE overrides.
#define fixture_open_builtin(name, ...)                                                            \
    fixture_open_with_overrides(name, (const char *[]){__VA_ARGS__ __VA_OPT__(, ) NULL})
simulation_fixture_t *fixture_open_with_overrides(const char *name, const char **overrides);

// Expects `yaml` to be rejected as bad input, and returns the error message.
const char *fixture_get_load_error(const char *yaml);

// Starts a new episode with `seed`, and clears the logs.
void fixture_reset(simulation_fixture_t *fixture, uint64_t seed);

// Runs one tick. Returns false once the run has finished.
bool fixture_step(simulation_fixture_t *fixture);

// Runs to `time_s`. Fails the test if the run finishes earlier.
void fixture_run_until(simulation_fixture_t *fixture, double time_s);

run_result_t fixture_run_to_end(simulation_fixture_t *fixture);

// The value of the metric `name` in a run_result_t, which need not be an lvalue.
#define GET_METRIC(result, name) ((result).score.metrics[metric_get_index(name)])

// Counts the events of `kind` for the body `id`, or for all bodies if `id` is NULL.
size_t fixture_count_events(const simulation_fixture_t *fixture, const char *kind, const char *id);

// Returns the mission configuration as the coordinator derives it from its briefing.
mission_t *fixture_build_mission(const simulation_fixture_t *fixture);
