#include "world/comms/modem.h"

#include "core/rng.h"
#include "proto/command.h"
#include "world/comms/propagation/acoustics.h"

#define RATED_DELIVERY_FRACTION 0.9
#define RATED_WIND_MPS 5.0
#define SHIPPING_FACTOR 0.5
#define CUTOFF_SNR 0.1

typedef struct {
    const char *name;
    double range_m, bit_rate_bps, preamble_s;
    int64_t max_bytes;
    double frequency_khz, bandwidth_khz, source_level_db, ranging_sd_m;
    double send_w, listen_w;
} modem_preset_t;

// docs/models.md lists which of these values are the manufacturers' and which are assumed. A
// negative ranging_sd_m marks a modem that gives no range with a packet that it merely receives.
static const modem_preset_t presets[] = {
    {"generic", 2000, 1000, 0, 256, 25, 4, 180, 0.15, 10, 0.5},
    {"nm3", 2000, 640, 0.305, 64, 28, 8, 168, 0.1, 1.5, 0.0125},
    {"micromodem", 2000, 80, 0, 32, 25, 4, 185, 0.15, 50, 0.158},
    {"s2c", 3500, 725, 0.145, 64, 26, 16, 180, 0.15, 35, 1.3},
    {"seatrac", 1000, 100, 0, 30, 28, 8, 172, -1, 6, 0.6},
    {"m64", 200, 64, 0, 8, 140, 31, 165, -1, 2.6, 1},
    {"m16", 1000, 10, 0, 2, 58.5, 4, 165, -1, 1.1, 0.1},
    {0}};

static const char *const channel_model_names[] = {"physical", "disc", NULL};

static const setting_t burst_keys[] = {
    KEY_DOUBLE("good_s", struct burst_settings, good_s, "300", 0.01, MAX_DURATION_S,
               "Mean time between loss bursts on a link."),
    KEY_DOUBLE("bad_s", struct burst_settings, bad_s, "0", 0, MAX_DURATION_S,
               "Mean duration of a loss burst; 0 disables bursts."),
    {0}};

enum { FIRST_PRESET_KEY_INDEX = 2, PRESET_KEY_COUNT = 10 }; // within channel_keys

const setting_t channel_keys[] = {
    KEY_CHOICE("model", channel_settings_t, model, "physical", channel_model_names,
               "Channel model. `physical` has a link budget, fading and capture. With `disc`, a "
               "packet is received within range_m, and any overlap is a collision."),
    KEY_CHOICE("modem", channel_settings_t, modem, "generic", presets,
               "Modem preset, which gives the defaults of the ten keys from range_m to listen_w. "
               "`--set channel.modem=` discards the file's own values for those keys."),
    KEY_DOUBLE("range_m", channel_settings_t, range_m, UNSET, 1, MAX_DISTANCE_M,
               "Rated range of the modem."),
    KEY_DOUBLE("bit_rate_bps", channel_settings_t, bit_rate_bps, UNSET, 0.1, 1e9,
               "Bit rate of the payload."),
    KEY_DOUBLE("preamble_s", channel_settings_t, preamble_s, UNSET, 0, 60,
               "Airtime of a packet with an empty payload."),
    KEY_INTEGER("max_bytes", channel_settings_t, max_bytes, UNSET, 2, MAX_PACKET_BYTES,
                "Maximum payload size of a packet."),
    KEY_DOUBLE("frequency_khz", channel_settings_t, frequency_khz, UNSET, 0.1, 1000,
               "Centre frequency of the modem's band."),
    KEY_DOUBLE("bandwidth_khz", channel_settings_t, bandwidth_khz, UNSET, 0.001, 1000,
               "Width of the modem's band."),
    KEY_DOUBLE("source_level_db", channel_settings_t, source_level_db, UNSET, 0, 250,
               "Source level of the modem, in dB re 1 uPa at 1 m. It has an effect only if "
               "`calibrate` is false."),
    KEY_DOUBLE(
        "ranging_sd_m", channel_settings_t, ranging_sd_m, UNSET, -1, 1e4,
        "Standard deviation of a range measurement; negative if a reception gives no range."),
    KEY_DOUBLE("send_w", channel_settings_t, send_w, UNSET, 0, 1e5,
               "Modem power draw while transmitting."),
    KEY_DOUBLE("listen_w", channel_settings_t, listen_w, UNSET, 0, 1e5,
               "Modem power draw while not transmitting."),
    KEY_DOUBLE("ranging_max_m", channel_settings_t, ranging_max_m, "0", 0, 1e4,
               "Bound of an additional, uniformly distributed error in a range measurement."),
    KEY_BOOL("calibrate", channel_settings_t, calibrate, "true",
             "Whether to calibrate the link budget so that 90% of packets arrive at range_m. The "
             "uncalibrated link budget is optimistic."),
    KEY_BOOL("fading", channel_settings_t, fading, "true",
             "Whether to apply Rician fading, drawn independently for each packet and receiver."),
    KEY_DOUBLE("rice_k", channel_settings_t, rice_k, "10", 0, 1e6,
               "Rician K factor: the direct path's power divided by the scattered power. 0 is "
               "Rayleigh fading."),
    KEY_DOUBLE("spreading", channel_settings_t, propagation.spreading, "1.5", 1, 2,
               "Exponent of the geometric spreading loss, from 1 (cylindrical) to 2 (spherical)."),
    KEY_DOUBLE("capture_db", channel_settings_t, capture_db, "10", 0, 100,
               "Capture threshold: a packet survives overlapping packets that are at least this "
               "much weaker."),
    KEY_DOUBLE(
        "loss", channel_settings_t, loss, "0", 0, 1,
        "Probability of an independent loss for each packet and receiver, counted as `noise`."),
    KEY_GROUP("burst", channel_settings_t, burst, burst_keys,
              "Loss bursts, during which one direction of one link drops every packet. They are "
              "counted as `noise`."),
    {0}};

