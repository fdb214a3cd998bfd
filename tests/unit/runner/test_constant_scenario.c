// A loaded scenario is constant: episodes run while its memory is write-protected, and threads that
// share it get the digests of a single thread.
#include "runner/rl_episode.h"
#include "runner/summary.h"
#include "tests/support/simulation_fixture.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

enum { SCENARIO_BUFFER_BYTES = 256 << 20, THREAD_COUNT = 4, SEED_COUNT = 3 };

static const char *const builtin_names[] = {"mission", "capture",    "surround", "patrol",
                                            "follow",  "follow-six", "survey",   "coastal"};

// Loads `source` into pages of its own, and makes them read-only. The arena's header is there too,
// so even an allocation faults. The pages stay mapped until the test's process exits.
static const scenario_t *load_protected(scenario_source_t source) {
    void *buffer = mmap(NULL, SCENARIO_BUFFER_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    cr_assert_neq(buffer, MAP_FAILED);
    error_info_t error;
    const scenario_t *scenario =
        scenario_load_in_arena(arena_new_in_buffer(buffer, SCENARIO_BUFFER_BYTES), &source, &error);
    cr_assert(scenario, "%s", error.message);
    cr_assert_eq(mprotect(buffer, SCENARIO_BUFFER_BYTES, PROT_READ), 0);
    return scenario;
}

// `overrides` is a comma-separated list of KEY=VALUE.
static scenario_source_t read_builtin(const char *name, const char *overrides) {
    scenario_source_t source = {.name = FORMAT("configs/%s.yaml", name),
                                .overrides = options_split_list(get_test_arena(), overrides)};
    error_info_t error;
    cr_assert(scenario_read(get_test_arena(), &source, &error), "%s", error.message);
    return source;
}

// Returns the result of a whole episode, of which only the scalar members and the digest remain
// valid. The digest is empty if the episode cannot start.
static run_result_t run_episode(const scenario_t *scenario, uint64_t seed, const model_t *model) {
    runner_t runner = {.scenario = scenario};
    error_info_t error;
    if (!runner_reset(&runner, seed, &error))
        return (run_result_t){0};
    if (model)
        episode_override_model(runner.episode, model);
    runner_advance_to_seat(&runner, NO_SEAT);
    run_result_t result = runner_finish(&runner);
    runner_close(&runner);
    return result;
}

Test(constant_scenario, an_allocation_in_the_protected_arena_faults, .signal = SIGSEGV) {
    const scenario_t *scenario = load_protected(read_builtin("patrol", "duration_s=1"));
    signal(SIGSEGV, SIG_DFL); // replaces a sanitizer's handler
    arena_alloc(scenario->arena, 1, 1);
}

Test(constant_scenario, builtin_scenarios_run_to_the_end_while_write_protected) {
    for (size_t i = 0; i < COUNT_OF(builtin_names); i++) {
        scenario_source_t source = read_builtin(builtin_names[i], "seed=1");
        const scenario_t *scenario = load_protected(source);
        runner_t runner = {.scenario = scenario};
        error_info_t error;
        cr_assert(runner_reset(&runner, 1, &error), "%s", error.message);
        runner_advance_to_seat(&runner, NO_SEAT);
        run_result_t result = runner_finish(&runner);
        cr_expect_eq(result.score.outcome, OUTCOME_SUCCESS, "%s", builtin_names[i]);
        const char *yaml = scenario_to_yaml(get_test_arena(), scenario);
        cr_expect(
            strstr(summary_to_json(get_test_arena(), scenario, yaml, &result, 0), result.digest));
        runner_close(&runner);
    }
}

Test(constant_scenario, an_error_from_a_seed_goes_to_the_caller) {
    // One case for each reporter: the obstacle generator, a route planner and the coordinator.
    static const struct {
        const char *yaml, *expected_message;
    } cases[] = {{"vehicles: [{id: a}]\nobstacles: {random: {count: 500, min_radius_m: 900, "
                  "max_radius_m: 900}}\n",
                  "test.yaml:2: obstacles.random: expected obstacles that fit"},
                 {"obstacles: {list: [{north_m: 500, east_m: 0, radius_m: 100}]}\nvehicles:\n- id: "
                  "a\n  behaviour: waypoints\n  waypoints: [{north_m: 500, east_m: 0}]\n",
                  "test.yaml:5: vehicles.0.waypoints.0: expected"},
                 {"area: {south_m: -500, north_m: 9000, west_m: -500, east_m: 500}\nsearch_area: "
                  "{south_m: 7000, north_m: 8000, west_m: -500, east_m: 500}\n"
                  "obstacles: {list: [{north_m: 3000, east_m: 0, radius_m: 1500}]}\ntarget: "
                  "{motion: zigzag}\nvehicles: [{id: a, count: 4, behaviour: mission}]\n",
                  "test.yaml:2: search_area: "}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const scenario_t *scenario = load_protected((scenario_source_t){
            .path = "test.yaml", .text = cases[i].yaml, .size = strlen(cases[i].yaml)});
        error_info_t error = {0};
        cr_assert_null(episode_new(scenario, 1, &error), "case %zu", i);
        cr_expect_eq(error.exit_status, EXIT_BAD_INPUT);
        cr_expect_eq(strstr(error.message, cases[i].expected_message), error.message, "%s",
                     error.message);
    }
}

static bool inject_fault(world_t *world, const char *settings, error_info_t *error) {
    string_list_t list = options_split_list(get_test_arena(), settings);
    Shoal__Intervention intervention = SHOAL__INTERVENTION__INIT;
    intervention.kind = INTERVENTION(FAULT);
    intervention.settings = (char **)list.items;
    intervention.n_settings = list.count;
    return world_apply_intervention(world, &intervention, error);
}

Test(constant_scenario, live_faults_are_applied_and_rejected_while_write_protected) {
    const scenario_t *scenario = load_protected(read_builtin("patrol", "duration_s=120"));
    runner_t runner = {.scenario = scenario};
    error_info_t error;
    cr_assert(runner_reset(&runner, 1, &error), "%s", error.message);
    const observation_t *observation = runner_advance_to_seat(&runner, 0);
    cr_assert(runner_submit_command(
        &runner, episode_compute_command(runner.episode, 0, observation), &error));

    world_t *world = runner.episode->world;
    cr_expect_not(inject_fault(world, "kind=kill,vehicles=[absent]", &error));
    cr_expect(strstr(error.message, "absent"), "%s", error.message);
    cr_assert(
        inject_fault(world, FORMAT("kind=kill,vehicles=[%s]", scenario->briefings->ids[1]), &error),
        "%s", error.message);
    runner_advance_to_seat(&runner, NO_SEAT);
    cr_expect(world_get_state(world)->bodies[1].is_lost);
    runner_finish(&runner);
    runner_close(&runner);
}

Test(constant_scenario, learners_run_while_write_protected) {
    const scenario_t *scenario = load_protected(read_builtin("capture", "duration_s=120"));
    rl_episode_t rl_episode = {0};
    error_info_t error;
    cr_assert(rl_episode_reset(&rl_episode, scenario, 1, (const uint32_t[]){0, 1}, 2, &error), "%s",
              error.message);
    size_t step_count = 0;
    for (; !rl_episode.is_done; step_count++)
        cr_assert(rl_episode_advance(&rl_episode, &error), "%s", error.message);
    cr_expect_gt(step_count, 1);
    rl_episode_close(&rl_episode);
}

Test(constant_scenario, a_model_override_affects_only_its_episode) {
    const scenario_t *scenario =
        load_protected(read_builtin("capture", "capture.policy=ddpg,duration_s=120"));
    const scenario_t *reference = load_protected(
        read_builtin("capture", "capture.policy=ddpg,duration_s=120,capture.model=surround.model"));
    const model_t *model = model_list_find(&reference->models.loaded, "policy");
    run_result_t original = run_episode(scenario, 1, NULL);
    run_result_t overridden = run_episode(scenario, 1, model);
    run_result_t expected = run_episode(reference, 1, NULL);
    run_result_t repeated = run_episode(scenario, 1, NULL);
    cr_expect_str_neq(overridden.digest, original.digest);
    cr_expect_str_eq(overridden.digest, expected.digest);
    cr_expect_str_eq(repeated.digest, original.digest);
}

typedef struct {
    const scenario_t *scenario;
    pthread_t thread;
    run_result_t results[SEED_COUNT];
} episode_thread_t;

static void *run_seeds(void *context) {
    episode_thread_t *thread = context;
    for (size_t i = 0; i < SEED_COUNT; i++)
        thread->results[i] = run_episode(thread->scenario, i + 1, NULL);
    return NULL;
}

Test(constant_scenario, threads_that_share_a_scenario_get_the_single_threaded_digests) {
    for (size_t i = 0; i < COUNT_OF(builtin_names); i++) {
        scenario_source_t source = read_builtin(builtin_names[i], "duration_s=100");
        error_info_t error;
        episode_thread_t expected = {.scenario = scenario_load(&source, &error)};
        cr_assert(expected.scenario, "%s", error.message);
        run_seeds(&expected);
        scenario_destroy(&expected.scenario);

        const scenario_t *shared_scenario = load_protected(source);
        episode_thread_t threads[THREAD_COUNT];
        for (size_t j = 0; j < THREAD_COUNT; j++) {
            threads[j].scenario = shared_scenario;
            cr_assert_eq(pthread_create(&threads[j].thread, NULL, run_seeds, &threads[j]), 0);
        }
        for (size_t j = 0; j < THREAD_COUNT; j++) {
            pthread_join(threads[j].thread, NULL);
            for (size_t k = 0; k < SEED_COUNT; k++) {
                cr_expect_str_not_empty(expected.results[k].digest);
                cr_expect_str_eq(threads[j].results[k].digest, expected.results[k].digest,
                                 "%s, seed %zu", builtin_names[i], k + 1);
            }
        }
    }
}
