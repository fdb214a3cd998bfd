// Tests the `survey` behaviour.
#include "tests/support/simulation_fixture.h"

#include <string.h>

#define GET_COVERAGE(result) GET_METRIC(result, "coverage")

// Formats `count` coordinates, alternately northings and eastings, as a `polygon` key.
static const char *format_polygon_yaml(const double *coordinates, size_t count) {
    const char *text = "";
    for (size_t i = 0; i < count; i += 2)
        text = FORMAT("%s{north_m: %g, east_m: %g},", text, coordinates[i], coordinates[i + 1]);
    return FORMAT("polygon: [%s]", text);
}

#define POLYGON(...)                                                                               \
    format_polygon_yaml((double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))
#define SQUARE_POLYGON POLYGON(0, 0, 600, 0, 600, 600, 0, 600)
#define CONCAVE_POLYGON                                                                            \
    POLYGON(0, 0, 900, 0, 900, 250, 250, 250, 250, 750, 900, 750, 900, 1000, 0, 1000)

static simulation_fixture_t *open_survey(int vehicle_count, const char *polygon_yaml,
                                         const char *survey_yaml, const char *extra_yaml) {
    return fixture_open(
        "{duration_s: 20000, survey: {%s, %s}, vehicles: [{count: %d, behaviour: survey, "
        "spacing_m: 80, start: {north_m: -300, east_m: 100}}], %s}",
        polygon_yaml, survey_yaml, vehicle_count, extra_yaml);
}

Test(survey, covers_concave_polygon_at_any_heading_and_formation) {
    static const char *const settings[] = {"",
                                           "heading_deg: 0",
                                           "heading_deg: 90",
                                           "heading_deg: 33",
                                           "formation: abreast",
                                           "formation: abreast, heading_deg: 120"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        run_result_t result = fixture_run_to_end(open_survey(
            3, CONCAVE_POLYGON, settings[i], "ocean: {current: {north_mps: 0.2, east_mps: 0.3}}"));
        cr_expect_eq(result.score.outcome, OUTCOME_SUCCESS, "%s", settings[i]);
        cr_expect_eq(result.score.collision_count, 0, "%s", settings[i]);
        expect_between(GET_COVERAGE(result), 0.999, 1);
    }
}

Test(survey, holds_lanes_narrower_than_the_turning_circle) {
    expect_between(
        GET_COVERAGE(fixture_run_to_end(open_survey(2, POLYGON(0, 0, 300, 0, 300, 200, 0, 200),
                                                    "swath_m: 15, overlap: 0.3", ""))),
        0.995, 1);
}

// The polygon's 0.575 square km take 11,275 m of lanes, or 7370 s.
Test(survey, duration_is_near_minimum_and_falls_with_fleet_size) {
    double single_vehicle_time_s =
        fixture_run_to_end(open_survey(1, CONCAVE_POLYGON, "", "")).sim_time_s;
    expect_between(single_vehicle_time_s, 7370, 1.4 * 7370);
    simulation_fixture_t *fixture = open_survey(4, CONCAVE_POLYGON, "", "");
    expect_between(fixture_run_to_end(fixture).sim_time_s, single_vehicle_time_s / 4,
                   single_vehicle_time_s / 2.8);
    for (int i = 1; i <= 4; i++)
        cr_expect_gt(fixture_count_events(fixture, "lane", FORMAT("auv-%d", i)), 1);
}

Test(survey, default_lanes_follow_the_longest_axis) {
    simulation_fixture_t *fixture =
        open_survey(1, POLYGON(0, 0, 600, 800, 680, 740, 80, -60), "", "");
    expect_between(GET_COVERAGE(fixture_run_to_end(fixture)), 0.999, 1);
    cr_expect_eq(fixture_count_events(fixture, "lane", NULL), 2);
}

Test(survey, line_abreast_keeps_its_shape_through_turns) {
    simulation_fixture_t *fixture =
        open_survey(4, SQUARE_POLYGON, "formation: abreast, heading_deg: 0",
                    "ocean: {current: {east_mps: 0.4}}");
    double max_error_m = 0;
    bool is_formed = false;
    while (fixture_step(fixture)) {
        const body_t *bodies = fixture->state->bodies;
        is_formed |= bodies->position.north > 0;
        for (size_t i = 1; is_formed && i < 4; i++) {
            vec_t offset = vec_sub(bodies[i].position, bodies[0].position);
            max_error_m =
                max_abs_error(max_abs_error(max_error_m, offset.north), remainder(offset.east, 51));
        }
    }
    cr_expect(is_formed);
    expect_between(max_error_m, 0, 5);
}

