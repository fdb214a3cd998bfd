// No setting is ignored. Each key of the tables is changed in each base scenario of
// tests/fixtures/key_effects. The change must alter the result, be rejected, or be covered by an
// exemption; a rejected change must not alter the result; and each key must alter some result.
#include "core/config/settings_scope.h"
#include "tests/support/simulation_fixture.h"

#include <fnmatch.h>
#include <xxhash.h>

// In order of increasing cost, since an exempt key is run only until it has shown an effect.
static const char *const base_names[] = {"minimal", "scripts", "disc",   "aloha",  "network",
                                         "follow",  "pid",     "routes", "survey", "ferry",
                                         "capture", "track",   "search", "files"};

// Changes to a base scenario that bring about rarer events. A variant is run only for the keys that
// have shown no effect in any base.
static const struct {
    const char *base_name, *overrides[4];
} variants[] = {
    {"follow", {"faults=[{kind: dropout, at_s: 5}, {kind: sensor, sensor: camera}]"}},
    {"survey", {"vehicles.0.model=remus100", "step_s=0.1", "duration_s=200", "obstacles.list=[]"}},
    {"routes", {"vehicles.0.waypoints.1.depth_m=30"}},
    {"capture", {"goal.radius_m=500"}},
    {"track",
     {"target.north_m=1200", "track.standoff_m=50", "duration_s=300",
      "faults=[{kind: sensor, at_s: 60}]"}},
    {"search", {"ocean.depth_m=3000", "noise_sources.count=20", "duration_s=100"}},
    {"search", {"faults=[]", "duration_s=1500", "search.cells=16"}},
};

// Patterns are extended globs over a key's path, in which each list index is N.
typedef struct {
    const char *keys, *bases, *reason;
} exemption_t;

#define TRAINING "a key for training or recording"
#define ALTERNATIVE "the setting of an alternative that is not selected"
#define OTHER_AGENT "an external agent or a learner in the same seat can use it"
#define OTHER_EVENTS "it acts on events that another seed, a longer run or a live fault can cause"
#define MISSIONS "ferry|search|track|capture"

// The keys that may be accepted without changing a base scenario's result.
static const exemption_t exemptions[] = {
    {"version", "*", "it selects how the file is read"},
    {"record.*|goal.reward|follow.network.*|capture.exploration", "*", TRAINING},
    {"ocean.origin.*|ocean.start_time", "!(files)", TRAINING},
    {"ocean.*file", "files", "the sample value is the base's own file"},

    {"channel.@(frequency_khz|calibrate|fading|rice_k|spreading|capture_db)", "disc", ALTERNATIVE},
    {"mac.backoff_s", "!(aloha)", ALTERNATIVE},
    {"mac.order", "aloha", ALTERNATIVE},
    {"target.!(motion)", "!(" MISSIONS ")",
     "without a `target`, it is that of an unselected motion"},
    {"target.flee_m", "!(track)", ALTERNATIVE},
    {"target.@(turn_deg|min_leg_s|max_leg_s)", "ferry", ALTERNATIVE},
    {"vehicles.N.diamond_deg", "!(aloha)", ALTERNATIVE},
    {"follow.pid.*", "follow", ALTERNATIVE},
    {"follow.@(model|route)", "pid", ALTERNATIVE},
    {"capture.@(model|predictor_model)", "ferry|search|track", ALTERNATIVE},
    {"ferry.*", "search|track|capture", ALTERNATIVE},

    {"vehicles.N.@(sonar.*|battery.sonar_w|policy_every_s)|?(search_)area.*", "*", OTHER_AGENT},
    {"vehicles.N.navigation.*", "*", OTHER_AGENT},
    {"mac.*|channel.*|ocean.@(water.*|sound_speed_mps|wind_mps)", "!(network)", OTHER_AGENT},
    {"channel.ranging_*", "network", OTHER_AGENT},
    {"vehicles.N.battery.propulsion_w", "files", OTHER_AGENT},

    {"goal.collision_m|ocean.depth_m", "*", OTHER_EVENTS},
    {"obstacles.@(list|random.count|blocking_weight)", "*", OTHER_EVENTS},
    {"channel.capture_db", "network", OTHER_EVENTS},
    {"ocean.bathymetry.clearance_m", MISSIONS, OTHER_EVENTS},
    {"noise_sources.depth_m", "search", OTHER_EVENTS},
    {"goal.waypoint_*", "follow|pid|routes|files", OTHER_EVENTS},
    {"traffic", "minimal", OTHER_EVENTS},
    {"follow.@(give_up_s|turn_s)|ferry.samples", "*", OTHER_EVENTS},
    {"vehicles.N.@(waypoints.N.*|route.*)", "files", OTHER_EVENTS},
    {"vehicles.N.route.berth_m", "routes", OTHER_EVENTS},
    {"@(mission|search|avoid|track|capture|goal|target).*", MISSIONS, OTHER_EVENTS},
};

