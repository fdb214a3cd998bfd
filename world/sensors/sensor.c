#include "world/sensors/sensor.h"

#define SENSORS(X) X(navigation) X(sonar) X(camera)

#define DECLARE(name) extern const sensor_t name##_sensor;
#define ENTRY(name) &name##_sensor,

SENSORS(DECLARE)
const sensor_t *const sensor_registry[] = {SENSORS(ENTRY) NULL};
const size_t sensor_count = COUNT_OF(sensor_registry) - 1;

void sensor_add_reading(const sensor_instance_t *instance, const char *name, const double *values,
                        size_t count) {
    assert(count <= MAX_READING_VALUES);
    Shoal__Reading *reading =
        message_pool_acquire(&instance->inbox->readings, instance->inbox->arena,
                             &shoal__reading__descriptor, MAX_READING_VALUES * sizeof(double));
    reading->sensor = (char *)name;
    reading->values = (double *)(reading + 1);
    reading->n_values = count;
    for (size_t i = 0; i < count; i++)
        reading->values[i] = clear_negative_zero(values[i]);
}
