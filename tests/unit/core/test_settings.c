// Tests the loading of scenario settings, and the errors for invalid ones.
#include "tests/support/simulation_fixture.h"

#include <string.h>

static void expect_load_error(const char *yaml, const char *location, const char *reason) {
    const char *message = fixture_get_load_error(yaml),
               *expected_prefix = FORMAT("test.yaml:%s: ", location);
    cr_expect(strncmp(message, expected_prefix, strlen(expected_prefix)) == 0 &&
                  strstr(message, reason),
              "for\n%s\nfound: %s", yaml, message);
}

Test(settings, rejects_numbers_that_are_not_finite_decimals_in_range) {
    static const char *const values[] = {"0,5",  "6 knots", "6kn",   "NaN", ".nan", "inf",  "1e999",
                                         "0x10", "1_000",   "1.2.3", "--1", "+",    "''",   "",
                                         "[6]",  "{a: 6}",  "true",  "101", "-1",   "1:30", "5%"};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        expect_load_error(FORMAT("seed: 1\ntarget:\n  speed_kn: %s\n", values[i]),
                          "3: target.speed_kn", "expected a number from 0 to 100, found");
    expect_load_error("seed: 1.5", "1: seed", "an integer");
    expect_load_error("seed: 9007199254740993", "1: seed", "an integer");
}

Test(settings, decimal_comma_in_flow_map_gives_a_hint) {
    const char *hint = "write decimals with a point";
    expect_load_error("ocean: {current: {north_mps: 0,5}}", "1: ocean.current.north_mps", hint);
    expect_load_error("ocean: {current: {north_mps: 0,5, east_mps: 0,5}}",
                      "1: ocean.current.north_mps", hint);
    expect_load_error("record: {every_s: 0,5}", "1: record.every_s", "found `0,5`");
    expect_load_error("channel: {range_m: 1,000,000}", "1: channel.range_m", "found `1,000,000`");
    expect_load_error("vehicles: [{id: a,5}]", "1: vehicles.0.5", "unknown key");
}

Test(settings, errors_name_the_line_key_and_expected_value) {
    static const char *const cases[][3] = {
        {"channel:\n  fading: flase", "2: channel.fading", "expected true or false, found `flase`"},
        {"channel: {modem: nm4}", "1: channel.modem", "nm3"},
        {"seed: 1\nstep_s: 0.1\nseed: 2", "3: seed", "duplicate key, first given on line 1"},
        {"duration: 5", "1: duration", "nearest valid key is `duration_s`"},
        {"vehicles:\n- id: a\n  start: {haeding_deg: 5}", "3: vehicles.0.start.haeding_deg",
         "`heading_deg`"},
        {"vehicles: {id: a}", "1: vehicles", "expected a list of maps"},
        {"vehicles: []", "1: vehicles", "at least one"},
        {"vehicles:\n- {id: a-2}\n- {id: a, count: 2}", "3: vehicles.1.id", "`a-2`"},
        {"vehicles: [{id: world}]", "1: vehicles.0.id", "taken"},
        {"vehicles: [{start: {depth_m: 201}}]", "1: vehicles.0.start.depth_m", "seabed"},
        {"obstacles: {list: [{}]}\nvehicles:\n- start: {north_m: 10}", "3: vehicles.0.start",
         "inside obstacles.list.0"},
        {"obstacles: {list: [{}]}", "1: vehicles.0.start", "inside obstacles.list.0"},
        {"obstacles:\n  random: {count: 900}", "2: obstacles.random", "no free position"},
        {"area: {south_m: 5, north_m: 5}", "1: area.north_m", "more than south_m"},
        {"faults: [{vehicles: [avu]}]", "1: faults.0.vehicles", "such as `auv`"},
        {"faults: [{kind: kill, for_s: 5}]", "1: faults.0.for_s", "no duration"},
        {"goal: {kind: near}", "1: target", "expected a target"},
        {"version: 3", "1: version", "found 3; this scenario needs a newer Shoal"},
        {"vehicles: [{script: [{at_s: 5}, {at_s: 4}]}]", "1: vehicles.0.script.1.at_s",
         "order of time"},
        {"vehicles: [{script: [{rudder_pct: 5}]}]", "1: vehicles.0.script.0", "rudder_deg"},
        {"vehicles: [{script: [{rpm: 5, speed_mps: 1}]}]", "1: vehicles.0.script.0", "not both"},
        {"vehicles: [{script: [{send_bytes: 257}]}]", "1: vehicles.0.script.0.send_bytes", "256"},
        {"vehicles: [{script: [{message_bytes: 5, to: auv}]}]", "1: vehicles.0.script.0.to",
         "another vehicle"},
        {"seed: 1\n\tstep_s: 1", "2", "not tabs"},
        {"seed: 1\n---\nseed: 2", "3", "second YAML document"},
        {"seed: 1\n# 90\xb0", "2", "UTF-8"},
        {"# \xc3\xa6\xc3\xb8\nrecord:\n\tevery_s: 1", "3", "not tabs"},
        {"seed:\xc2\xa0 1\nstep_s: 1", "2", "line 1 contains a no-break space"},
        {"```yaml\nseed: 1\n```", "1", "Markdown fence"},
        {"seed: *lost", "1", "no anchor"},
        {"", "1", "empty"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_load_error(cases[i][0], cases[i][1], cases[i][2]);
}

Test(settings, anchors_and_merges_are_resolved) {
    simulation_fixture_t *fixture = fixture_open(
        "vehicles:\n- &first {id: a, model: buoy, start: {north_m: 5}}\n- {<<: *first, id: b}");
    cr_assert_eq(fixture->state->vehicle_count, 2);
    cr_expect_str_eq(fixture->state->bodies[1].id, "b");
    cr_expect_eq(fixture->state->bodies[1].position.north, 5);
}
