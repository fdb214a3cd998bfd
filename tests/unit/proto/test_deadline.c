// Deadlines, and the clock that excludes stalls.
#include "proto/transport/deadline.h"
#include "tests/support/expect.h"

Test(deadline, starts_at_the_first_poll_and_restarts_when_cleared) {
    int64_t deadline_ms = DEADLINE_UNSET;
    cr_assert_not(deadline_poll(&deadline_ms, 5000, 1000));
    cr_assert_not(deadline_poll(&deadline_ms, 5999, 1000));
    cr_assert(deadline_poll(&deadline_ms, 6000, 1000));
    deadline_ms = DEADLINE_UNSET;
    cr_assert_not(deadline_poll(&deadline_ms, 6000, 0.5));
    cr_assert(deadline_poll(&deadline_ms, 6001, 0.5));
}

Test(deadline, periodic_deadline_expires_once_per_interval) {
    int64_t deadline_ms = DEADLINE_UNSET;
    for (int64_t now_ms = 0; now_ms < 1000; now_ms += 50)
        cr_assert_eq(deadline_poll_periodic(&deadline_ms, now_ms, 100, 300), now_ms % 300 == 100);
}

Test(deadline, clock_counts_jitter_but_not_a_stall) {
    active_clock_t clock = active_clock_start(250, 7000);
    cr_assert_eq(active_clock_update(&clock, 7250), 250);
    cr_assert_eq(active_clock_update(&clock, 7580), 580);
    cr_assert_eq(active_clock_update(&clock, 900000), 580);
    cr_assert_eq(active_clock_update(&clock, 900250), 830);
}

Test(deadline, clock_advances_when_every_update_is_late) {
    active_clock_t clock = active_clock_start(250, 0);
    for (int64_t i = 0; i < 5; i++)
        cr_assert_eq(active_clock_update(&clock, (uint64_t)(i + 1) * 1000), i * 250);
}
