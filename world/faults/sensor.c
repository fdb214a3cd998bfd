// Disables a sensor without notifying its vehicle: a sonar or camera detects nothing, and
// navigation repeats its last fix.
#include "world/sensors/sensor.h"
#include "world/faults/fault.h"

typedef struct {
    int sensor;
} settings_t;

static const setting_t keys[] = {KEY_REGISTRY("sensor", settings_t, sensor, "sonar",
                                              sensor_registry,
                                              "For `sensor`: the sensor that fails."),
                                 {0}};

static bool disables_sensor(const fault_t *fault, size_t sensor_index) {
    return (size_t)((const settings_t *)fault->settings)->sensor == sensor_index;
}

const fault_kind_t sensor_fault = {.name = "sensor",
                                   .keys = keys,
                                   .settings_size = sizeof(settings_t),
                                   .disables_sensor = disables_sensor};
