#include "agents/navigation/range_aiding.h"

#include "agents/message_classes.h"
#include "agents/navigation/drift_estimator.h"
#include "proto/acoustic/bitstream.h"

enum { FIX_BYTES = 13 };

#define TIMESTAMP_RESOLUTION_S 0.1
#define TIMESTAMP_WRAP_S (32768 * TIMESTAMP_RESOLUTION_S)
#define MAX_AGE_S 20.0 // of a fix or a range; after it, either vehicle may have turned
#define SOUND_SPEED_ERROR_FRACTION 2e-3 // relative range error from a wrong speed of sound
#define FIX_SD_M 1.5
#define MANOEUVRE_SD_MPS 0.2 // either vehicle's deviation from constant velocity

typedef struct {
    double time_s;
    vec_t position, velocity;
    double depth_m;
} position_fix_t;

struct range_aiding {
    const briefing_t *briefing;
    double reading_time_s, next_fix_s;
    vec_t reading_position, velocity;   // uncorrected
    drift_estimator_t *drift_estimator; // NULL for the sender of fixes
    bool has_received_fix;
    Shoal__Correction correction;
    navigation_t navigation;
    observation_t observation;
};

static void serialise_fix(bitstream_t *bits, position_fix_t *fix) {
    bitstream_code_quantised(bits, &fix->time_s, 0, TIMESTAMP_RESOLUTION_S, 15);
    bitstream_code_quantised(bits, &fix->position.north, -0x1p24, 0.25, 27);
    bitstream_code_quantised(bits, &fix->position.east, -0x1p24, 0.25, 27);
    bitstream_code_quantised(bits, &fix->velocity.north, -12.8, 0.025, 10);
    bitstream_code_quantised(bits, &fix->velocity.east, -12.8, 0.025, 10);
    bitstream_code_quantised(bits, &fix->depth_m, 0, 0.5, 15);
}

static bool is_fix_sender(const briefing_t *briefing) {
    return briefing->accuracy->fix_every_s > 0 && briefing->accuracy->fix_sender == briefing->seat;
}

range_aiding_t *range_aiding_new(arena_t *arena, const briefing_t *briefing) {
    const Shoal__Accuracy *accuracy = briefing->accuracy;
    if (!is_fix_sender(briefing) && accuracy->drift_sd_mps + accuracy->drift_sd_share == 0)
        return NULL;
    range_aiding_t *aiding = ARENA_NEW(arena, range_aiding_t, 1);
    *aiding = (range_aiding_t){.briefing = briefing,
                               .reading_position = navigation_to_pose(briefing->launch).position,
                               .correction = SHOAL__CORRECTION__INIT};
    if (!is_fix_sender(briefing))
        aiding->drift_estimator =
            drift_estimator_new(arena, accuracy->drift_sd_mps, accuracy->drift_sd_share);
    return aiding;
}

// Applies the range of `reception`, which is between the two vehicles' positions at the time of
// transmission.
static void apply_range(range_aiding_t *aiding, const position_fix_t *fix,
                        const reception_t *reception, double depth_m) {
    const modem_t *modem = aiding->briefing->modem;
    double sent_s = reception->end_s - modem_compute_airtime_s(modem, reception->payload.len) -
                    reception->range_m / modem->sound_speed_mps;
    double fix_age_s = remainder(sent_s - fix->time_s, TIMESTAMP_WRAP_S);
    double range_age_s = aiding->reading_time_s - sent_s;
    if (fabs(fix_age_s) > MAX_AGE_S || range_age_s > MAX_AGE_S)
        return;
    vec_t offset = vec_sub(vec_add_scaled(aiding->reading_position, aiding->velocity, -range_age_s),
                           vec_add_scaled(fix->position, fix->velocity, fix_age_s));
    double variance = square(FIX_SD_M) + square(modem->ranging_sd_m) +
                      square(SOUND_SPEED_ERROR_FRACTION * reception->range_m) +
                      square(MANOEUVRE_SD_MPS * (fabs(fix_age_s) + range_age_s));
    drift_estimator_update_range(aiding->drift_estimator, offset, depth_m - fix->depth_m,
                                 reception->range_m, variance);
}

