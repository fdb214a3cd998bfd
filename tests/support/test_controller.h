// Test doubles for a vehicle's software, which generate traffic or record observations.
#pragma once

#include "core/rng.h"
#include "tests/support/simulation_fixture.h"

typedef struct {
    uint32_t sender_count; // vehicles with a lower index transmit
    size_t packet_bytes;
    double period_s;
    bool is_poisson; // exponential intervals, with a mean of `period_s`

    rng_t rng;
    LIST_OF(reception_t) receptions; // by all vehicles; the payloads are not valid
} test_traffic_t;

// Installs a controller that sends `traffic`. Returns the copy in which receptions are recorded.
test_traffic_t *test_controller_send_traffic(simulation_fixture_t *fixture, test_traffic_t traffic);

// The observations of the first vehicle, which wakes at every tick with its sonar on.
typedef struct {
    LIST_OF(contact_t) contacts;
    LIST_OF(navigation_t) fixes;
    size_t ping_count;
} observation_log_t;

// Installs a controller that fills the returned log.
observation_log_t *test_controller_log_observations(simulation_fixture_t *fixture);
