// Delays the packets to or from the affected vehicles, as a longer propagation path would.
#include "world/faults/fault.h"

typedef struct {
    double delay_s;
} settings_t;

static const setting_t keys[] = {
    KEY_DOUBLE("delay_s", settings_t, delay_s, "1", 0, 3600,
               "For `delay`: the time added to each packet's travel time."),
    {0}};

static void add_delay(const fault_t *fault, const link_transit_t *transit,
                      impairment_t *impairment) {
    if (fault->is_affected[transit->sender] || fault->is_affected[transit->receiver])
        impairment->delay_s += ((const settings_t *)fault->settings)->delay_s;
}

const fault_kind_t delay_fault = {.name = "delay",
                                  .keys = keys,
                                  .settings_size = sizeof(settings_t),
                                  .applies_at_transmission = true,
                                  .impair_link = add_delay};
