#include "world/dynamics/battery.h"

const setting_t battery_keys[] = {
    KEY_DOUBLE("capacity_wh", battery_settings_t, capacity_wh, UNSET, 0, 1e9,
               "Battery capacity; 0 means unlimited. The default depends on the vehicle model."),
    KEY_DOUBLE("hotel_w", battery_settings_t, hotel_w, UNSET, 0, 1e7,
               "Constant power draw of the computers and navigation (hotel load). The default "
               "depends on the vehicle model."),
    KEY_DOUBLE("propulsion_w", battery_settings_t, propulsion_w, UNSET, 0, 1e7,
               "Propulsion power draw at full throttle. It scales with the cube of the propeller "
               "speed. The default depends on the vehicle model."),
    KEY_DOUBLE("sonar_w", battery_settings_t, sonar_w, UNSET, 0, 1e7,
               "Sonar power draw while the sonar is on. The default depends on the vehicle model."),
    {0}};
