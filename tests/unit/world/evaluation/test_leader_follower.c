// Tests the metrics of a leader-follower formation.
#include "tests/support/simulation_fixture.h"

#define PID_OVERRIDE "follow.policy=pid"

Test(leader_follower, metrics_match_errors_computed_from_tracks) {
    simulation_fixture_t *fixture = fixture_open_builtin("follow", PID_OVERRIDE);
    const body_t *leader = &fixture->state->bodies[0], *follower = leader + 1;
    double max_error_m[2] = {0}, max_error_deg[2] = {0}, last_turn_s = -INFINITY, frame_count = 0,
           in_view_count = 0;
    for (size_t waypoint_count = 0; fixture_step(fixture);) {
        vec_t offset = vec_sub(leader->position, follower->position);
        double now_s = fixture->state->time_s;
        double bearing_deg = degrees(wrap_rad(vec_bearing(offset) - follower->heading_rad));
        bool is_turning = now_s < last_turn_s + 30.05;
        if (now_s > 29.95) {
            max_error_m[is_turning] =
                max_abs_error(max_error_m[is_turning], vec_length(offset) - 3);
            max_error_deg[is_turning] = max_abs_error(max_error_deg[is_turning], bearing_deg + 60);
            frame_count += fixture->state->tick % 10 == 0;
            in_view_count += fixture->state->tick % 10 == 0 && fabs(bearing_deg) <= 60;
        }
        if (fixture_count_events(fixture, "waypoint", NULL) > waypoint_count) {
            waypoint_count++;
            last_turn_s = now_s;
        }
    }
    run_result_t result = fixture_run_to_end(fixture);
    expect_near(GET_METRIC(result, "straight_range_error_m"), max_error_m[0], 1e-9);
    expect_near(GET_METRIC(result, "straight_bearing_error_deg"), max_error_deg[0], 1e-9);
    expect_near(GET_METRIC(result, "turn_range_error_m"), max_error_m[1], 1e-9);
    expect_near(GET_METRIC(result, "turn_bearing_error_deg"), max_error_deg[1], 1e-9);
    expect_near(GET_METRIC(result, "leader_in_view"), in_view_count / frame_count, 0.01);
    expect_near(GET_METRIC(result, "formation_fitness"),
                1 / (1 + max_double(max_error_m[0], max_error_m[1]) / 20 +
                     max_double(max_error_deg[0], max_error_deg[1]) / 180),
                1e-9);

    // The run ends 3 m short of the last waypoint.
    cr_expect_eq(result.score.outcome, OUTCOME_SUCCESS);
    cr_expect_eq(fixture_count_events(fixture, "waypoint", "leader"), 5);
    expect_near(vec_distance(leader->position, (vec_t){100, 90}), 2.9, 0.25);
}
