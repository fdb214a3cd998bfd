// Applies interventions from outside the simulation: live faults, failsafes and rejoins.
#include "world/faults/live_fault.h"
#include "world/world_internal.h"

enum { MAX_LIVE_FAULTS = 10000 };

static bool inject_fault(world_t *world, const Shoal__Intervention *intervention,
                         error_info_t *error) {
    if (world->faults.count >= world->config->faults.count + MAX_LIVE_FAULTS)
        return error_set_bad_input(error, "a run takes at most %d live faults", MAX_LIVE_FAULTS);
    const fault_t *fault = live_fault_parse(world->arena, &world->config->vehicles,
                                            &world->config->stages, intervention, error);
    if (fault)
        fault_schedule_add(world->arena, &world->faults, fault, world->state.time_s);
    return fault;
}

// Clears the fault with the 1-based `fault_number`, or every fault if that is 0.
static void clear_faults(world_t *world, size_t fault_number) {
    for (size_t i = 0; i < world->faults.count; i++)
        if (!fault_number || fault_number == i + 1)
            fault_instance_clear(&world->faults.items[i], world->state.time_s);
    world_observer_emit_event(&world->observer, "clear", "",
                              fault_number ? arena_printf(world->arena, "%zu", fault_number)
                                           : "all");
}

static void enter_failsafe(world_t *world, size_t seat) {
    const char *id = world_get_participant_id(world, seat);
    world->participants[seat].in_failsafe = true;
    if (seat < world->state.vehicle_count)
        dynamics_cut_power(world->dynamics, seat);
    *LIST_PUSH(world->arena, world->failsafe_ids) = id;
    world_observer_emit_event(&world->observer, "failsafe", id, "");
    WORLD_EVENT_PUBLISH(&world->events, WORLD_EVENT_FAILSAFE, .vehicle = seat);
}

bool world_apply_intervention(world_t *world, const Shoal__Intervention *intervention,
                              error_info_t *error) {
    size_t subject = intervention->subject;
    if (intervention->kind == INTERVENTION(FAULT))
        return inject_fault(world, intervention, error);
    if (intervention->kind == INTERVENTION(CLEAR)) {
        clear_faults(world, subject);
        return true;
    }
    if (subject >= world->participant_count)
        return error_set_bad_input(error,
                                   "there is no seat %zu; intervention.subject must be below %zu",
                                   subject, world->participant_count);
    if (intervention->kind == INTERVENTION(FAILSAFE))
        enter_failsafe(world, subject);
    else if (world->state.tick >= 0)
        world_observer_emit_event(&world->observer, "rejoin",
                                  world_get_participant_id(world, subject), "");
    return true;
}
