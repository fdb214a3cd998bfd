// Builds the command with which a participant responds to an observation.
#pragma once

#include "proto/belief.h"

enum {
    MAX_PACKET_BYTES = 4096,
    MAX_WIRE_BYTES = 8192,
    MAX_NOTE_BYTES = 256,
    MAX_COMMAND_ITEMS = 256, // of each kind: transmissions, wires, notes
};

#define WAKE_NEVER_S 1e15

typedef struct {
    command_t command;
    arena_t *arena;
    size_t max_packet_bytes;
    message_pool_t transmissions, wires, notes;
    Shoal__Estimate target;
    belief_builder_t belief;
} command_builder_t;

// Resets the builder to a response to `observation` that changes nothing and requests no wake-up.
void command_begin(command_builder_t *builder, uint32_t seat, const observation_t *observation);

// Requests a wake-up at `time_s`, unless an earlier one is already requested.
void command_request_wake(command_builder_t *builder, double time_s);

void command_set_heading(command_builder_t *builder, double heading_rad);
void command_set_depth(command_builder_t *builder, double depth_m);
void command_set_speed(command_builder_t *builder, double speed_mps);
void command_set_sonar(command_builder_t *builder, bool is_on);

// Adds a packet that starts at `time_s`. Returns its payload buffer, for the caller to fill.
uint8_t *command_add_transmission(command_builder_t *builder, double time_s, size_t payload_bytes);

// Packs the protobuf `message` into a Wire between the coordinator and vehicle `vehicle_index`.
void command_add_wire(command_builder_t *builder, uint32_t vehicle_index, const void *message);

// Adds a note, which becomes a row of events.csv. `kind` is not copied. The detail is truncated to
// MAX_NOTE_BYTES, and notes after the first MAX_COMMAND_ITEMS are dropped.
void command_add_note(command_builder_t *builder, const char *kind, const char *format, ...)
    PRINTF_LIKE(3);
