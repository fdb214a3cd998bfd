// The rows of the six-degree-of-freedom models, in the units of the unscaled REMUS 100.
#pragma once

#include "world/dynamics/vehicle_model.h"

// The indices of the motion state: the attitude quaternion, the body-frame velocity through the
// water, the angular rates and the actuator states.
enum {
    QW,
    QX,
    QY,
    QZ,
    SURGE,
    SWAY,
    HEAVE,
    ROLL_RATE,
    PITCH_RATE,
    YAW_RATE,
    RUDDER,
    STERN_PLANE,
    RPM,
    MOTION_ROW_COUNT
};

enum {
    ROW_MOTION = ROW_MODEL_SPECIFIC,
    ROW_DEPTH_FILTER = ROW_MOTION + MOTION_ROW_COUNT,
    ROW_DEPTH_INTEGRAL,
    ROW_PITCH_INTEGRAL,
    REMUS_ROW_COUNT,
};
