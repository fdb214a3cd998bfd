// The vehicle model interface. A model is one file in models/, written with core/math/simd.h and
// compiled once for each lane count, plus one entry in VEHICLE_MODELS in dynamics_batch.c.
#pragma once

#include "proto/messages.h"
#include "world/dynamics/battery.h"

// Each row of a block holds one quantity for all the vehicles of one model.
enum {
    // The inputs. Angles are in radians. An AUTO row is 1 when the following row holds an autopilot
    // setpoint, and 0 when it holds an actuator command.
    ROW_STEER_AUTO,
    ROW_STEER,
    ROW_DIVE_AUTO,
    ROW_DIVE,
    ROW_DRIVE_AUTO,
    ROW_DRIVE,
    ROW_CURRENT_NORTH,
    ROW_CURRENT_EAST,

    // The state, which the digest covers. The roll is the angle of (ROLL_COSINE, ROLL_SINE).
    ROW_NORTH,
    ROW_EAST,
    ROW_DEPTH,
    ROW_HEADING,
    ROW_PITCH,
    ROW_ROLL_SINE,
    ROW_ROLL_COSINE,
    ROW_SPEED,          // through the water
    ROW_MODEL_SPECIFIC, // the first model-specific row
};

// A view of one SIMD vector of consecutive vehicles. `stride` is the element count between rows.
typedef struct {
    double *data;
    size_t stride;
} row_view_t;

#define ROW_GET(rows, row) simd_load((rows).data + (size_t)(row) * (rows).stride)
#define ROW_SET(rows, row, value) simd_store((rows).data + (size_t)(row) * (rows).stride, value)

typedef struct {
    const char *name; // the value of `vehicles.N.model`
    size_t row_count;
    Shoal__Actuators actuators;
    double max_speed_mps, turn_radius_m;
    double max_step_s;
    // Initialises the model-specific rows from the common ones. May be NULL.
    void (*init_state)(row_view_t rows);
    void (*step)(row_view_t rows, double step_s);
    battery_settings_t default_battery; // the defaults of `vehicles.N.battery`
    // Returns one vehicle's throttle in [0, 1]. NULL for a model without propulsion.
    double (*get_throttle)(row_view_t column);
} vehicle_model_t;

extern const vehicle_model_t *const vehicle_models[]; // the scalar variants; ends with NULL
