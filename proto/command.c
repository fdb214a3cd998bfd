#include "proto/command.h"

#include "core/utf8.h"

#include <stdarg.h>
#include <stdio.h>

void command_begin(command_builder_t *builder, uint32_t seat, const observation_t *observation) {
    builder->command = (command_t)SHOAL__COMMAND__INIT;
    builder->command.seat = seat;
    builder->command.tick = observation->tick;
    builder->command.wake_s = WAKE_NEVER_S;
    builder->transmissions.used_count = builder->wires.used_count = builder->notes.used_count = 0;
}

void command_request_wake(command_builder_t *builder, double time_s) {
    builder->command.wake_s = min_double(builder->command.wake_s, time_s);
}

void command_set_heading(command_builder_t *builder, double heading_rad) {
    builder->command.steer_case = SHOAL__COMMAND__STEER_HEADING_DEG;
    builder->command.heading_deg = rad_to_compass_deg(heading_rad);
}

void command_set_depth(command_builder_t *builder, double depth_m) {
    builder->command.dive_case = SHOAL__COMMAND__DIVE_DEPTH_M;
    builder->command.depth_m = depth_m;
}

void command_set_speed(command_builder_t *builder, double speed_mps) {
    builder->command.drive_case = SHOAL__COMMAND__DRIVE_SPEED_MPS;
    builder->command.speed_mps = speed_mps;
}

void command_set_sonar(command_builder_t *builder, bool is_on) {
    builder->command.sonar_case = SHOAL__COMMAND__SONAR_SONAR_ON;
    builder->command.sonar_on = is_on;
}

uint8_t *command_add_transmission(command_builder_t *builder, double time_s, size_t payload_bytes) {
    assert(payload_bytes <= builder->max_packet_bytes);
    Shoal__Transmission *packet =
        message_pool_acquire(&builder->transmissions, builder->arena,
                             &shoal__transmission__descriptor, builder->max_packet_bytes);
    packet->at_s = time_s;
    packet->payload = (bytes_t){payload_bytes, (uint8_t *)(packet + 1)};
    MESSAGE_POOL_ASSIGN(builder->command, transmissions, builder->transmissions);
    return packet->payload.data;
}

void command_add_wire(command_builder_t *builder, uint32_t vehicle_index, const void *message) {
    assert(protobuf_c_message_get_packed_size(message) <= MAX_WIRE_BYTES);
    wire_t *wire = message_pool_acquire(&builder->wires, builder->arena, &shoal__wire__descriptor,
                                        MAX_WIRE_BYTES);
    wire->vehicle = vehicle_index;
    wire->payload.data = (uint8_t *)(wire + 1);
    wire->payload.len = protobuf_c_message_pack(message, wire->payload.data);
    MESSAGE_POOL_ASSIGN(builder->command, wires, builder->wires);
}

void command_add_note(command_builder_t *builder, const char *kind, const char *format, ...) {
    if (builder->notes.used_count == MAX_COMMAND_ITEMS)
        return;
    Shoal__Note *note = message_pool_acquire(&builder->notes, builder->arena,
                                             &shoal__note__descriptor, MAX_NOTE_BYTES + 1);
    note->kind = (char *)kind;
    note->detail = (char *)(note + 1);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note->detail, MAX_NOTE_BYTES + 1, format, arguments);
    va_end(arguments);
    utf8_repair(note->detail);
    MESSAGE_POOL_ASSIGN(builder->command, notes, builder->notes);
}