// The keys whose effect is not in the result of a run of built-in agents.
static const struct {
    const char *keys, *test_path;
} keys_tested_elsewhere[] = {
    {"version", "tests/process/scenarios/test_ineffective_keys.py"},
    {"ocean.*variable", "tests/process/scenarios/test_ocean_files.py"},
    {"record.*", "tests/process/output/test_recording.py"},
    {"goal.reward", "tests/process/learning/test_rewards.py"},
    {"follow.network.*", "tests/process/learning/test_training.py"},
    {"vehicles.N.@(plugin|command|directory|arguments|policy_every_s)",
     "tests/process/protocol/test_user_controllers.py"},
};

// Values to try, separated by `|`, for the keys that are not numbers, booleans or choices, and for
// the numbers that act only within a narrow range.
static const struct {
    const char *keys, *values;
} sample_values[] = {
    {"ocean.origin.lat_deg", "47.001"},
    {"ocean.origin.lon_deg", "-30.001"},
    {"ocean.start_time", "2024-06-01T03:00:00Z"},
    {"ocean.*file", "coastal.nc"},
    {"ocean.*variable", "uo|vo|thetao|so"},
    {"ocean.current.layers", "[{depth_m: 10, north_mps: 0.2}]"},
    {"ocean.current.@(tides|eddies)", "[{speed_mps: 0.2}]"},
    {"obstacles.list", "[{north_m: 600, east_m: 60, radius_m: 100}]"},
    {"survey.polygon",
     "[{north_m: 0, east_m: 0}, {north_m: 0, east_m: 99}, {north_m: 99, east_m: 0}]"},
    {"vehicles.N.id", "renamed"},
    {"vehicles.N.cameras|traffic|faults", "[{}]"},
    {"vehicles.N.@(plugin|directory)", "/tmp"},
    {"vehicles.N.@(command|arguments)", "[controller]"},
    {"vehicles.N.script", "[{send_bytes: 8}]"},
    {"vehicles.N.waypoints|follow.route", "[{north_m: 50, east_m: 50}]"},
    {"vehicles.N.script.N.to|traffic.N.to|faults.N.@(from|to)", "b|n-3|auv-2"},
    {"traffic.N.from", "[n-3]"},
    {"mac.order|faults.N.vehicles", "[n-3]|[n-3, n-2, n-1]|[auv-2]|[leader]"},
    {"follow.leader", "leader-2"},
    {"noise_sources.depth_m|search.target_depth_m", "2500|190"},
    {"goal.waypoint_*", "0.01"},
    {"require.*.min", "1e15"},
    {"require.*.max", "-1e15"},
    {"ferry.samples", "25|40|60|100"},
    {"follow.model", "follow-paper.model"},
    {"capture.model", "surround.model"},
    {"capture.predictor_model", "lstm-paper.model"},
};

static bool matches_pattern(const char *pattern, const char *text) {
    char alternatives[1024];
    snprintf(alternatives, sizeof alternatives, "@(%s)", pattern);
    return fnmatch(alternatives, text, FNM_EXTMATCH) == 0;
}

static bool is_exempt(const char *key_name, const char *base_name) {
    for (size_t i = 0; i < COUNT_OF(exemptions); i++)
        if (matches_pattern(exemptions[i].bases, base_name) &&
            matches_pattern(exemptions[i].keys, key_name))
            return true;
    return false;
}

typedef struct {
    enum { RUN_INVALID, RUN_INEFFECTIVE, RUN_FINISHED } status;
    uint64_t result_hash, event_hash;
} run_t;

static void hash_event(void *context, const char *kind, const char *id, const char *detail) {
    run_t *run = context;
    const char *const texts[] = {kind, id, detail};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        run->event_hash = XXH3_64bits_withSeed(texts[i], strlen(texts[i]), run->event_hash);
}

static run_t run_scenario(const scenario_source_t *source, const char *override) {
    error_info_t error;
    runner_t runner = {
        .scenario = scenario_load_with_overrides(source, (const char *[]){override, NULL}, &error)};
    run_t run = {.status = RUN_FINISHED};
    if (runner.scenario && runner_reset(&runner, (uint64_t)runner.scenario->header->seed, &error)) {
        world_set_observer(runner.episode->world,
                           (world_observer_t){.context = &run, .on_event = hash_event});
        runner_advance_to_seat(&runner, NO_SEAT);
        run_result_t result = runner_finish(&runner);
        if (result.score.reason.text)
            hash_event(&run, "end", "", result.score.reason.text);
        run.result_hash = XXH3_64bits_withSeed(result.score.metrics, sizeof result.score.metrics,
                                               XXH3_64bits(result.digest, strlen(result.digest)) +
                                                   result.score.outcome);
    } else {
        cr_assert(override, "%s", error.message);
        run.status = strstr(error.message, "has no effect, since") ? RUN_INEFFECTIVE : RUN_INVALID;
    }
    runner_close(&runner);
    scenario_destroy(&runner.scenario);
    return run;
}

