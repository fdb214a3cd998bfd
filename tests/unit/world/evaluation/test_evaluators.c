#include "tests/support/simulation_fixture.h"

// Stored batches and trainers rely on this order; new metrics may only follow it.
Test(evaluators, metrics_keep_the_order_of_release_0_1_0) {
    const char *const expected_names[] = {"time_to_detect_s",
                                          "time_to_capture_s",
                                          "closest_approach_m",
                                          "min_separation_m",
                                          "area_covered_km2",
                                          "coverage",
                                          "navigation_error_m",
                                          "straight_range_error_m",
                                          "straight_bearing_error_deg",
                                          "turn_range_error_m",
                                          "turn_bearing_error_deg",
                                          "leader_in_view",
                                          "formation_fitness",
                                          "energy_wh",
                                          "propulsion_energy_wh",
                                          "modem_energy_wh",
                                          "battery_used",
                                          "empty_batteries",
                                          "groundings",
                                          "min_altitude_m",
                                          "packet_delivery",
                                          "message_delivery",
                                          "latency_p95_s",
                                          "data_age_s",
                                          "max_data_age_s"};
    metric_names_t names = metric_get_names();
    cr_assert_geq(names.count, COUNT_OF(expected_names));
    for (size_t i = 0; i < COUNT_OF(expected_names); i++) {
        cr_expect_str_eq(names.items[i], expected_names[i]);
        cr_expect_eq(metric_get_index(expected_names[i]), i);
    }
    cr_expect_eq(metric_find_index(&names, "no_such_metric"), -1);
}

Test(evaluators, each_has_a_unique_name_and_the_required_members) {
    for (size_t i = 0; i < evaluator_count; i++) {
        const evaluator_t *evaluator = evaluator_registry[i];
        cr_expect(evaluator->metric_names && evaluator->create && evaluator->write_metrics, "%s",
                  evaluator->name);
        for (size_t j = 0; j < i; j++)
            cr_expect_str_neq(evaluator->name, evaluator_registry[j]->name);
    }
}

Test(evaluators, metrics_that_do_not_apply_are_nan) {
    run_result_t result = fixture_run_to_end(fixture_open("duration_s: 5"));
    const char *const inapplicable_names[] = {
        "closest_approach_m", "min_separation_m", "area_covered_km2", "coverage",
        "formation_fitness",  "packet_delivery",  "data_age_s"};
    for (size_t i = 0; i < COUNT_OF(inapplicable_names); i++)
        cr_expect(isnan(score_get_metric(&result.score, inapplicable_names[i])), "%s",
                  inapplicable_names[i]);
    cr_expect_eq(score_get_metric(&result.score, "groundings"), 0);
    cr_expect_gt(score_get_metric(&result.score, "energy_wh"), 0);
    cr_expect_eq(result.score.outcome, OUTCOME_SUCCESS);
}

// The survey's goal is met from the start, since its evaluator's key requires no coverage.
static outcome_t run_survey_with_distant_target(const char *goal_kind) {
    simulation_fixture_t *fixture = fixture_open(
        "duration_s: 5\n"
        "goal: {kind: %s, vehicles: 1}\n"
        "target: {north_m: 3000, east_m: 0}\n"
        "survey: {min_coverage: 0, polygon: [{north_m: 0, east_m: 0}, {north_m: 100, east_m: 0},\n"
        "                                    {north_m: 0, east_m: 100}]}",
        goal_kind);
    return fixture_run_to_end(fixture).score.outcome;
}

Test(evaluators, the_first_with_a_goal_decides_the_outcome) {
    cr_expect_eq(run_survey_with_distant_target("none"), OUTCOME_SUCCESS);
    cr_expect_eq(run_survey_with_distant_target("near"), OUTCOME_TIMEOUT);
}
