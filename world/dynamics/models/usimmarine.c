// The planar vehicle of MOOS-IvP's original uSimMarine. Rudder and thrust are in percent.
#include "core/math/simd.h"
#include "world/dynamics/vehicle_model.h"

enum { ROW_RUDDER = ROW_MODEL_SPECIFIC, USIMMARINE_ROW_COUNT };

#define RUDDER_RATE 40.0 // percent per second
#define THRUST_PER_MPS 20.0
#define MAX_EFFECTIVE_THRUST 40.0 // more thrust increases only the turn rate
#define ACCELERATION 0.5
#define TURN_SPEED_LOSS 0.85
#define TURN_RATE (0.7 / 50 * PI / 180) // rad/s for each percent of rudder and of thrust
#define HEADING_GAIN (1.2 * 180 / PI)

static void step_usimmarine(row_view_t rows, double step_s) {
    simd_double_t heading = ROW_GET(rows, ROW_HEADING), speed = ROW_GET(rows, ROW_SPEED);
    simd_double_t steer = ROW_GET(rows, ROW_STEER), drive = ROW_GET(rows, ROW_DRIVE);
    simd_double_t rudder_command = simd_select(
        ROW_GET(rows, ROW_STEER_AUTO) > 0, HEADING_GAIN * simd_wrap_rad(steer - heading), steer);
    simd_double_t thrust = simd_clamp(
        simd_select(ROW_GET(rows, ROW_DRIVE_AUTO) > 0, THRUST_PER_MPS * drive, drive), -100, 100);

    simd_double_t rudder = ROW_GET(rows, ROW_RUDDER);
    rudder += simd_clamp(simd_clamp(rudder_command, -100, 100) - rudder, -RUDDER_RATE * step_s,
                         RUDDER_RATE * step_s);
    simd_double_t desired_speed = simd_clamp(thrust, 0, MAX_EFFECTIVE_THRUST) *
                                  (1 / THRUST_PER_MPS) *
                                  (1 - TURN_SPEED_LOSS / 100 * simd_abs(rudder));
    simd_double_t next_speed =
        speed + simd_clamp(desired_speed - speed, -ACCELERATION * step_s, ACCELERATION * step_s);
    simd_double_t heading_change =
        simd_select(next_speed == 0, simd_broadcast(0), rudder * thrust * (TURN_RATE * step_s));

    // uSimMarine stores the mean of the old and new speeds, which halves the acceleration.
    speed = 0.5 * (speed + next_speed);
    simd_double_t course = heading + 0.5 * heading_change;
    ROW_SET(rows, ROW_NORTH,
            ROW_GET(rows, ROW_NORTH) +
                step_s * (speed * simd_cos(course) + ROW_GET(rows, ROW_CURRENT_NORTH)));
    ROW_SET(rows, ROW_EAST,
            ROW_GET(rows, ROW_EAST) +
                step_s * (speed * simd_sin(course) + ROW_GET(rows, ROW_CURRENT_EAST)));
    ROW_SET(rows, ROW_HEADING, simd_wrap_rad(heading + heading_change));
    ROW_SET(rows, ROW_SPEED, speed);
    ROW_SET(rows, ROW_RUDDER, rudder);
}

static double get_throttle(row_view_t column) {
    double gain = column.data[ROW_DRIVE_AUTO * column.stride] > 0 ? THRUST_PER_MPS : 1;
    return clamp(gain * column.data[ROW_DRIVE * column.stride] * (1 / MAX_EFFECTIVE_THRUST), 0, 1);
}

// turn_radius_m is measured at half rudder, since full rudder removes most of the speed.
const vehicle_model_t SIMD_NAME(usimmarine) = {
    .name = "usimmarine",
    .row_count = USIMMARINE_ROW_COUNT,
    .actuators = ACTUATORS(PERCENT),
    .max_speed_mps = MAX_EFFECTIVE_THRUST / THRUST_PER_MPS,
    .turn_radius_m = 2.4,
    .max_step_s = 1,
    .step = step_usimmarine,
    .default_battery = {.capacity_wh = 1000, .hotel_w = 25, .propulsion_w = 50, .sonar_w = 10},
    .get_throttle = get_throttle};