// Appends values that differ from the current one, nearest first.
static void add_number_values(string_list_t *values, const setting_t *key, double current) {
    const double scaled[] = {current * 1.5, current * 0.4, current * 0.05, current * 20};
    const double absolute[] = {2, 0.3, 40, 900};
    bool has_scale = !isnan(current) && current != 0;
    for (size_t i = 0; i < COUNT_OF(scaled); i++) {
        double value = clamp(has_scale ? scaled[i] : absolute[i], key->min, key->max);
        if (key->type == SETTING_INTEGER)
            value = value > current ? ceil(value) : floor(value);
        if (value != current)
            *LIST_PUSH(get_test_arena(), *values) = FORMAT("%.9g", value);
    }
}

static string_list_t list_sample_values(const char *key_name) {
    string_list_t values = {0};
    for (size_t i = 0; i < COUNT_OF(sample_values) && !values.count; i++) {
        if (!matches_pattern(sample_values[i].keys, key_name))
            continue;
        for (char *rest = FORMAT("%s", sample_values[i].values); rest;)
            *LIST_PUSH(get_test_arena(), values) = strsep(&rest, "|");
    }
    return values;
}

static string_list_t list_values(const settings_entry_t *entry, const char *key_name) {
    const setting_t *key = entry->key;
    arena_t *arena = get_test_arena();
    string_list_t values = list_sample_values(key_name);
    if (values.count)
        return values;
    if (key->type == SETTING_DOUBLE)
        add_number_values(&values, key, *(const double *)entry->field);
    if (key->type == SETTING_INTEGER)
        add_number_values(&values, key, max_double((double)*(const int64_t *)entry->field, 0));
    if (key->type == SETTING_BOOL)
        *LIST_PUSH(arena, values) = *(const bool *)entry->field ? "false" : "true";
    for (size_t i = 0; key->type == SETTING_CHOICE && setting_get_choice_name(key, i); i++)
        if ((int)i != *(const int *)entry->field)
            *LIST_PUSH(arena, values) = setting_get_choice_name(key, i);
    cr_assert(values.count, "add values for %s to sample_values", key_name);
    return values;
}

// One key of a base scenario.
typedef struct {
    const char *path, *name; // with list indices, and with N for each
    string_list_t values;
} base_key_t;

typedef struct {
    const char *name;
    scenario_source_t source;
    run_t run;
    LIST_OF(base_key_t) keys;
} base_t;

// A list with items is represented by their keys.
static void collect_keys(base_t *base, const settings_scope_t *scope, const char *path_prefix,
                         const char *name_prefix) {
    for (size_t i = 0; i < scope->entries.count; i++) {
        const settings_entry_t *entry = &scope->entries.items[i];
        const char *path = FORMAT("%s%s", path_prefix, entry->key->name);
        const char *name = FORMAT("%s%s", name_prefix, entry->key->name);
        if (!entry->child_scope_count)
            *LIST_PUSH(get_test_arena(), base->keys) =
                (base_key_t){path, name, list_values(entry, name)};
        else if (entry->key->type == SETTING_LIST)
            for (size_t j = 0; j < entry->child_scope_count; j++)
                collect_keys(base, &entry->child_scopes[j], FORMAT("%s.%zu.", path, j),
                             FORMAT("%s.N.", name));
        else if (entry == settings_scope_find_entry(scope, entry->key->name))
            collect_keys(base, entry->child_scopes, FORMAT("%s.", path), FORMAT("%s.", name));
    }
}

static base_t open_base(const char *name, const char *const *overrides, size_t max_override_count) {
    base_t base = {.name = name, .source.name = FORMAT("tests/fixtures/key_effects/%s.yaml", name)};
    base.source.is_quiet = true;
    for (size_t i = 0; i < max_override_count && overrides[i]; i++)
        *LIST_PUSH(get_test_arena(), base.source.overrides) = overrides[i];
    error_info_t error;
    cr_assert(scenario_read(get_test_arena(), &base.source, &error), "%s", error.message);
    base.run = run_scenario(&base.source, NULL);
    const scenario_t *scenario = scenario_load(&base.source, &error);
    collect_keys(&base, scenario->scope, "", "");
    scenario_destroy(&scenario);
    return base;
}