Test(survey, dense_launch_inside_the_polygon_has_no_collision) {
    for (int heading_deg = 0; heading_deg < 360; heading_deg += 60) {
        run_result_t result = fixture_run_to_end(fixture_open(
            "{duration_s: 5000, survey: {%s}, vehicles: [{count: 6, behaviour: survey, "
            "spacing_m: 50, "
            "start: {north_m: 300, east_m: 250, heading_deg: %d, speed_mps: 1.5}}]}",
            SQUARE_POLYGON, heading_deg));
        cr_expect_eq(result.score.outcome, OUTCOME_SUCCESS);
        expect_between(GET_METRIC(result, "min_separation_m"), 15, 50);
    }
}

// Eight circular obstacles enclose water that no vehicle can reach.
Test(survey, avoids_obstacles_and_skips_enclosed_water) {
    const char *obstacles_yaml = "";
    for (int i = 0; i < 8; i++)
        obstacles_yaml = FORMAT("%s{north_m: %g, east_m: %g, radius_m: 130},", obstacles_yaml,
                                700 + 300 * cos(i * PI / 4), 700 + 300 * sin(i * PI / 4));
    run_result_t result = fixture_run_to_end(open_survey(
        3, POLYGON(0, 0, 1400, 0, 1400, 1400, 0, 1400), "swath_m: 100, min_coverage: 0.8",
        FORMAT("obstacles: {list: [%s]}", obstacles_yaml)));
    cr_expect_eq(result.score.outcome, OUTCOME_SUCCESS);
    cr_expect_eq(result.score.collision_count, 0);
    expect_between(GET_COVERAGE(result), 0.8, 0.94);
}

Test(survey, outcome_reflects_the_required_coverage) {
    const char *kill_fault_yaml = "faults: [{kind: kill, vehicles: [auv-2], at_s: 600}]";
    run_result_t result = fixture_run_to_end(open_survey(2, SQUARE_POLYGON, "", kill_fault_yaml));
    cr_expect_eq(result.score.outcome, OUTCOME_FAILED);
    expect_between(GET_COVERAGE(result), 0.5, 0.7);
    cr_expect_eq(
        fixture_run_to_end(open_survey(2, SQUARE_POLYGON, "min_coverage: 0.5", kill_fault_yaml))
            .score.outcome,
        OUTCOME_SUCCESS);
    cr_expect_eq(fixture_run_to_end(open_survey(2, SQUARE_POLYGON, "", "faults: [{kind: sensor}]"))
                     .score.outcome,
                 OUTCOME_FAILED);
    cr_expect_eq(fixture_run_to_end(fixture_open_builtin("survey", "duration_s=100")).score.outcome,
                 OUTCOME_TIMEOUT);
}

Test(survey, navigation_drift_leaves_coverage_gaps) {
    run_result_t result =
        fixture_run_to_end(fixture_open("{duration_s: 9000, survey: {%s}, ocean: {current: "
                                        "{east_mps: 0.05}}, vehicles: [{behaviour: survey, "
                                        "navigation: {position: reckoned}}]}",
                                        SQUARE_POLYGON));
    cr_expect_eq(result.score.outcome, OUTCOME_FAILED);
    expect_between(GET_COVERAGE(result), 0.5, 0.9);
}

Test(survey, closed_ring_is_equivalent_to_open_ring) {
    run_result_t open_ring = fixture_run_to_end(open_survey(2, SQUARE_POLYGON, "", ""));
    run_result_t closed_ring =
        fixture_run_to_end(open_survey(2, POLYGON(0, 0, 600, 0, 600, 600, 0, 600, 0, 0), "", ""));
    cr_expect_str_eq(open_ring.digest, closed_ring.digest);
    cr_expect_eq(GET_COVERAGE(open_ring), GET_COVERAGE(closed_ring));
}

Test(survey, rejects_invalid_settings_with_a_reason) {
    const char *const cases[][3] = {
        {"", "", "expected a `polygon`"},
        {POLYGON(0, 0, 9, 9), "", "survey.polygon: expected 3 to 5000 corners, found 2"},
        {POLYGON(0, 0, 9, 9, 0, 9, 9, 0), "", "corners 0 and 2 cross"},
        {POLYGON(0, 0, 9, 9, 18, 18), "", "expected an area"},
        {FORMAT("%s, ground_speed_mps: 3", SQUARE_POLYGON), "",
         "2.55 m/s that a remus100 can make"},
        {FORMAT("%s, depth_m: 300", SQUARE_POLYGON), "", "above the seabed"},
        {FORMAT("%s, swath_m: 0.1", POLYGON(0, 0, 9000, 0, 0, 9000)), "", "at most 20000 lanes"},
        {POLYGON(900, 0, 1100, 0, 1000, 90), "obstacles: {list: [{north_m: 1000}]}",
         "expected water to survey"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *message = fixture_get_load_error(FORMAT(
            "{survey: {%s}, vehicles: [{behaviour: survey}], %s}", cases[i][0], cases[i][1]));
        cr_expect(strstr(message, cases[i][2]), "%s", message);
    }
}
