#include "world/faults/fault.h"

#define FAULT_KINDS(X) X(dropout) X(link) X(partition) X(loss) X(delay) X(jam) X(sensor) X(kill)

#define DECLARE(name) extern const fault_kind_t name##_fault;
#define ENTRY(name) &name##_fault,

FAULT_KINDS(DECLARE)
const fault_kind_t *const fault_kinds[] = {FAULT_KINDS(ENTRY) NULL};

const setting_t fault_keys[] = {
    KEY_REGISTRY("kind", fault_t, kind, "dropout", fault_kinds,
                 "Type of the fault; see [Faults](faults.md)."),
    KEY_DOUBLE("at_s", fault_t, at_s, "0", 0, MAX_DURATION_S, "Time at which the fault begins."),
    KEY_DEFERRED_CHOICE(
        "stage", fault_t, stage_index,
        "Stage from whose first start at_s is measured; by default the start of the run."),
    KEY_DOUBLE("for_s", fault_t, for_s, UNSET, 0, MAX_DURATION_S,
               "Duration of the fault; by default until the run ends."),
    KEY_SELECTION("vehicles", fault_t, vehicles, "Ids of the affected vehicles; by default all."),
    {0}};

bool fault_bind(fault_t *fault, settings_scope_t *scope) {
    fault->scope = scope;
    fault->settings = settings_bind(scope, fault_kinds[fault->kind]->keys,
                                    fault_kinds[fault->kind]->settings_size);
    if (!fault->settings)
        return false;
    for (size_t i = 0; fault_kinds[i]; i++)
        if (!settings_check_unselected_keys(scope, fault_kinds[i]->keys, "kind",
                                            fault_kinds[i]->name))
            return false;
    return true;
}

bool fault_resolve_stage(fault_t *fault, const stage_list_t *stages) {
    return settings_resolve_choice(fault->scope, &fault->stage_index, stages->names);
}

#define UNKNOWN_VEHICLE_FORMAT "expected a vehicle's id, such as `%s`, found `%s`"

int64_t fault_resolve_address(const fault_t *fault, const char *const *id,
                              const vehicle_list_t *vehicles) {
    int64_t address = vehicle_list_find_address(vehicles, *id);
    if (address < 0)
        REJECT(fault->scope, *id, UNKNOWN_VEHICLE_FORMAT, vehicles->items[0].id, *id);
    return address;
}

bool fault_check(arena_t *arena, fault_t *fault, const vehicle_list_t *vehicles) {
    const fault_kind_t *kind = fault_kinds[fault->kind];
    if (kind->is_permanent && !isnan(fault->for_s))
        return REJECT(fault->scope, fault->for_s,
                      "expected no duration, since a %s fault is permanent; found %g", kind->name,
                      fault->for_s);
    fault->is_affected = ARENA_NEW(arena, bool, vehicles->count);
    for (size_t i = 0; i < vehicles->count; i++)
        fault->is_affected[i] = !fault->vehicles.count;
    for (size_t i = 0; i < fault->vehicles.count; i++) {
        int64_t address = vehicle_list_find_address(vehicles, fault->vehicles.items[i]);
        if (address < 0)
            return REJECT(fault->scope, fault->vehicles, UNKNOWN_VEHICLE_FORMAT,
                          vehicles->items[0].id, fault->vehicles.items[i]);
        fault->is_affected[address] = true;
    }
    return !kind->check || kind->check(fault, vehicles);
}

static void set_interval(fault_instance_t *instance, double from_s) {
    instance->start_s = from_s + instance->fault->at_s;
    instance->end_s =
        isnan(instance->fault->for_s) ? INFINITY : instance->start_s + instance->fault->for_s;
}

void fault_schedule_add(arena_t *arena, fault_schedule_t *faults, const fault_t *fault,
                        double now_s) {
    fault_instance_t *instance = LIST_PUSH(arena, *faults);
    *instance = (fault_instance_t){.fault = fault};
    set_interval(instance, fault->stage_index > NO_STAGE ? INFINITY : now_s);
}

void fault_instance_clear(fault_instance_t *instance, double now_s) {
    if (instance->phase == FAULT_ACTIVE && fault_kinds[instance->fault->kind]->is_permanent)
        return;
    instance->end_s = min_double(instance->end_s, now_s);
    if (instance->phase == FAULT_PENDING)
        instance->phase = FAULT_ENDED;
}