// Runs a rejected `override` as a recording is run, without the rules.
static void expect_no_effect(const base_t *base, const base_key_t *key, const char *override) {
    // Position fixes that give no range still occupy the channel, and a fault that is moved out of
    // the run differs from the base's.
    if (matches_pattern("vehicles.N.navigation.fix_every_s|faults.N.*|duration_s", key->name))
        return;
    scenario_source_t source = base->source;
    source.is_resolved = true;
    run_t run = run_scenario(&source, override);
    cr_expect(run.status != RUN_FINISHED || run.result_hash == base->run.result_hash,
              "%s: %s is rejected, but changes the result", base->name, override);
}

typedef enum { KEY_REJECTED, KEY_IGNORED, KEY_EFFECTIVE } key_verdict_t;

static key_verdict_t judge_key(const base_t *base, const base_key_t *key) {
    key_verdict_t verdict = KEY_REJECTED;
    for (size_t i = 0; i < key->values.count; i++) {
        const char *override = FORMAT("%s=%s", key->path, key->values.items[i]);
        run_t run = run_scenario(&base->source, override);
        if (run.status == RUN_INEFFECTIVE) {
            expect_no_effect(base, key, override);
            return KEY_REJECTED;
        }
        if (run.status == RUN_INVALID)
            continue;
        if (run.result_hash != base->run.result_hash || run.event_hash != base->run.event_hash)
            return KEY_EFFECTIVE;
        verdict = KEY_IGNORED;
    }
    return verdict;
}

static bool contains_name(const string_list_t *names, const char *name) {
    return string_list_find(names, name) < names->count;
}

static void judge_unexempt_keys(const base_t *base, string_list_t *effective_names) {
    for (size_t i = 0; i < base->keys.count; i++) {
        const base_key_t *key = &base->keys.items[i];
        if (is_exempt(key->name, base->name))
            continue;
        key_verdict_t verdict = judge_key(base, key);
        cr_expect(verdict != KEY_IGNORED,
                  "%s: %s is accepted and changes nothing; add a rule or an exemption", base->name,
                  key->path);
        if (verdict == KEY_EFFECTIVE && !contains_name(effective_names, key->name))
            *LIST_PUSH(get_test_arena(), *effective_names) = key->name;
    }
}

// Looks for an effect of each key that is not yet in `effective_names`.
static void find_remaining_effects(const base_t *base, string_list_t *effective_names) {
    for (size_t i = 0; i < base->keys.count; i++) {
        const base_key_t *key = &base->keys.items[i];
        if (!contains_name(effective_names, key->name) && judge_key(base, key) == KEY_EFFECTIVE)
            *LIST_PUSH(get_test_arena(), *effective_names) = key->name;
    }
}

// A key that is bound only if a scenario gives it, as those of `require` are, is tried in `base`.
static void expect_effective_keys(const base_t *base, const setting_t *keys, const char *prefix,
                                  const string_list_t *effective_names) {
    for (const setting_t *key = keys; key && key->name; key++) {
        const char *name = FORMAT("%s%s", prefix, key->name);
        expect_effective_keys(base, key->keys,
                              FORMAT(key->type == SETTING_LIST ? "%s.N." : "%s.", name),
                              effective_names);
        if (key->keys || contains_name(effective_names, name))
            continue;
        base_key_t unbound_key = {name, name, list_sample_values(name)};
        cr_expect_eq(judge_key(base, &unbound_key), KEY_EFFECTIVE,
                     "%s changes the result of no base scenario", name);
    }
}

static void add_keys_tested_elsewhere(const base_t *base, string_list_t *effective_names) {
    for (size_t i = 0; i < base->keys.count; i++)
        for (size_t j = 0; j < COUNT_OF(keys_tested_elsewhere); j++)
            if (matches_pattern(keys_tested_elsewhere[j].keys, base->keys.items[i].name))
                *LIST_PUSH(get_test_arena(), *effective_names) = base->keys.items[i].name;
}

Test(key_effects, every_key_has_an_effect_or_is_rejected) {
    base_t bases[COUNT_OF(base_names)];
    string_list_t effective_names = {0};
    for (size_t i = 0; i < COUNT_OF(bases); i++) {
        bases[i] = open_base(base_names[i], NULL, 0);
        judge_unexempt_keys(&bases[i], &effective_names);
    }
    add_keys_tested_elsewhere(&bases[0], &effective_names);
    for (size_t i = 0; i < COUNT_OF(bases); i++)
        find_remaining_effects(&bases[i], &effective_names);
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        base_t base = open_base(variants[i].base_name, variants[i].overrides,
                                COUNT_OF(variants[i].overrides));
        find_remaining_effects(&base, &effective_names);
    }
    key_table_list_t tables = scenario_get_key_tables(get_test_arena());
    for (const key_table_t *table = tables.items; table < tables.items + tables.count; table++)
        expect_effective_keys(&bases[0], table->keys,
                              table->list_key ? FORMAT("%s.N.", table->list_key) : "",
                              &effective_names);
}
