#include "tests/support/test_controller.h"

#include <string.h>

static void send_traffic(simulation_fixture_t *fixture, const observation_t *observation,
                         command_builder_t *builder) {
    test_traffic_t *traffic = fixture->controller_state;
    for (size_t i = 0; i < observation->n_receptions; i++)
        *LIST_PUSH(get_test_arena(), traffic->receptions) = *observation->receptions[i];
    if (builder->command.seat >= traffic->sender_count) {
        builder->command.wake_on_packet = true;
        return;
    }

    // A sender wakes once per period, and queues all the packets of that period.
    double period_fraction = traffic->is_poisson ? rng_exponential(&traffic->rng) : 0;
    while (period_fraction < 1) {
        double send_time_s = observation->time_s + period_fraction * traffic->period_s;
        memset(command_add_transmission(builder, send_time_s, traffic->packet_bytes), 0,
               traffic->packet_bytes);
        period_fraction += traffic->is_poisson ? rng_exponential(&traffic->rng) : 1;
    }
    command_request_wake(builder, observation->time_s + traffic->period_s);
}

test_traffic_t *test_controller_send_traffic(simulation_fixture_t *fixture,
                                             test_traffic_t traffic) {
    traffic.rng = rng_create_stream(1, "traffic", "");
    fixture->controller = send_traffic;
    fixture->controller_state = arena_copy(get_test_arena(), &traffic, sizeof traffic);
    return fixture->controller_state;
}

static void log_observation(simulation_fixture_t *fixture, const observation_t *observation,
                            command_builder_t *builder) {
    observation_log_t *observations = fixture->controller_state;
    if (builder->command.seat)
        return;
    for (size_t i = 0; i < observation->n_contacts; i++)
        *LIST_PUSH(get_test_arena(), observations->contacts) = *observation->contacts[i];
    *LIST_PUSH(get_test_arena(), observations->fixes) = *observation->navigation;
    observations->ping_count += observation->pings;
    command_set_sonar(builder, true);
    command_request_wake(builder, 0);
}

observation_log_t *test_controller_log_observations(simulation_fixture_t *fixture) {
    fixture->controller = log_observation;
    fixture->controller_state = ARENA_NEW(get_test_arena(), observation_log_t, 1);
    return fixture->controller_state;
}
