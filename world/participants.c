// The world's exchange with its participants: inboxes, wake times, observations and commands.
#include "core/prefetch.h"
#include "proto/command.h"
#include "proto/validation.h"
#include "world/notes.h"
#include "world/world_internal.h"

#include <string.h>

void world_create_participants(world_t *world) {
    size_t vehicle_count = world->state.vehicle_count;
    world->participant_count = vehicle_count + 1;
    world->participants = ARENA_NEW(world->arena, participant_state_t, world->participant_count);
    world->wake_ticks = ARENA_NEW(world->arena, int64_t, world->participant_count);
    world->due_seats = ARENA_NEW(world->arena, uint32_t, world->participant_count);
    for (size_t i = 0; i < world->participant_count; i++)
        world->participants[i].inbox =
            (inbox_t){.arena = world->arena, .navigation = SHOAL__NAVIGATION__INIT};
}

bool world_is_in_failsafe(const world_t *world, uint32_t seat) {
    return world->participants[seat].in_failsafe;
}

void world_deliver_reception(void *context, size_t receiver, const reception_t *reception) {
    world_t *world = context;
    participant_state_t *participant = &world->participants[receiver];
    if (participant->in_failsafe)
        return;
    WORLD_EVENT_PUBLISH(&world->events, WORLD_EVENT_RECEPTION, .vehicle = receiver,
                        .reception = reception);
    reception_t *copy = message_pool_acquire(&participant->inbox.receptions, world->arena,
                                             &shoal__reception__descriptor,
                                             (size_t)world->config->channel.max_bytes);
    *copy = *reception;
    copy->payload.data = memcpy(copy + 1, reception->payload.data, reception->payload.len);
    if (participant->wake_on_packet ||
        participant->inbox.receptions.used_count >= INBOX_WAKE_THRESHOLD)
        world->wake_ticks[receiver] = 0;
}

static void copy_wire(world_t *world, message_pool_t *pool, const wire_t *wire) {
    wire_t *copy =
        message_pool_acquire(pool, world->arena, &shoal__wire__descriptor, MAX_WIRE_BYTES);
    copy->vehicle = wire->vehicle;
    copy->payload = (bytes_t){wire->payload.len, (uint8_t *)(copy + 1)};
    if (wire->payload.len)
        memcpy(copy->payload.data, wire->payload.data, wire->payload.len);
}

static void deliver_wires(world_t *world, message_pool_t *pending, bool to_coordinator) {
    for (size_t i = 0; i < pending->used_count; i++) {
        const wire_t *wire = pending->slots.items[i];
        size_t seat = to_coordinator ? world->state.vehicle_count : wire->vehicle;
        if (world_is_inactive(world, wire->vehicle) || world_is_inactive(world, seat))
            continue;
        copy_wire(world, &world->participants[seat].inbox.wires, wire);
        world->wake_ticks[seat] = 0;
    }
    pending->used_count = 0;
}

void world_wake_participants(world_t *world) {
    deliver_wires(world, &world->wires_to_coordinator, true);
    deliver_wires(world, &world->wires_to_vehicles, false);
    for (uint32_t seat = 0; seat < world->participant_count; seat++)
        if (world->wake_ticks[seat] <= world->state.tick && !world_is_inactive(world, seat))
            world->due_seats[world->due_count++] = seat;
}

size_t world_get_due_participants(const world_t *world, const uint32_t **seats) {
    *seats = world->due_seats;
    return world->due_count;
}

// A failed sensor still writes at tick 0, so that navigation has a first fix to repeat.
static void write_sensor_observations(const world_t *world, size_t address) {
    for (size_t i = 0; i < sensor_count; i++) {
        const sensor_instance_t *instance = &world->sensor_instances[address * sensor_count + i];
        if (sensor_registry[i]->write_observation && (!instance->has_failed || !world->state.tick))
            sensor_registry[i]->write_observation(instance);
    }
}