void modem_remove_preset_keys(yaml_tree_node_t *channel) {
    for (size_t i = 0; i < PRESET_KEY_COUNT; i++)
        yaml_tree_remove_child(channel, channel_keys[FIRST_PRESET_KEY_INDEX + i].name);
}

static void apply_preset(channel_settings_t *channel) {
    const modem_preset_t *preset = &presets[channel->modem];
    settings_apply_default(&channel->range_m, preset->range_m);
    settings_apply_default(&channel->bit_rate_bps, preset->bit_rate_bps);
    settings_apply_default(&channel->preamble_s, preset->preamble_s);
    settings_apply_default(&channel->frequency_khz, preset->frequency_khz);
    settings_apply_default(&channel->bandwidth_khz, preset->bandwidth_khz);
    settings_apply_default(&channel->source_level_db, preset->source_level_db);
    settings_apply_default(&channel->ranging_sd_m, preset->ranging_sd_m);
    settings_apply_default(&channel->send_w, preset->send_w);
    settings_apply_default(&channel->listen_w, preset->listen_w);
    if (channel->max_bytes < 0)
        channel->max_bytes = preset->max_bytes;
}

static double compute_cutoff_range_m(const channel_settings_t *channel,
                                     double absorption_db_per_km) {
    const propagation_settings_t *propagation = &channel->propagation;
    return propagation->model->compute_max_range_m(propagation, channel->snr_at_1m, CUTOFF_SNR,
                                                   absorption_db_per_km);
}

static void compute_link_budget(channel_settings_t *channel, double wind_mps) {
    double noise_db = acoustics_compute_noise_db(channel->frequency_khz, wind_mps, SHIPPING_FACTOR);
    channel->absorption_db_per_km = acoustics_compute_thorp_db_per_km(channel->frequency_khz);
    if (channel->calibrate) {
        double rated_noise_db =
            acoustics_compute_noise_db(channel->frequency_khz, RATED_WIND_MPS, SHIPPING_FACTOR);
        double required_snr = acoustics_compute_required_snr(
            RATED_DELIVERY_FRACTION, channel->fading ? channel->rice_k : INFINITY);

        // The rated range describes the modem in open water, so it does not use the propagation
        // model.
        double gain = acoustics_compute_path_gain(channel->range_m, channel->propagation.spreading,
                                                  channel->absorption_db_per_km);
        channel->snr_at_1m =
            required_snr / max_double(gain, 1e-200) * power_from_db(rated_noise_db - noise_db);
    } else {
        channel->snr_at_1m = power_from_db(channel->source_level_db - noise_db -
                                           power_to_db(1000 * channel->bandwidth_khz));
    }
    channel->cutoff_range_m = compute_cutoff_range_m(channel, channel->absorption_db_per_km);
}

void modem_use_water_properties(channel_settings_t *channel, double absorption_db_per_km) {
    channel->uses_water_properties = true;
    if (channel->model == CHANNEL_PHYSICAL)
        channel->cutoff_range_m = compute_cutoff_range_m(channel, absorption_db_per_km);
}

void modem_resolve_settings(channel_settings_t *channel, double sound_speed_mps, double wind_mps) {
    apply_preset(channel);
    channel->propagation.model = propagation_models[0];
    channel->cutoff_range_m = channel->range_m;
    if (channel->model == CHANNEL_PHYSICAL)
        compute_link_budget(channel, wind_mps);
    modem_t *spec = &channel->spec;
    *spec = (modem_t)SHOAL__MODEM__INIT;
    spec->bit_rate_bps = channel->bit_rate_bps;
    spec->preamble_s = channel->preamble_s;
    spec->max_bytes = (uint32_t)channel->max_bytes;
    spec->range_m = channel->range_m;
    spec->sound_speed_mps = sound_speed_mps;
    spec->ranging_sd_m =
        rng_combine_sd(max_double(channel->ranging_sd_m, 0), channel->ranging_max_m);
}