void fault_schedule_start_stage(fault_schedule_t *faults, uint32_t stage_index, double time_s) {
    for (fault_instance_t *instance = faults->items; instance < faults->items + faults->count;
         instance++)
        if (instance->fault->stage_index == (int)stage_index && isinf(instance->start_s) &&
            instance->phase == FAULT_PENDING)
            set_interval(instance, time_s);
}

static void emit_fault_event(const fault_instance_t *instance, const char *event_kind,
                             const world_observer_t *observer) {
    const fault_t *fault = instance->fault;
    if (!fault->vehicles.count)
        world_observer_emit_event(observer, event_kind, "", fault_kinds[fault->kind]->name);
    for (size_t i = 0; i < fault->vehicles.count; i++)
        world_observer_emit_event(observer, event_kind, fault->vehicles.items[i],
                                  fault_kinds[fault->kind]->name);
}

bool fault_schedule_step(fault_schedule_t *faults, world_state_t *state,
                         const world_observer_t *observer) {
    double now_s = state->time_s + 1e-6 * state->step_s;
    bool has_changed = false;
    for (fault_instance_t *instance = faults->items; instance < faults->items + faults->count;
         instance++) {
        if (instance->phase == FAULT_PENDING && now_s >= instance->start_s) {
            const fault_kind_t *kind = fault_kinds[instance->fault->kind];
            for (size_t i = 0; kind->on_start && i < state->vehicle_count; i++)
                if (instance->fault->is_affected[i])
                    kind->on_start(&state->bodies[i]);
            emit_fault_event(instance, "fault", observer);
            instance->phase = FAULT_ACTIVE;
            has_changed = true;
        }
        if (instance->phase == FAULT_ACTIVE && now_s >= instance->end_s) {
            emit_fault_event(instance, "fault_end", observer);
            instance->phase = FAULT_ENDED;
            has_changed = true;
        }
    }
    return has_changed;
}

// Ignores an overlap below half of TIME_EPSILON_S, because a configured time and the same time
// computed from ticks may differ by rounding.
static bool overlaps_interval(const fault_instance_t *instance, double from_s, double to_s) {
    return max_double(from_s, instance->start_s) + TIME_EPSILON_S / 2 <
           min_double(to_s, instance->end_s);
}

bool fault_schedule_is_modem_disabled(const fault_schedule_t *faults, size_t vehicle, double from_s,
                                      double to_s) {
    for (const fault_instance_t *instance = faults->items; instance < faults->items + faults->count;
         instance++)
        if (overlaps_interval(instance, from_s, to_s) &&
            fault_kinds[instance->fault->kind]->disables_modem &&
            instance->fault->is_affected[vehicle])
            return true;
    return false;
}

void fault_schedule_impair_link(const fault_schedule_t *faults, const link_transit_t *transit,
                                impairment_t *impairment) {
    impairment->is_link_down = fault_schedule_is_modem_disabled(faults, transit->receiver,
                                                                transit->start_s, transit->end_s);
    for (const fault_instance_t *instance = faults->items; instance < faults->items + faults->count;
         instance++) {
        const fault_kind_t *kind = fault_kinds[instance->fault->kind];
        if (!kind->impair_link)
            continue;
        bool is_in_effect =
            kind->applies_at_transmission
                ? overlaps_interval(instance, transit->sent_s, transit->sent_s + TIME_EPSILON_S)
                : overlaps_interval(instance, transit->start_s, transit->end_s);
        if (is_in_effect)
            kind->impair_link(instance->fault, transit, impairment);
    }
}

bool fault_schedule_is_sensor_disabled(const fault_schedule_t *faults, size_t vehicle,
                                       size_t sensor_index) {
    for (const fault_instance_t *instance = faults->items; instance < faults->items + faults->count;
         instance++) {
        const fault_kind_t *kind = fault_kinds[instance->fault->kind];
        if (instance->phase == FAULT_ACTIVE && kind->disables_sensor &&
            instance->fault->is_affected[vehicle] &&
            kind->disables_sensor(instance->fault, sensor_index))
            return true;
    }
    return false;
}
