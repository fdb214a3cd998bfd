// Tests on-board target prediction with delayed, out-of-order fixes.
#include "agents/tracking/target_predictor.h"
#include "tests/support/simulation_fixture.h"

enum { PING_COUNT = 150 };

static target_fix_t make_fix(int ping_index) {
    return (target_fix_t){ping_index, {20.0 * ping_index, 300 * sin(ping_index / 12.0)}, 10};
}

// Returns the final estimate when every second fix is a teammate's and arrives `delay_pings` late.
static target_estimate_t predict_target(const char *predictor_override, int delay_pings) {
    simulation_fixture_t *fixture = fixture_open_builtin("capture", predictor_override);
    mission_t mission = *fixture_build_mission(fixture);
    mission.briefing = &fixture->runner.episode->briefings[0];
    target_tracker_t *tracker = ARENA_NEW(get_test_arena(), target_tracker_t, 1);
    tracker_init(tracker, &mission, 0);
    target_predictor_t predictor = target_predictor_new(get_test_arena(), &mission);
    target_estimate_t estimate = {0};
    for (int ping_index = 0; ping_index < PING_COUNT + delay_pings; ping_index++) {
        if (ping_index % 2 == 0 && ping_index < PING_COUNT)
            tracker_add_fix(tracker, 0, make_fix(ping_index));
        if (ping_index >= delay_pings && (ping_index - delay_pings) % 2 == 1)
            tracker_add_fix(tracker, 1, make_fix(ping_index - delay_pings));
        estimate = target_predictor_predict(&predictor, tracker, &(kalman_t){0},
                                            5 * min_double(ping_index, PING_COUNT - 1));
    }
    return estimate;
}

Test(target_predictor, delayed_fixes_give_the_same_estimate) {
    static const char *const predictor_overrides[] = {"capture.predictor=lstm",
                                                      "capture.predictor=kalman",
                                                      "capture.predictor_model=lstm-paper.model"};
    for (size_t i = 0; i < COUNT_OF(predictor_overrides); i++) {
        target_estimate_t undelayed = predict_target(predictor_overrides[i], 0),
                          delayed = predict_target(predictor_overrides[i], 3);
        expect_near(vec_distance(undelayed.position, delayed.position), 0, 1e-9);
        expect_near(vec_distance(undelayed.velocity, delayed.velocity), 0, 1e-9);
        expect_between(vec_distance(undelayed.position, make_fix(PING_COUNT - 1).position), 0, 15);
    }
}
