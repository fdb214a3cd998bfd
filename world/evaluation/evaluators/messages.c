// Measures the delivery, latency and age of addressed messages. It decodes the packets that arrive
// at each destination's modem, and does not rely on what a receiver reports.
#include "proto/acoustic/datagram.h"
#include "proto/acoustic/fragmentation.h"
#include "world/evaluation/evaluator.h"

// Latencies are counted in bins that each span 0.5%, from a millisecond to a year, so that memory
// does not grow with the run.
enum { BINS_PER_E_FOLD = 200, BIN_COUNT = 25 * BINS_PER_E_FOLD };
#define MIN_LATENCY_S 1e-3

// The longest final fraction of a run whose messages may be excluded as too recent to evaluate.
#define MAX_CENSORED_FRACTION 0.1

enum { MESSAGE_DELIVERY, LATENCY_P95_S, DATA_AGE_S, MAX_DATA_AGE_S };

static const char *const metric_names[] = {
    [MESSAGE_DELIVERY] = "message_delivery",
    [LATENCY_P95_S] = "latency_p95_s",
    [DATA_AGE_S] = "data_age_s",
    [MAX_DATA_AGE_S] = "max_data_age_s",
    NULL,
};

typedef struct {
    double created_s;
    uint32_t destination;
    bool is_used, is_delivered;
} message_record_t;

// The age of the newest data that `destination` has received from one sender.
typedef struct {
    uint32_t destination;
    double first_created_s;  // When the first message was created.
    double newest_created_s; // When the newest delivered message was created.
    double last_update_s;    // The time up to which `age_integral` and `max_age_s` are computed.
    double age_integral, max_age_s;
} flow_age_t;

typedef struct {
    LIST_OF(message_record_t) records; // Indexed by serial number, which wraps.
    LIST_OF(flow_age_t) flows;
    size_t sender_count; // The number of vehicles that send messages to this one.
    reassembly_list_t reassembly;
} vehicle_traffic_t;

typedef struct {
    uint64_t count;
    double max_latency_s;
} latency_bin_t;

// `vehicles` and `bins` are NULL until the first message, since many runs have none.
typedef struct {
    arena_t *arena;
    const world_state_t *state;
    const world_observer_t *observer;
    vehicle_traffic_t *vehicles; // Indexed by address.
    uint64_t created_count, delivered_count;
    latency_bin_t *bins;
} message_metrics_t;

static void *create_statistics(const evaluator_context_t *context, const void *settings) {
    (void)settings;
    message_metrics_t *statistics = ARENA_NEW(context->arena, message_metrics_t, 1);
    *statistics = (message_metrics_t){
        .arena = context->arena, .state = context->state, .observer = context->observer};
    return statistics;
}

static flow_age_t *find_flow(const vehicle_traffic_t *traffic, size_t destination) {
    for (size_t i = 0; i < traffic->flows.count; i++)
        if (traffic->flows.items[i].destination == destination)
            return &traffic->flows.items[i];
    return NULL;
}

static void record_posting(void *instance, const world_event_t *event) {
    message_metrics_t *statistics = instance;
    if (!statistics->vehicles) {
        statistics->vehicles =
            ARENA_NEW(statistics->arena, vehicle_traffic_t, statistics->state->vehicle_count);
        statistics->bins = ARENA_NEW(statistics->arena, latency_bin_t, BIN_COUNT);
    }
    const Shoal__Posting *posting = event->posting;
    vehicle_traffic_t *traffic = &statistics->vehicles[event->vehicle];
    double now_s = statistics->state->time_s;
    while (traffic->records.count <= posting->serial)
        *LIST_PUSH(statistics->arena, traffic->records) = (message_record_t){0};
    traffic->records.items[posting->serial] =
        (message_record_t){.created_s = now_s, .destination = posting->to, .is_used = true};
    statistics->created_count++;
    if (find_flow(traffic, posting->to))
        return;
    *LIST_PUSH(statistics->arena, traffic->flows) = (flow_age_t){.destination = posting->to,
                                                                 .first_created_s = now_s,
                                                                 .newest_created_s = now_s,
                                                                 .last_update_s = now_s};
    statistics->vehicles[posting->to].sender_count++;
}

static flow_age_t advance_flow_age(flow_age_t flow, double now_s) {
    flow.age_integral +=
        (now_s - flow.last_update_s) * ((now_s + flow.last_update_s) / 2 - flow.newest_created_s);
    flow.max_age_s = max_double(flow.max_age_s, now_s - flow.newest_created_s);
    flow.last_update_s = now_s;
    return flow;
}

