// A stationary follower and leader, for measuring the errors of the follower's sensors.
#pragma once

#include "tests/support/test_controller.h"

// Opens a scenario whose first vehicle faces north, with its leader at `range_m` and `bearing_deg`.
// `follower_yaml` adds keys to that vehicle, and `extra_yaml` to the scenario.
simulation_fixture_t *open_stationary_pair(double range_m, double bearing_deg,
                                           const char *follower_yaml, const char *extra_yaml);

// Runs to the end and returns the first vehicle's observations.
observation_log_t *run_and_log_observations(simulation_fixture_t *fixture);

// Expects `errors` to be uniformly distributed within +/- `bound`.
void expect_uniform(const double *errors, size_t count, double bound);

// Expects `field` of the items of `list` to be uniform within `bound` of `true_value`, modulo 360.
#define EXPECT_UNIFORM_FIELD(list, field, true_value, bound)                                       \
    do {                                                                                           \
        double *errors = ARENA_NEW(get_test_arena(), double, (list).count);                        \
        for (size_t i = 0; i < (list).count; i++)                                                  \
            errors[i] = remainder((list).items[i].field - (true_value), 360);                      \
        expect_uniform(errors, (list).count, bound);                                               \
    } while (0)
