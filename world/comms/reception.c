// The receiving side of the channel: decides the outcome of each arrival, and delivers packets.
#include "world/comms/channel_internal.h"
#include "world/comms/propagation/acoustics.h"
#include "world/objects/noise.h"

static bool arrivals_overlap(const arrival_t *a, const arrival_t *b) {
    return a != b && a->start_s < b->end_s - OVERLAP_EPSILON_S &&
           b->start_s < a->end_s - OVERLAP_EPSILON_S;
}

// Returns the maximum total power of the arrivals that overlap `arrival`. The maximum occurs at the
// start of one of them.
static double compute_peak_interference(const modem_state_t *modem, const arrival_t *arrival) {
    const arrival_t *first = modem->arrivals.items, *end = first + modem->arrivals.count;
    double peak = 0;
    for (const arrival_t *latest = first; latest < end; latest++) {
        if (!arrivals_overlap(latest, arrival))
            continue;
        double sum = latest->power;
        for (const arrival_t *earlier = first; earlier < latest; earlier++)
            if (arrivals_overlap(earlier, arrival) && arrivals_overlap(earlier, latest))
                sum += earlier->power;
        peak = max_double(peak, sum);
    }
    return peak;
}

static Shoal__Fate decide_packet_outcome(const channel_t *channel, size_t receiver,
                                         arrival_t *arrival, double noise) {
    const channel_settings_t *settings = channel->dependencies.settings;
    const modem_state_t *modem = &channel->modems[receiver];
    impairment_t impairment = channel_compute_impairment(channel, receiver, arrival);
    if (impairment.is_link_down)
        return FATE(DROPOUT);
    bool has_overlap = false;
    for (size_t i = 0; i < modem->arrivals.count; i++) {
        const arrival_t *other = &modem->arrivals.items[i];
        if (arrivals_overlap(other, arrival) && other->is_own_transmission)
            return FATE(HALF_DUPLEX);
        has_overlap |= arrivals_overlap(other, arrival);
    }

    double decoding_draw = rng_uniform(&arrival->rng);
    if (settings->model == CHANNEL_DISC) {
        if (impairment.jamming_power > 0)
            return FATE(JAMMED);
        if (has_overlap)
            return FATE(COLLISION);
    } else {
        // The same draw is tested with and without each kind of interference, to attribute a loss
        // to its cause.
        bool is_decodable =
            decoding_draw <= acoustics_compute_decode_probability(arrival->power / noise);
        noise += impairment.jamming_power;
        if (is_decodable && impairment.jamming_power > 0 &&
            decoding_draw > acoustics_compute_decode_probability(arrival->power / noise))
            return FATE(JAMMED);
        double interference = has_overlap ? compute_peak_interference(modem, arrival) : 0;
        if (arrival->is_missed || arrival->power < channel->capture_ratio * interference)
            return FATE(COLLISION);
        if (!is_decodable)
            return FATE(NOISE);
        if (has_overlap && decoding_draw > acoustics_compute_decode_probability(
                                               arrival->power / (noise + interference)))
            return FATE(COLLISION);
    }

    if (rng_bernoulli(&arrival->rng, 1 - (1 - settings->loss) * impairment.delivery_probability))
        return FATE(NOISE);
    if (settings->burst.bad_s > 0) {
        rng_t link_rng = rng_fork(channel->modems[arrival->packet->sender].burst_rng,
                                  channel->dependencies.state->bodies[receiver].rng_key);
        if (acoustics_is_in_burst(link_rng, arrival->start_s, settings->burst.good_s,
                                  settings->burst.bad_s))
            return FATE(NOISE);
    }
    return FATE(DELIVERED);
}

// Returns the range that the modem measures. It measures the travel time, and converts that with
// the nominal sound speed.
static double measure_range_m(const channel_settings_t *settings, arrival_t *arrival) {
    double error_m = settings->ranging_sd_m * rng_normal_pair(&arrival->rng).north;
    error_m += rng_uniform_symmetric(&arrival->rng, settings->ranging_max_m);
    double sound_speed_ratio = settings->spec.sound_speed_mps / arrival->sound_speed_mps;
    return max_double(arrival->range_m * sound_speed_ratio + error_m, 0);
}