static void record_delivery(message_metrics_t *statistics, const datagram_t *datagram,
                            double now_s) {
    const vehicle_traffic_t *traffic = &statistics->vehicles[datagram->origin];
    if (datagram->serial >= traffic->records.count)
        return;
    message_record_t *record = &traffic->records.items[datagram->serial];
    if (!record->is_used || record->is_delivered || record->destination != datagram->destination)
        return;
    record->is_delivered = true;
    statistics->delivered_count++;

    double latency_s = now_s - record->created_s;
    double bin_position = BINS_PER_E_FOLD * maths_log(max_double(latency_s / MIN_LATENCY_S, 1));
    latency_bin_t *bin = &statistics->bins[(size_t)min_double(bin_position, BIN_COUNT - 1)];
    *bin = (latency_bin_t){bin->count + 1, max_double(bin->max_latency_s, latency_s)};

    flow_age_t *flow = find_flow(traffic, datagram->destination);
    *flow = advance_flow_age(*flow, now_s);
    flow->newest_created_s = max_double(flow->newest_created_s, record->created_s);

    if (statistics->observer->on_event) {
        const body_t *bodies = statistics->state->bodies;
        char detail[256];
        snprintf(detail, sizeof detail, "%u from %s after %.3f s", datagram->serial,
                 bodies[datagram->origin].id, latency_s);
        world_observer_emit_event(statistics->observer, "delivery",
                                  bodies[datagram->destination].id, detail);
    }
}

static void record_reception(void *instance, const world_event_t *event) {
    message_metrics_t *statistics = instance;
    if (!statistics->vehicles)
        return;
    size_t receiver = event->vehicle;
    const reception_t *reception = event->reception;
    vehicle_traffic_t *traffic = &statistics->vehicles[receiver];

    // The channel also completes the packets in transit when the run ends, but those arrive too
    // late.
    if (!traffic->sender_count || reception->end_s > statistics->state->time_s + 1e-6)
        return;
    bytes_t content = packet_extract_datagrams(&traffic->reassembly, statistics->arena, reception,
                                               reception->end_s);
    datagram_t datagram;
    while (content.len &&
           datagram_decode(&datagram, (uint32_t)statistics->state->vehicle_count, &content))
        if (datagram.destination == receiver && datagram.kind != DATAGRAM_KIND_ACK)
            record_delivery(statistics, &datagram, reception->end_s);
}

// Returns the `quantile` of the delivered messages' latency, to within one bin; NaN if there are
// none.
static double compute_latency_quantile_s(const message_metrics_t *statistics, double quantile) {
    double required_count = quantile * (double)statistics->delivered_count - 1e-9;
    double cumulative_count = 0;
    for (size_t i = 0; i < BIN_COUNT && statistics->delivered_count; i++) {
        cumulative_count += (double)statistics->bins[i].count;
        if (cumulative_count >= required_count)
            return statistics->bins[i].max_latency_s;
    }
    return NAN;
}

// A message younger than the longest latency may still arrive, so all such messages are excluded,
// whether delivered or not.
static double compute_delivered_fraction(const message_metrics_t *statistics) {
    double now_s = statistics->state->time_s;
    double censoring_window_s =
        fmin(compute_latency_quantile_s(statistics, 1), MAX_CENSORED_FRACTION * now_s);
    uint64_t created_count = statistics->created_count;
    uint64_t delivered_count = statistics->delivered_count;
    for (size_t i = 0; i < statistics->state->vehicle_count && statistics->delivered_count; i++)
        for (size_t j = 0; j < statistics->vehicles[i].records.count; j++) {
            const message_record_t *record = &statistics->vehicles[i].records.items[j];
            bool is_censored =
                record->is_used && now_s - record->created_s < censoring_window_s - 1e-5;
            created_count -= is_censored;
            delivered_count -= is_censored && record->is_delivered;
        }
    return (double)delivered_count / (double)created_count;
}

// The age is measured at the leader, taken to be the vehicle with the most senders.
static void write_age_metrics(const message_metrics_t *statistics, double *values) {
    size_t vehicle_count = statistics->state->vehicle_count, leader = 0;
    for (size_t i = 0; i < vehicle_count; i++)
        if (statistics->vehicles[i].sender_count > statistics->vehicles[leader].sender_count)
            leader = i;
    double integral = 0, span_s = 0, max_age_s = 0;
    for (size_t i = 0; i < vehicle_count; i++) {
        const flow_age_t *found = find_flow(&statistics->vehicles[i], leader);
        if (!found)
            continue;
        flow_age_t flow = advance_flow_age(*found, statistics->state->time_s);
        integral += flow.age_integral;
        span_s += flow.last_update_s - flow.first_created_s;
        max_age_s = max_double(max_age_s, flow.max_age_s);
    }
    values[DATA_AGE_S] = span_s > 0 ? integral / span_s : 0;
    values[MAX_DATA_AGE_S] = max_age_s;
}

static void write_metrics(const void *instance, double *values) {
    const message_metrics_t *statistics = instance;
    if (!statistics->vehicles)
        return;
    values[MESSAGE_DELIVERY] = compute_delivered_fraction(statistics);
    values[LATENCY_P95_S] = compute_latency_quantile_s(statistics, 0.95);
    write_age_metrics(statistics, values);
}

const evaluator_t messages_evaluator = {
    .name = "messages",
    .metric_names = metric_names,
    .create = create_statistics,
    .on_event =
        {[WORLD_EVENT_POSTING] = record_posting, [WORLD_EVENT_RECEPTION] = record_reception},
    .write_metrics = write_metrics,
};
