// An example sensor, which measures the noise level at the vehicle's position.
#include "world/objects/noise.h"
#include "world/sensors/sensor.h"

typedef struct {
    struct hydrophone {
        bool fitted;
        double sd_db;
    } hydrophone;
} settings_t;

static const setting_t hydrophone_keys[] = {
    KEY_BOOL("fitted", struct hydrophone, fitted, "false", "Whether the vehicle has a hydrophone."),
    KEY_DOUBLE("sd_db", struct hydrophone, sd_db, "1", 0, 100,
               "Standard deviation of the error of a hydrophone reading."),
    {0}};

static const setting_t keys[] = {
    KEY_GROUP("hydrophone", settings_t, hydrophone, hydrophone_keys,
              "A sensor that measures the noise level, in dB above ambient."),
    {0}};

static void read_noise_level(const sensor_instance_t *instance) {
    const struct hydrophone *hydrophone = &((const settings_t *)instance->settings)->hydrophone;
    if (!hydrophone->fitted)
        return;
    const world_state_t *state = instance->world_state;
    rng_t rng = rng_fork(instance->rng, (uint64_t)state->tick);
    double level_db = power_to_db(noise_compute_ratio(state, &state->bodies[instance->vehicle])) +
                      hydrophone->sd_db * rng_normal_pair(&rng).north;
    sensor_add_reading(instance, "hydrophone", &level_db, 1);
}

const sensor_t hydrophone_sensor = {.name = "hydrophone",
                                    .keys = keys,
                                    .settings_size = sizeof(settings_t),
                                    .write_observation = read_noise_level};
