// Adds packet loss to every link to or from the affected vehicles, independently or in bursts.
#include "world/comms/propagation/acoustics.h"
#include "world/faults/fault.h"

typedef struct {
    double loss, burst_s;
} settings_t;

static const setting_t keys[] = {
    KEY_DOUBLE("loss", settings_t, loss, "0.5", 0, 1,
               "For `loss`: the fraction of packets that are lost."),
    KEY_DOUBLE("burst_s", settings_t, burst_s, "0", 0, MAX_DURATION_S,
               "For `loss`: the mean duration of a burst of losses; 0 for independent losses."),
    {0}};

static void add_packet_loss(const fault_t *fault, const link_transit_t *transit,
                            impairment_t *impairment) {
    const settings_t *settings = fault->settings;
    double loss_probability = settings->loss;
    double burst_duration_s = max_double(settings->burst_s, 1e-3);
    if (!fault->is_affected[transit->sender] && !fault->is_affected[transit->receiver])
        return;
    if (settings->burst_s > 0 && loss_probability > 0 && loss_probability < 1)
        loss_probability = acoustics_is_in_burst(
            rng_fork(transit->link_rng, 1), transit->start_s,
            max_double(burst_duration_s * (1 - loss_probability) / loss_probability, 1e-6),
            burst_duration_s);
    impairment->delivery_probability *= 1 - loss_probability;
}

const fault_kind_t loss_fault = {.name = "loss",
                                 .keys = keys,
                                 .settings_size = sizeof(settings_t),
                                 .impair_link = add_packet_loss};
