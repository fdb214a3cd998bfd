// The acoustic channel: it tracks the packets in transit, and decides the outcome of each at each
// receiver.
#pragma once

#include "world/comms/modem.h"
#include "world/digest.h"
#include "world/faults/fault.h"
#include "world/state.h"

enum { MAX_QUEUED_PACKETS = 1024 }; // per modem

typedef struct channel channel_t;

typedef struct {
    uint64_t sent_count, fate_counts[FATE_COUNT];
} packet_counts_t;

// The channel's inputs and callbacks. Everything that they point to must outlive the channel.
typedef struct {
    const channel_settings_t *settings;
    const world_state_t *state;
    const fault_schedule_t *faults;
    const world_observer_t *observer;
    digest_t *digest;
    void *context;
    void (*on_reception)(void *context, size_t receiver, const reception_t *reception);
} channel_dependencies_t;

channel_t *channel_new(arena_t *arena, channel_dependencies_t dependencies, uint64_t seed);

size_t channel_get_queue_length(const channel_t *channel, size_t sender);

// Returns the total airtime of the packets that `sender` has started to transmit.
double channel_get_airtime_s(const channel_t *channel, size_t sender);

// Queues a copy of `payload`. Its transmission starts at `send_time_s`, or when the modem has
// finished all earlier packets.
void channel_send(channel_t *channel, size_t sender, double send_time_s, bytes_t payload);

// Starts the transmissions and completes the arrivals of the tick that has just ended.
void channel_step(channel_t *channel);

// Completes the arrivals still in transit as if nothing more were sent, so that the packet counts
// are consistent.
void channel_finish(channel_t *channel);

const packet_counts_t *channel_get_packet_counts(const channel_t *channel);
