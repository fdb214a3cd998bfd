#include "runner/scenario/effect_check.h"

#include "runner/scenario/participant_config.h"

#include <stdatomic.h>
#include <xxhash.h>

enum { REMEMBERED_NOTICE_COUNT = 1024, MAX_LOCATION_BYTES = 200 };

#define FLAG_PREFIX "--set "

// A batch or a trainer loads one file many times, so a recent notice is not repeated.
static void print_notice(const scenario_source_t *source, const char *notice) {
    static _Atomic uint64_t printed_hashes[REMEMBERED_NOTICE_COUNT];
    uint64_t hash = XXH3_64bits(notice, strlen(notice));
    if (!source->is_quiet &&
        atomic_exchange(&printed_hashes[hash % REMEMBERED_NOTICE_COUNT], hash) != hash)
        fprintf(stderr, "notice: %s\n", notice);
}

void effect_check_print_migrations(const scenario_t *scenario, const scenario_source_t *source) {
    const string_list_t *notices = &scenario->participants->notices;
    for (size_t i = 0; i < notices->count; i++)
        print_notice(source, notices->items[i]);
}

static bool is_set_by_trainer(const scenario_source_t *source, const ineffective_key_t *key) {
    const char *const *override = source->training_overrides;
    for (; key->flag && override && *override; override++)
        if (strcmp(key->flag + strlen(FLAG_PREFIX), *override) == 0)
            return true;
    return false;
}

// A key of the file that a flag has switched off is dropped too, so that a sweep can vary the
// switch alone.
static bool can_drop(const scenario_t *scenario, const ineffective_key_t *key) {
    return !key->flag && (scenario->source_version == 1 || key->is_selector_overridden);
}

bool effect_check_judge_keys(scenario_t *scenario, const scenario_source_t *source,
                             const ineffective_key_list_t *dropped_keys) {
    string_list_t notices = {0};
    for (size_t i = 0; i < dropped_keys->count; i++) {
        const ineffective_key_t *key = &dropped_keys->items[i];
        if (settings_restore_derived_key(scenario->scope, key) || is_set_by_trainer(source, key))
            continue;
        if (!can_drop(scenario, key))
            return error_set_bad_input(&scenario->error, "%s", key->message);
        *LIST_PUSH(scenario->arena, notices) =
            arena_printf(scenario->arena, "%s; %s", key->message, key->action);
    }
    for (size_t i = 0; i < notices.count; i++)
        print_notice(source, notices.items[i]);
    return true;
}

// Returns whether `flow` names a vehicle of `group` as a sender, or has no sender outside it.
static bool depends_on_group(const traffic_flow_t *flow, const vehicle_list_t *vehicles,
                             const vehicle_group_t *group) {
    bool has_sender_inside = false, has_sender_outside = false;
    for (size_t i = 0; i < vehicles->count; i++) {
        if (!traffic_flow_has_source(flow, vehicles->items[i].id))
            continue;
        has_sender_inside |= vehicles->items[i].group == group;
        has_sender_outside |= vehicles->items[i].group != group;
    }
    return has_sender_inside && (flow->from.count || !has_sender_outside);
}

// Returns the file, line and key of `flow`, in a form that needs no escapes in a quoted YAML
// string.
static const char *describe_location(const scenario_t *scenario, const traffic_flow_t *flow,
                                     bool *is_from_flag) {
    error_info_t error;
    REJECT(settings_redirect_errors(scenario->arena, scenario->scope, &error), *flow, "%s", "");
    *is_from_flag = strncmp(error.message, FLAG_PREFIX, strlen(FLAG_PREFIX)) == 0;
    size_t length = strlen(error.message) - strlen(": ");
    size_t start = length > MAX_LOCATION_BYTES ? length - MAX_LOCATION_BYTES : 0;
    char *location =
        arena_printf(scenario->arena, "%.*s", (int)(length - start), error.message + start);
    for (char *cursor = location; *cursor; cursor++)
        if (*cursor < ' ' || *cursor > '~' || *cursor == '\'')
            *cursor = '?';
    return location;
}

// Returns the briefing text for the group of `vehicle`, which is `settings_yaml` if no flow is
// affected.
static char *add_flow_location(const scenario_t *scenario, const scenario_source_t *source,
                               const vehicle_config_t *vehicle, char *settings_yaml) {
    const traffic_flow_list_t *flows = &scenario->participants->mac->mac.traffic;
    for (size_t i = 0; i < flows->count; i++) {
        if (!depends_on_group(&flows->items[i], &scenario->world->vehicles, vehicle->group))
            continue;
        bool is_from_flag;
        const char *location = describe_location(scenario, &flows->items[i], &is_from_flag);
        if (is_from_flag || scenario->source_version != 1)
            return arena_printf(scenario->arena, "%srequired_traffic: '%s'\n", settings_yaml,
                                location);
        print_notice(source, arena_printf(scenario->arena,
                                          "%s: has no effect if the controller of %s is a whole "
                                          "agent, which sends no traffic",
                                          location, vehicle->id));
    }
    return settings_yaml;
}

void effect_check_mark_traffic(const scenario_t *scenario, const scenario_source_t *source) {
    const vehicle_list_t *vehicles = &scenario->world->vehicles;
    for (size_t seat = 0; seat < vehicles->count; seat++) {
        briefing_t *briefing = &scenario->participants->briefings[seat];
        const vehicle_config_t *vehicle = &vehicles->items[seat];
        if (!guest_has_controller(briefing->guest))
            continue;
        briefing->settings_yaml =
            seat && vehicle->group == vehicle[-1].group
                ? briefing[-1].settings_yaml
                : add_flow_location(scenario, source, vehicle, briefing->settings_yaml);
    }
}
