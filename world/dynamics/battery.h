// The settings of `vehicles.N.battery`: the capacity and the power draw of each load.
#pragma once

#include "core/config/settings.h"

typedef struct {
    double capacity_wh, hotel_w, propulsion_w, sonar_w;
} battery_settings_t;

extern const setting_t battery_keys[];
