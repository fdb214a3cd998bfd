// Measures the mean fraction of the other vehicles that receive a packet.
#include "world/evaluation/evaluator.h"

enum { PACKET_DELIVERY };

static const char *const metric_names[] = {
    [PACKET_DELIVERY] = "packet_delivery",
    NULL,
};

typedef struct {
    uint64_t receiver_count; // The vehicles other than the sender.
    uint64_t sent_count, delivered_count;
} packet_totals_t;

static void *create_totals(const evaluator_context_t *context, const void *settings) {
    (void)settings;
    if (context->state->vehicle_count < 2)
        return NULL;
    packet_totals_t *totals = ARENA_NEW(context->arena, packet_totals_t, 1);
    totals->receiver_count = context->state->vehicle_count - 1;
    return totals;
}

static void add_totals(void *instance, const world_event_t *event) {
    packet_totals_t *totals = instance;
    totals->sent_count += event->packets.sent_count;
    totals->delivered_count += event->packets.delivered_count;
}

static void write_metrics(const void *instance, double *values) {
    const packet_totals_t *totals = instance;
    if (totals->sent_count)
        values[PACKET_DELIVERY] =
            (double)totals->delivered_count / (double)(totals->sent_count * totals->receiver_count);
}

const evaluator_t packets_evaluator = {
    .name = "packets",
    .metric_names = metric_names,
    .create = create_totals,
    .on_event = {[WORLD_EVENT_PACKET_TOTALS] = add_totals},
    .write_metrics = write_metrics,
};
