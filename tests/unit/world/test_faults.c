// Tests the effect of each kind of fault on packets, sensors and leader election.
#include "tests/support/simulation_fixture.h"

#include <string.h>

// Runs three buoys, 500 m apart in a line to the north, that transmit by TDMA.
static simulation_fixture_t *run_with_fault(const char *channel_model, const char *fault_yaml) {
    simulation_fixture_t *fixture =
        fixture_open("{duration_s: 9000, step_s: 0.5, channel: {model: %s}, mac: {slot_s: 6, "
                     "guard_s: 5}, patrol: {report_every_s: 1, decide_every_s: 1}, faults: [{%s}], "
                     "vehicles: [{id: n, count: 3, model: buoy, behaviour: patrol, layout: line, "
                     "spacing_m: 500, start: {heading_deg: 180}}]}",
                     channel_model, fault_yaml);
    fixture_run_to_end(fixture);
    return fixture;
}

static double compute_outcome_fraction(const simulation_fixture_t *fixture, uint32_t sender,
                                       uint32_t receiver, Shoal__Fate outcome) {
    double total_count = 0, match_count = 0;
    for (const Shoal__Passage *passage = fixture->passages.items;
         passage < fixture->passages.items + fixture->passages.count; passage++)
        if (passage->sender == sender && passage->receiver == receiver) {
            total_count++;
            match_count += passage->fate == outcome;
        }
    cr_assert_geq(total_count, 500);
    return match_count / total_count;
}

Test(faults, link_fault_is_one_directional) {
    const simulation_fixture_t *fixture = run_with_fault("disc", "kind: link, from: n-1, to: n-2");
    expect_near(compute_outcome_fraction(fixture, 0, 1, FATE(DROPOUT)), 1, 0);
    expect_near(compute_outcome_fraction(fixture, 1, 0, FATE(DELIVERED)), 1, 0);
    expect_near(compute_outcome_fraction(fixture, 0, 2, FATE(DELIVERED)), 1, 0);
}

Test(faults, partition_preserves_links_within_each_side) {
    const simulation_fixture_t *fixture =
        run_with_fault("disc", "kind: partition, vehicles: [n-1, n-3]");
    expect_near(compute_outcome_fraction(fixture, 0, 2, FATE(DELIVERED)), 1, 0);
    expect_near(compute_outcome_fraction(fixture, 0, 1, FATE(DROPOUT)), 1, 0);
    expect_near(compute_outcome_fraction(fixture, 1, 2, FATE(DROPOUT)), 1, 0);
}

// Returns the fraction of losses on one link that immediately follow another loss.
static double compute_repeat_loss_fraction(const simulation_fixture_t *fixture) {
    double loss_count = 0, repeat_count = 0;
    bool is_lost = false;
    for (const Shoal__Passage *passage = fixture->passages.items;
         passage < fixture->passages.items + fixture->passages.count; passage++)
        if (passage->sender == 0 && passage->receiver == 1) {
            repeat_count += is_lost && passage->fate == FATE(NOISE);
            is_lost = passage->fate == FATE(NOISE);
            loss_count += is_lost;
        }
    return repeat_count / loss_count;
}

Test(faults, loss_fault_matches_its_rate_and_burst_length) {
    const simulation_fixture_t *independent =
        run_with_fault("disc", "kind: loss, loss: 0.3, vehicles: [n-1]");
    const simulation_fixture_t *bursty =
        run_with_fault("disc", "kind: loss, loss: 0.3, burst_s: 80");
    expect_proportion(500 * compute_outcome_fraction(independent, 0, 1, FATE(NOISE)), 500, 0.3);
    expect_near(compute_outcome_fraction(independent, 1, 2, FATE(DELIVERED)), 1, 0);
    expect_between(compute_repeat_loss_fraction(independent), 0.15, 0.45);
    expect_between(compute_outcome_fraction(bursty, 0, 1, FATE(NOISE)), 0.15, 0.45);
    expect_between(compute_repeat_loss_fraction(bursty), 0.7, 0.95);
}

Test(faults, delay_adds_to_the_travel_time) {
    const simulation_fixture_t *fixture =
        run_with_fault("disc", "kind: delay, delay_s: 2.25, vehicles: [n-3]");
    double max_error_s = 0;
    for (const Shoal__Passage *passage = fixture->passages.items;
         passage < fixture->passages.items + fixture->passages.count; passage++)
        max_error_s = max_abs_error(
            max_error_s, passage->end_s - passage->sent_s - passage->range_m / 1500 -
                             0.008 * passage->size_bytes -
                             (passage->sender == 2 || passage->receiver == 2 ? 2.25 : 0));
    expect_between(max_error_s, 0, 1e-9);
    expect_near(compute_outcome_fraction(fixture, 2, 0, FATE(DELIVERED)), 1, 0);
}

