// A jammer at a fixed position, whose noise propagates as a modem's signal does.
#include "world/faults/fault.h"

typedef struct {
    double north_m, east_m, level_db;
} settings_t;

static const setting_t keys[] = {
    KEY_DOUBLE("north_m", settings_t, north_m, "0", -MAX_DISTANCE_M, MAX_DISTANCE_M,
               "For `jam`: the jammer's north coordinate."),
    KEY_DOUBLE("east_m", settings_t, east_m, "0", -MAX_DISTANCE_M, MAX_DISTANCE_M,
               "For `jam`: the jammer's east coordinate."),
    KEY_DOUBLE("level_db", settings_t, level_db, "0", -100, 100,
               "For `jam`: the jammer's source level relative to a modem's. In a `disc` channel it "
               "jams within range_m at any level."),
    {0}};

static void add_jamming(const fault_t *fault, const link_transit_t *transit,
                        impairment_t *impairment) {
    const settings_t *jammer = fault->settings;
    vec_t position = {jammer->north_m, jammer->east_m};
    if (fault->is_affected[transit->receiver])
        impairment->jamming_power +=
            power_from_db(jammer->level_db) *
            impairment->get_received_power(impairment->power_context, transit, position);
}

const fault_kind_t jam_fault = {
    .name = "jam", .keys = keys, .settings_size = sizeof(settings_t), .impair_link = add_jamming};