// Fixes are never relayed, so the sender's latest packet gives the range.
static void process_fixes(range_aiding_t *aiding, const observation_t *observation,
                          const network_t *network) {
    const datagram_t *datagrams;
    for (size_t i = network_get_inbox(network, &datagrams); i-- > 0;) {
        if (datagrams[i].kind != DATAGRAM_KIND_FIX || datagrams[i].payload_size != FIX_BYTES)
            continue;
        position_fix_t fix = {0};
        bitstream_t bits = bitstream_make_reader(datagrams[i].payload, FIX_BYTES);
        serialise_fix(&bits, &fix);
        aiding->has_received_fix = true;
        for (size_t j = observation->n_receptions; j-- > 0;) {
            const reception_t *reception = observation->receptions[j];
            if (reception->sender == datagrams[i].origin && reception->ranging_case) {
                apply_range(aiding, &fix, reception, observation->navigation->depth_m);
                break;
            }
        }
    }
}

static void broadcast_fix_if_due(range_aiding_t *aiding, double depth_m, network_t *network,
                                 command_builder_t *builder) {
    if (aiding->reading_time_s + 1e-6 < aiding->next_fix_s) {
        command_request_wake(builder, aiding->next_fix_s);
        return;
    }
    if (!network_poll_transmit_slot(network))
        return;
    position_fix_t fix = {
        fmod(aiding->reading_time_s + TIMESTAMP_RESOLUTION_S / 2, TIMESTAMP_WRAP_S) -
            TIMESTAMP_RESOLUTION_S / 2,
        aiding->reading_position, aiding->velocity, depth_m};
    uint8_t bytes[FIX_BYTES] = {0};
    bitstream_t bits = bitstream_make_writer(bytes, FIX_BYTES);
    serialise_fix(&bits, &fix);
    network_send(network, MESSAGE_CLASS(FIX), network_get_broadcast_address(aiding->briefing), 1,
                 (bytes_t){FIX_BYTES, bytes});
    aiding->next_fix_s =
        get_next_multiple(aiding->reading_time_s, aiding->briefing->accuracy->fix_every_s);
}

const observation_t *range_aiding_correct_position(range_aiding_t *aiding,
                                                   const observation_t *observation,
                                                   network_t *network, command_builder_t *builder) {
    const navigation_t *reading = observation->navigation;
    pose_t pose = navigation_to_pose(reading);
    vec_t displacement = vec_sub(pose.position, aiding->reading_position);
    double elapsed_s = observation->time_s - aiding->reading_time_s;
    aiding->reading_time_s = observation->time_s;
    aiding->reading_position = pose.position;

    // A moored buoy reads the current as its speed.
    aiding->velocity = vec_scale(vec_from_heading(pose.heading_rad),
                                 aiding->briefing->hull->actuators ? reading->speed_mps : 0);
    if (is_fix_sender(aiding->briefing)) {
        broadcast_fix_if_due(aiding, reading->depth_m, network, builder);
        return observation;
    }
    drift_estimator_advance(aiding->drift_estimator, displacement, elapsed_s);
    process_fixes(aiding, observation, network);
    if (!aiding->has_received_fix)
        return observation;
    vec_t correction = drift_estimator_get_correction(aiding->drift_estimator);
    aiding->correction.north_m = correction.north;
    aiding->correction.east_m = correction.east;
    aiding->navigation = *reading;
    aiding->navigation.north_m += correction.north;
    aiding->navigation.east_m += correction.east;
    aiding->observation = *observation;
    aiding->observation.navigation = &aiding->navigation;
    builder->command.correction = &aiding->correction;
    builder->command.wake_on_packet = true;
    return &aiding->observation;
}