static void deliver_packet(const channel_dependencies_t *dependencies, size_t receiver,
                           arrival_t *arrival) {
    packet_t *packet = arrival->packet;
    reception_t reception = SHOAL__RECEPTION__INIT;
    reception.sender = (uint32_t)packet->sender;
    reception.end_s = arrival->end_s;
    reception.payload = (bytes_t){packet->size, packet->payload};
    if (dependencies->settings->ranging_sd_m >= 0) {
        reception.ranging_case = SHOAL__RECEPTION__RANGING_RANGE_M;
        reception.range_m = measure_range_m(dependencies->settings, arrival);
    }
    dependencies->on_reception(dependencies->context, receiver, &reception);
}

static void complete_arrival(channel_t *channel, size_t receiver, arrival_t *arrival) {
    const channel_dependencies_t *dependencies = &channel->dependencies;
    const world_state_t *state = dependencies->state;
    packet_t *packet = arrival->packet;
    double noise = noise_compute_ratio(state, &state->bodies[receiver]);
    Shoal__Fate fate = decide_packet_outcome(channel, receiver, arrival, noise);
    DIGEST_ADD(dependencies->digest, arrival->end_s, (double)packet->sender, (double)receiver,
               fate);
    channel->counts.fate_counts[fate]++;
    if (dependencies->observer->on_passage)
        channel_emit_passage(channel, arrival, receiver, fate, arrival->power / noise);
    if (fate == FATE(DELIVERED))
        deliver_packet(dependencies, receiver, arrival);
    arrival->packet = NULL;
    channel_release_packet(channel, packet);
}

// An idle modem locks on a packet that is above the noise, and misses any that starts before that
// packet ends.
static void start_arrival(modem_state_t *modem, arrival_t *arrival) {
    arrival->has_started = true;
    arrival->is_missed =
        !arrival->is_own_transmission && arrival->start_s < modem->busy_until_s - OVERLAP_EPSILON_S;
    if (arrival->is_own_transmission || (!arrival->is_missed && arrival->power >= 1))
        modem->busy_until_s = arrival->end_s;
}

// Completes the arrivals at `receiver` that have ended by `now_s`. Everything that overlaps an
// arrival was sent before it ended, so all of its interference is already scheduled.
static void complete_modem_arrivals(channel_t *channel, size_t receiver, double now_s) {
    modem_state_t *modem = &channel->modems[receiver];
    arrival_t *first = modem->arrivals.items, *end = first + modem->arrivals.count;
    double due_s = INFINITY, retain_from_s = now_s;
    for (arrival_t *arrival = first; arrival < end; arrival++) {
        if (!arrival->has_started && arrival->start_s < now_s)
            start_arrival(modem, arrival);
        if (arrival->packet && arrival->end_s <= now_s + OVERLAP_EPSILON_S)
            complete_arrival(channel, receiver, arrival);
        if (arrival->packet) {
            due_s = min_double(due_s, arrival->end_s);
            retain_from_s = min_double(retain_from_s, arrival->start_s);
        }
    }

    // Keep only the arrivals that can still overlap an incomplete or future one.
    modem->arrivals.count = 0;
    for (const arrival_t *arrival = first; arrival < end; arrival++)
        if (arrival->end_s > retain_from_s)
            first[modem->arrivals.count++] = *arrival;
    channel->completion_due_s[receiver] = due_s;
}

void channel_complete_due_arrivals(channel_t *channel, double now_s) {
    if (channel->next_completion_s > now_s + OVERLAP_EPSILON_S)
        return;
    channel->next_completion_s = INFINITY;
    for (size_t i = 0; i < channel->dependencies.state->vehicle_count; i++) {
        if (channel->completion_due_s[i] <= now_s + OVERLAP_EPSILON_S)
            complete_modem_arrivals(channel, i, now_s);
        channel->next_completion_s =
            min_double(channel->next_completion_s, channel->completion_due_s[i]);
    }
}