const observation_t *world_observe(world_t *world, uint32_t seat) {
    // In a large fleet this data has left the cache since the last tick. Participants are observed
    // in
    // order of seat, so prefetch two ahead.
    if (seat + 2 < world->state.vehicle_count) {
        prefetch_range(&world->participants[seat + 2], sizeof(participant_state_t));
        prefetch_range(&world->sensor_instances[(seat + 2) * sensor_count],
                       sensor_count * sizeof(sensor_instance_t));
    }
    inbox_t *inbox = &world->participants[seat].inbox;
    observation_t *observation = &world->observation;
    *observation = (observation_t)SHOAL__OBSERVATION__INIT;
    observation->tick = (uint64_t)world->state.tick;
    observation->time_s = world->state.time_s;
    if (seat < world->state.vehicle_count) {
        write_sensor_observations(world, seat);
        inbox->navigation.battery_used = (float)energy_get_used_fraction(world->energy, seat);
        observation->navigation = &inbox->navigation;
    }
    observation->pings = inbox->ping_count;
    MESSAGE_POOL_ASSIGN(*observation, receptions, inbox->receptions);
    MESSAGE_POOL_ASSIGN(*observation, contacts, inbox->contacts);
    MESSAGE_POOL_ASSIGN(*observation, wires, inbox->wires);
    MESSAGE_POOL_ASSIGN(*observation, readings, inbox->readings);
    inbox->receptions.used_count = 0;
    inbox->contacts.used_count = 0;
    inbox->wires.used_count = 0;
    inbox->readings.used_count = 0;
    inbox->ping_count = 0;
    return observation;
}

bool world_validate_command(const world_t *world, const command_t *command,
                            const briefing_t *briefing, error_info_t *error) {
    if (command->tick != (uint64_t)world->state.tick)
        return error_set_bad_input(error, "expected tick %lld, found %llu",
                                   (long long)world->state.tick, (unsigned long long)command->tick);
    if (!command_validate(command, briefing, error) ||
        !command_validate_no_answer(command, error) ||
        !command_validate_stages(command, &world->config->stages, error))
        return false;
    if (!command->n_transmissions)
        return true;
    size_t queue_length = channel_get_queue_length(world->channel, command->seat);
    if (queue_length + command->n_transmissions > MAX_QUEUED_PACKETS)
        return error_set_bad_input(error,
                                   "the modem already has a queue of %zu packets; "
                                   "command.transmissions adds %zu, and the limit is %d",
                                   queue_length, command->n_transmissions, MAX_QUEUED_PACKETS);
    return true;
}

static void apply_vehicle_command(world_t *world, const command_t *command) {
    size_t address = command->seat;
    dynamics_apply_command(world->dynamics, address, command,
                           world->participants[address].inbox.compass_error_rad);
    for (size_t i = 0; i < sensor_count; i++)
        if (sensor_registry[i]->apply_command)
            sensor_registry[i]->apply_command(&world->sensor_instances[address * sensor_count + i],
                                              command);
    if (command->sonar_case)
        energy_set_sonar_on(world->energy, address, command->sonar_on);
    if (command->experience && world->rewards)
        rewards_emit_sample(world->rewards, command->seat, command->experience);
    for (size_t i = 0; i < command->n_transmissions; i++)
        channel_send(world->channel, address, command->transmissions[i]->at_s,
                     command->transmissions[i]->payload);
    if (command->milestone)
        WORLD_EVENT_PUBLISH(&world->events, WORLD_EVENT_MILESTONE, .vehicle = address,
                            .milestone = command->milestone);
    for (size_t i = 0; i < command->n_postings; i++)
        WORLD_EVENT_PUBLISH(&world->events, WORLD_EVENT_POSTING, .vehicle = address,
                            .posting = command->postings[i]);
}

void world_apply_command(world_t *world, const command_t *command) {
    const world_state_t *state = &world->state;
    bool is_vehicle = command->seat < state->vehicle_count;
    participant_state_t *participant = &world->participants[command->seat];
    world->decision_count++;
    world->wake_ticks[command->seat] = time_to_tick_ceil(command->wake_s, state->step_s);
    participant->wake_on_packet = command->wake_on_packet;
    participant->wake_on_contact = command->wake_on_contact;
    if (is_vehicle)
        apply_vehicle_command(world, command);
    for (size_t i = 0; i < command->n_wires; i++)
        copy_wire(world, is_vehicle ? &world->wires_to_coordinator : &world->wires_to_vehicles,
                  command->wires[i]);
    uint32_t stage_index = command->stage;
    if (stage_index != NO_STAGE && stage_index != evaluation_get_stage_index(world->evaluation)) {
        evaluation_record_stage(world->evaluation, stage_index,
                                world->config->stages.names[stage_index]);
        fault_schedule_start_stage(&world->faults, stage_index, state->time_s);
    }
    for (size_t i = 0; i < command->n_notes; i++)
        notes_emit_event(&world->observer, world_get_participant_id(world, command->seat),
                         command->notes[i]);
}
