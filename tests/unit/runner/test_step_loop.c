// The step loop: the order of its callbacks, and suspension and resumption at each of them.
#include "tests/support/simulation_fixture.h"

#include <string.h>

enum { MAX_SEATS = 16 };

// Runs the built-in participants, and logs each callback.
typedef struct {
    episode_t *episode;
    const command_t *commands[MAX_SEATS];
    const char *trace;     // NULL to log nothing
    int suspension_period; // every this many callbacks, one suspends the loop; 0 for never
    int call_count;
} test_driver_t;

static bool log_call(test_driver_t *driver, const char *name, uint32_t seat) {
    if (driver->trace)
        driver->trace =
            FORMAT("%s%s%s ", driver->trace, name, seat == NO_SEAT ? "" : FORMAT("%u", seat));
    driver->call_count++;
    return !driver->suspension_period || driver->call_count % driver->suspension_period != 0;
}

static bool before_advance(void *context) {
    return log_call(context, "before", NO_SEAT);
}

static void after_advance(void *context) {
    log_call(context, "after", NO_SEAT);
}

static bool on_observation(void *context, uint32_t seat, const observation_t *observation) {
    test_driver_t *driver = context;
    driver->commands[seat] = episode_compute_command(driver->episode, seat, observation);
    return log_call(driver, "observe", seat);
}

static bool poll_barrier(void *context) {
    return log_call(context, "barrier", NO_SEAT);
}

static bool get_command(void *context, uint32_t seat, const command_t **command) {
    test_driver_t *driver = context;
    *command = driver->commands[seat];
    return log_call(driver, "command", seat);
}

static step_driver_t get_callbacks(test_driver_t *driver, bool has_barrier) {
    return (step_driver_t){.context = driver,
                           .before_advance = before_advance,
                           .after_advance = after_advance,
                           .on_observation = on_observation,
                           .poll_barrier = has_barrier ? poll_barrier : NULL,
                           .get_command = get_command};
}

static episode_t *open_two_vehicles(void) {
    return fixture_open("vehicles: [{id: a}, {id: b, start: {east_m: 50}}]")->runner.episode;
}

static const char *trace_first_tick(bool has_barrier) {
    test_driver_t driver = {.episode = open_two_vehicles(), .trace = ""};
    step_driver_t callbacks = get_callbacks(&driver, has_barrier);
    cr_assert(step_loop_run(&driver.episode->loop, &callbacks, 0));
    cr_expect_eq(world_get_state(driver.episode->world)->tick, 0);
    return driver.trace;
}

Test(step_loop, applies_each_command_before_the_next_observation_without_a_barrier) {
    cr_expect_str_eq(trace_first_tick(false),
                     "before after observe0 command0 observe1 command1 observe2 command2 ");
}

Test(step_loop, observes_every_seat_before_any_command_with_a_barrier) {
    cr_expect_str_eq(trace_first_tick(true),
                     "before after observe0 observe1 observe2 barrier command0 command1 command2 ");
}

Test(step_loop, resumes_after_a_submitted_command_and_after_discarded_seats) {
    test_driver_t driver = {.episode = open_two_vehicles(), .trace = "", .suspension_period = 4};
    step_driver_t callbacks = get_callbacks(&driver, false);
    step_loop_t *loop = &driver.episode->loop;
    cr_assert_not(step_loop_run(loop, &callbacks, 0));
    cr_expect_eq(step_loop_get_pending_seat(loop, 0), 0);
    step_loop_submit_command(loop, driver.commands[0]);
    cr_expect_eq(step_loop_get_pending_seat(loop, 1), 2);
    cr_expect_eq(step_loop_get_pending_seat(loop, 2), NO_SEAT);

    step_loop_discard_pending_seats(loop);
    cr_expect(step_loop_run(loop, &callbacks, 0));
    cr_expect_str_eq(driver.trace, "before after observe0 command0 ");
    cr_expect_eq(world_finish(loop->world, "").decision_count, 1);
}

Test(step_loop, gives_one_digest_for_any_order_and_suspension_pattern) {
    simulation_fixture_t *fixture = fixture_open_builtin("capture", "duration_s=60");
    run_result_t expected = fixture_run_to_end(fixture);
    uint64_t seed = (uint64_t)fixture->runner.scenario->header->seed;
    cr_assert_leq(fixture->runner.episode->seat_count, MAX_SEATS);

    // Bit 0 selects the barrier, and bit 1 switches the order at every suspension.
    for (int mode = 0; mode < 4; mode++) {
        for (int period = 2; period <= 7; period++) {
            fixture_reset(fixture, seed);
            test_driver_t driver = {.episode = fixture->runner.episode,
                                    .suspension_period = period};
            bool has_barrier = mode & 1;
            step_driver_t callbacks = get_callbacks(&driver, has_barrier);
            while (!step_loop_run(&driver.episode->loop, &callbacks, NO_TICK_LIMIT)) {
                if (mode & 2)
                    has_barrier = !has_barrier;
                callbacks = get_callbacks(&driver, has_barrier);
            }
            run_result_t result = runner_finish(&fixture->runner);
            cr_expect_str_eq(result.digest, expected.digest, "mode %d, period %d", mode, period);
            cr_expect_eq(result.decision_count, expected.decision_count);
        }
    }
}
