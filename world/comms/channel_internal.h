// The channel's state, shared by channel.c, transmission.c and reception.c.
#pragma once

#include "world/comms/channel.h"

// Intervals must overlap by more than this, so that rounding cannot make adjacent ones collide.
#define OVERLAP_EPSILON_S 1e-9

typedef struct packet {
    struct packet *next; // in its modem's queue, or in the free list
    size_t sender, size, reference_count;
    double sent_s, ended_s; // at the sender
    uint8_t payload[];
} packet_t;

// The interval during which a packet arrives at one modem, or that modem's own transmission.
typedef struct {
    double start_s, end_s;
    double power;     // relative to the ambient noise
    packet_t *packet; // NULL for the modem's own transmission, and after completion
    double range_m, sound_speed_mps;
    rng_t rng;
    bool is_own_transmission, has_started;
    bool is_missed; // the modem was busy at start_s
} arrival_t;

typedef struct {
    packet_t *queue; // sorted by sent_s
    size_t queue_length;
    double transmit_end_s;       // the end of its latest transmission
    double busy_until_s;         // it is transmitting, or locked on a packet, until then
    LIST_OF(arrival_t) arrivals; // sorted by start_s
    rng_t rng, burst_rng;
    uint64_t sent_count;
    double airtime_s;
} modem_state_t;

struct channel {
    arena_t *arena;
    channel_dependencies_t dependencies;
    modem_state_t *modems;
    double *send_due_s, *completion_due_s; // indexed by address
    double next_send_s, next_completion_s; // the minimum of each array
    packet_t *free_packets;
    double capture_ratio;
    packet_counts_t counts;
};

// Starts every queued transmission that is due before `now_s`, and schedules its arrivals.
void channel_start_due_transmissions(channel_t *channel, double now_s);

// Decides the outcome of every arrival that has ended by `now_s`, and delivers what is decoded.
void channel_complete_due_arrivals(channel_t *channel, double now_s);

// Reports a packet's outcome at `receiver` to the observer. `snr` is 0 without a link budget.
void channel_emit_passage(const channel_t *channel, const arrival_t *arrival, size_t receiver,
                          Shoal__Fate fate, double snr);

// Adds the effect of the scheduled faults on a packet's `arrival` at `receiver` to `impairment`.
void channel_apply_faults(const channel_t *channel, size_t receiver, const arrival_t *arrival,
                          impairment_t *impairment);

static inline impairment_t channel_compute_impairment(const channel_t *channel, size_t receiver,
                                                      const arrival_t *arrival) {
    impairment_t impairment = {.delivery_probability = 1};
    if (channel->dependencies.faults->count)
        channel_apply_faults(channel, receiver, arrival, &impairment);
    impairment.is_link_down |= channel->dependencies.state->bodies[receiver].is_immobilised;
    return impairment;
}

// Drops one reference to `packet`, and moves it to the free list if that was the last.
static inline void channel_release_packet(channel_t *channel, packet_t *packet) {
    packet->reference_count--;
    if (packet->reference_count)
        return;
    packet->next = channel->free_packets;
    channel->free_packets = packet;
}

// Returns an endpoint with the nominal sound speed and absorption.
static inline propagation_endpoint_t channel_make_endpoint(const channel_settings_t *settings,
                                                           vec_t position, double depth_m) {
    return (propagation_endpoint_t){.position = position,
                                    .depth_m = depth_m,
                                    .sound_speed_mps = settings->spec.sound_speed_mps,
                                    .absorption_db_per_km = settings->absorption_db_per_km};
}

// Returns the SNR of `link` before fading, or 0 in the disc model, which has no link budget.
static inline double channel_compute_mean_snr(const channel_settings_t *settings,
                                              const propagation_link_t *link) {
    if (settings->model == CHANNEL_DISC)
        return 0;
    return settings->snr_at_1m * settings->propagation.model->compute_gain(link);
}
