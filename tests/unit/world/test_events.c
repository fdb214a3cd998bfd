#include "tests/support/simulation_fixture.h"
#include "world/events.h"

typedef struct {
    size_t *call_count; // Shared by all subscribers of a test.
    size_t call_number; // 1 for the first handler called; 0 if this one was not called.
    world_event_t event;
} event_log_t;

static void log_event(void *context, const world_event_t *event) {
    event_log_t *log = context;
    *log->call_count += 1;
    log->call_number = *log->call_count;
    log->event = *event;
}

Test(events, reach_only_the_subscribers_of_their_kind_in_order_of_subscription) {
    world_event_bus_t bus = {0};
    size_t call_count = 0;
    const world_event_kind_t kinds[] = {WORLD_EVENT_ALTITUDE_MINIMUM, WORLD_EVENT_GROUNDING,
                                        WORLD_EVENT_ALTITUDE_MINIMUM};
    event_log_t logs[COUNT_OF(kinds)];
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        logs[i] = (event_log_t){.call_count = &call_count};
        world_event_subscribe(get_test_arena(), &bus, kinds[i],
                              (world_event_subscriber_t){log_event, &logs[i]});
    }

    WORLD_EVENT_PUBLISH(&bus, WORLD_EVENT_COLLISION, .vehicle = 1);
    cr_expect_eq(call_count, 0);

    WORLD_EVENT_PUBLISH(&bus, WORLD_EVENT_ALTITUDE_MINIMUM, .vehicle = 3, .altitude_m = 2.5);
    cr_expect_eq(logs[0].call_number, 1);
    cr_expect_eq(logs[1].call_number, 0);
    cr_expect_eq(logs[2].call_number, 2);
    cr_expect_eq(logs[2].event.vehicle, 3);
    cr_expect_eq(logs[2].event.altitude_m, 2.5);
}