Test(faults, jammer_blocks_nearby_receivers) {
    const simulation_fixture_t *physical =
        run_with_fault("physical", "kind: jam, north_m: 1100, level_db: -5");
    expect_between(compute_outcome_fraction(physical, 1, 2, FATE(JAMMED)), 0.99, 1);
    expect_between(compute_outcome_fraction(physical, 1, 0, FATE(DELIVERED)), 0.99, 1);
    const simulation_fixture_t *disc = run_with_fault("disc", "kind: jam, north_m: 2700");
    expect_near(compute_outcome_fraction(disc, 1, 2, FATE(JAMMED)), 1, 0);
    expect_near(compute_outcome_fraction(disc, 2, 1, FATE(DELIVERED)), 1, 0);
}

Test(faults, failed_sonar_resumes_on_its_ping_schedule) {
    run_result_t result = fixture_run_to_end(
        fixture_open_builtin("capture", "faults=[{kind: sensor, sensor: sonar, for_s: 61.3}]"));
    expect_near(GET_METRIC(result, "time_to_detect_s"), 65, 1e-9);
}

static void hold_speed_and_record_fix(simulation_fixture_t *fixture,
                                      const observation_t *observation,
                                      command_builder_t *builder) {
    *(double *)fixture->controller_state = observation->navigation->north_m;
    command_set_speed(builder, 2);
    command_request_wake(builder, 0);
}

Test(faults, failed_navigation_repeats_its_last_fix) {
    simulation_fixture_t *fixture =
        fixture_open("{faults: [{kind: sensor, sensor: navigation, at_s: 20, for_s: "
                     "30}], vehicles: [{model: usimmarine, start: {speed_mps: 2}}]}");
    double north_m = 0;
    fixture->controller = hold_speed_and_record_fix;
    fixture->controller_state = &north_m;
    fixture_run_until(fixture, 45);
    expect_near(north_m, 40, 5);
    fixture_run_until(fixture, 55);
    expect_near(north_m, 110, 5);
}

// Returns the leader that the vehicle `id` last reported at or before `time_s`.
static const char *get_leader_id(const simulation_fixture_t *fixture, const char *id,
                                 double time_s) {
    const char *leader = "auv-1";
    for (const logged_event_t *event = fixture->events.items;
         event < fixture->events.items + fixture->events.count; event++)
        if (event->time_s <= time_s && strcmp(event->kind, "leader") == 0 &&
            strcmp(event->id, id) == 0)
            leader = event->detail;
    return leader;
}

Test(faults, partitioned_fleet_elects_two_leaders_and_merges_under_one) {
    simulation_fixture_t *fixture = fixture_open_builtin(
        "mission", "faults=[{kind: partition, vehicles: [auv-3, auv-4], at_s: 2000, for_s: 1500}]");
    run_result_t result = fixture_run_to_end(fixture);
    cr_expect_str_eq(get_leader_id(fixture, "auv-2", 3400), "auv-1");
    cr_expect_str_eq(get_leader_id(fixture, "auv-3", 3400), "auv-3");
    cr_expect_str_eq(get_leader_id(fixture, "auv-4", 3400), "auv-3");
    cr_expect_str_eq(get_leader_id(fixture, "auv-3", 3700), "auv-1");
    cr_expect_str_eq(get_leader_id(fixture, "auv-4", 3700), "auv-1");
    cr_expect_eq(result.score.outcome, OUTCOME_SUCCESS);
    cr_expect_eq(result.score.collision_count, 0);
}

Test(faults, next_rank_succeeds_a_lost_leader) {
    simulation_fixture_t *fixture = fixture_open_builtin(
        "mission", "faults=[{kind: kill, vehicles: [auv-1], stage: search, at_s: 300}]");
    cr_expect_eq(fixture_run_to_end(fixture).score.outcome, OUTCOME_SUCCESS);
    cr_expect_str_eq(get_leader_id(fixture, "auv-3", INFINITY), "auv-2");
    cr_expect_str_eq(get_leader_id(fixture, "auv-4", INFINITY), "auv-2");
}

Test(faults, isolated_vehicle_follows_the_plan_then_waits_at_the_rendezvous) {
    simulation_fixture_t *fixture = fixture_open_builtin(
        "mission", "faults=[{vehicles: [auv-2, auv-3, auv-4], at_s: 500}]", "duration_s=14000",
        "target.speed_kn=0", "target.north_m=0", "target.east_m=40000");
    fixture_run_to_end(fixture);
    cr_expect_eq(fixture_count_events(fixture, "lost_link", "auv-4"), 1);
    cr_expect_eq(fixture_count_events(fixture, "leader", NULL), 0);
    expect_between(vec_distance(fixture->state->bodies[3].position, (vec_t){42000, 42000}), 0,
                   1500);
}
