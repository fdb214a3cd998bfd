// The REMUS 100 in six degrees of freedom, after Fossen's model, and its Froude-scaled sibling.
// docs/models.md lists where this departs from the source.
#include "world/dynamics/models/remus.h"

#include "core/math/simd.h"
#include "world/dynamics/models/remus_autopilot.h"

// The hull is a neutrally buoyant spheroid of 1.6 m by 0.19 m. All constants are in SI units.
#define WATER_DENSITY 1026.0
#define MASS 31.0293849758
#define CG_DEPTH 0.02
#define RIGHTING_MOMENT (MASS * 9.81 * CG_DEPTH)
#define IY 4.02776931678
#define JX (0.112016079763 + MASS * CG_DEPTH * CG_DEPTH)
#define JY (IY + MASS * CG_DEPTH * CG_DEPTH)
#define ADDED_SWAY 29.4376366157
#define ADDED_ROLL 0.0336048239288
#define ADDED_PITCH 3.42621011472
#define M11 (MASS + 0.838908593338)
#define M22 (MASS + ADDED_SWAY)
#define M44 (JX + ADDED_ROLL)
#define M55 (JY + ADDED_PITCH)
#define M66 (IY + ADDED_PITCH)
#define M15 (MASS * CG_DEPTH)

#define ROLL_DAMPING 0.588519364914
#define PITCH_DAMPING 10.7872672433
#define HULL_PRESSURE (0.5 * WATER_DENSITY * 0.2128)
#define ZERO_LIFT_DRAG 0.0559596191421
#define LIFT_SLOPE 0.265996794236
#define INDUCED_DRAG 2.68050430471
#define CROSS_FLOW_DRAG 9.33941035877
#define RUDDER_LIFT 3.41145
#define STERN_PLANE_LIFT 4.77603
#define FIN_ARM 0.8
#define FIN_TIME_CONSTANT 0.1
#define PROPELLER_DIAMETER 0.14
#define PROPELLER_THRUST                                                                           \
    (WATER_DENSITY * PROPELLER_DIAMETER * PROPELLER_DIAMETER * PROPELLER_DIAMETER *                \
     PROPELLER_DIAMETER)

// The interceptor's length scale is 5.84. Its speeds and times scale by the square root of that.
#define INTERCEPTOR_TIME_SCALE 2.4166091947189146

typedef struct {
    simd_double_t x, y, z;
} simd_vec3_t;

static inline simd_vec3_t vec3_cross(simd_vec3_t a, simd_vec3_t b) {
    return (simd_vec3_t){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Returns the world's downward unit vector in the body frame, given the motion state `x`.
static inline simd_vec3_t compute_down_in_body(const simd_double_t *x) {
    return (simd_vec3_t){2 * (x[QX] * x[QZ] - x[QW] * x[QY]), 2 * (x[QY] * x[QZ] + x[QW] * x[QX]),
                         1 - 2 * (x[QX] * x[QX] + x[QY] * x[QY])};
}

static inline simd_vec3_t body_to_world(const simd_double_t *x, simd_vec3_t body_vector) {
    simd_vec3_t axis = {x[QX], x[QY], x[QZ]}, first_cross = vec3_cross(axis, body_vector),
                second_cross = vec3_cross(axis, first_cross);
    return (simd_vec3_t){body_vector.x + 2 * (x[QW] * first_cross.x + second_cross.x),
                         body_vector.y + 2 * (x[QW] * first_cross.y + second_cross.y),
                         body_vector.z + 2 * (x[QW] * first_cross.z + second_cross.z)};
}

// Computes the sway force and yaw moment over 21 strips, summed in pairs about the hull's midpoint.
static inline void compute_cross_flow_drag(simd_double_t sway, simd_double_t yaw_rate,
                                           simd_double_t *force, simd_double_t *moment) {
    *force = sway * simd_abs(sway);
    *moment = simd_broadcast(0);
#pragma GCC unroll 10
    for (int station = 1; station <= 10; station++) {
        double arm = 0.08 * station;
        simd_double_t fore = sway + arm * yaw_rate, aft = sway - arm * yaw_rate;
        fore *= simd_abs(fore);
        aft *= simd_abs(aft);
        *force += fore + aft;
        *moment += arm * (fore - aft);
    }
    *force *= -CROSS_FLOW_DRAG;
    *moment *= -CROSS_FLOW_DRAG;
}

// Writes the time derivative of the motion state `x` to `rate`. Returns the velocity through the
// water, in the world frame.
static inline simd_vec3_t compute_derivatives(const simd_double_t *restrict x,
                                              const controls_t *controls,
                                              simd_double_t *restrict rate) {
    // simd_atan and simd_exp are called first, since every live register is spilled around a call.
    // Flow from astern is treated like flow from ahead.
    simd_double_t u = x[SURGE], v = x[SWAY], w = x[HEAVE];
    simd_double_t xz_speed_squared = u * u + w * w, speed_squared = xz_speed_squared + v * v;
    simd_double_t speed = simd_sqrt(speed_squared);
    simd_double_t angle_of_attack = simd_atan(w / (simd_abs(u) + 1e-30));
    simd_double_t low_speed_factor = simd_exp(-3 * speed);
    simd_double_t p = x[ROLL_RATE], q = x[PITCH_RATE], r = x[YAW_RATE];
    simd_double_t surge_sign = simd_select(u < 0, simd_broadcast(-1), simd_broadcast(1));

    // Hull lift and drag, each divided by the speed in the x-z plane.
    simd_double_t pressure = HULL_PRESSURE * speed_squared / simd_sqrt(xz_speed_squared + 1e-30);
    simd_double_t lift = pressure * (LIFT_SLOPE * angle_of_attack);
    simd_double_t drag = pressure * (ZERO_LIFT_DRAG + (INDUCED_DRAG * LIFT_SLOPE * LIFT_SLOPE) *
                                                          angle_of_attack * angle_of_attack);
    simd_double_t cross_force, cross_moment;
    compute_cross_flow_drag(v, r, &cross_force, &cross_moment);

    // Propeller and fins.
    simd_double_t propeller_rps = x[RPM] * (1.0 / 60),
                  signed_rps_squared = propeller_rps * simd_abs(propeller_rps);
    simd_double_t advance = simd_max(propeller_rps, simd_broadcast(0)) * speed *
                            (0.944 / (0.6632 * PROPELLER_DIAMETER));
    simd_double_t thrust =
        PROPELLER_THRUST * (0.4566 * signed_rps_squared + (0.1798 - 0.4566) * advance);
    simd_double_t torque = PROPELLER_THRUST * PROPELLER_DIAMETER *
                           (0.0700 * signed_rps_squared + (0.0312 - 0.0700) * advance);
    simd_double_t rudder_force = -RUDDER_LIFT * surge_sign * (u * u + v * v) * x[RUDDER];
    simd_double_t stern_plane_force =
        -STERN_PLANE_LIFT * surge_sign * xz_speed_squared * x[STERN_PLANE];

    // Coriolis terms of the rigid body.
    simd_vec3_t velocity = {u, v, w}, angular_velocity = {p, q, r};
    simd_vec3_t momentum = {MASS * u + M15 * q, MASS * v - M15 * p, MASS * w};
    simd_vec3_t angular_momentum = {JX * p - M15 * v, JY * q + M15 * u, IY * r};
    simd_vec3_t coriolis_force = vec3_cross(angular_velocity, momentum);
    simd_vec3_t coriolis_moment = vec3_cross(velocity, momentum),
                gyroscopic_moment = vec3_cross(angular_velocity, angular_momentum);

    simd_vec3_t down = compute_down_in_body(x);
    simd_double_t f1 = 0.9 * thrust + rudder_force * x[RUDDER] +
                       stern_plane_force * x[STERN_PLANE] - coriolis_force.x +
                       (surge_sign * lift * w - drag * u) - low_speed_factor * (M11 / 20) * u;
    simd_double_t f2 = rudder_force + cross_force - coriolis_force.y + ADDED_SWAY * w * p -
                       low_speed_factor * (M22 / 20) * v;
    simd_double_t f3 = stern_plane_force - (M22 / 20) * w - coriolis_force.z - ADDED_SWAY * v * p -
                       (lift * simd_abs(u) + drag * w);
    simd_double_t f4 = 0.1 * torque - ROLL_DAMPING * p - RIGHTING_MOMENT * down.y -
                       coriolis_moment.x - gyroscopic_moment.x;
    simd_double_t f5 = FIN_ARM * stern_plane_force - PITCH_DAMPING * q + RIGHTING_MOMENT * down.x -
                       coriolis_moment.y - gyroscopic_moment.y - (ADDED_ROLL - ADDED_PITCH) * p * r;
    simd_double_t f6 = -FIN_ARM * rudder_force + cross_moment - M66 * r - coriolis_moment.z -
                       gyroscopic_moment.z - (ADDED_PITCH - ADDED_ROLL) * p * q;

    // The mass matrix couples surge with pitch, and sway with roll.
    const double surge_pitch = 1 / (M11 * M55 - M15 * M15), sway_roll = 1 / (M22 * M44 - M15 * M15);
    rate[SURGE] = M55 * surge_pitch * f1 - M15 * surge_pitch * f5;
    rate[PITCH_RATE] = M11 * surge_pitch * f5 - M15 * surge_pitch * f1;
    rate[SWAY] = M44 * sway_roll * f2 + M15 * sway_roll * f4;
    rate[ROLL_RATE] = M22 * sway_roll * f4 + M15 * sway_roll * f2;
    rate[HEAVE] = f3 * (1 / M22);
    rate[YAW_RATE] = f6 * (1 / M66);

    rate[QW] = -0.5 * (x[QX] * p + x[QY] * q + x[QZ] * r);
    rate[QX] = 0.5 * (x[QW] * p + x[QY] * r - x[QZ] * q);
    rate[QY] = 0.5 * (x[QW] * q + x[QZ] * p - x[QX] * r);
    rate[QZ] = 0.5 * (x[QW] * r + x[QX] * q - x[QY] * p);
    rate[RUDDER] = (controls->rudder - x[RUDDER]) * (1 / FIN_TIME_CONSTANT);
    rate[STERN_PLANE] = (controls->stern_plane - x[STERN_PLANE]) * (1 / FIN_TIME_CONSTANT);
    rate[RPM] = controls->rpm - x[RPM];
    return body_to_world(x, velocity);
}

// Advances `x` by one classical Runge-Kutta step of `h` seconds. Returns the displacement through
// the water.
static simd_vec3_t integrate_rk4(simd_double_t *x, const controls_t *controls, double h) {
    static const double weights[] = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6},
                        stage_fractions[] = {0.5, 0.5, 1, 0};
    simd_double_t stage_state[MOTION_ROW_COUNT], initial_state[MOTION_ROW_COUNT],
        rate[MOTION_ROW_COUNT];
    simd_vec3_t displacement = {simd_broadcast(0), simd_broadcast(0), simd_broadcast(0)};
#pragma GCC unroll 13
    for (int i = 0; i < MOTION_ROW_COUNT; i++)
        stage_state[i] = initial_state[i] = x[i];
    for (int stage = 0; stage < 4; stage++) {
        simd_vec3_t velocity = compute_derivatives(stage_state, controls, rate);
        double weight = h * weights[stage], stage_step = h * stage_fractions[stage];
        displacement = (simd_vec3_t){displacement.x + weight * velocity.x,
                                     displacement.y + weight * velocity.y,
                                     displacement.z + weight * velocity.z};
#pragma GCC unroll 13
        for (int i = 0; i < MOTION_ROW_COUNT; i++) {
            stage_state[i] = initial_state[i] + stage_step * rate[i];
            x[i] += weight * rate[i];
        }
    }

    // The quaternion's norm is close to 1, so one Newton iteration normalises it.
    simd_double_t normalisation_factor =
        1.5 - 0.5 * (x[QW] * x[QW] + x[QX] * x[QX] + x[QY] * x[QY] + x[QZ] * x[QZ]);
    for (int i = QW; i <= QZ; i++)
        x[i] *= normalisation_factor;
    return displacement;
}

static void step_scaled_remus(row_view_t rows, double step_s, double time_scale) {
    double h = step_s / time_scale, length_scale = time_scale * time_scale;
    simd_double_t x[MOTION_ROW_COUNT];
#pragma GCC unroll 13
    for (int i = 0; i < MOTION_ROW_COUNT; i++)
        x[i] = ROW_GET(rows, ROW_MOTION + i);
    controls_t controls = SIMD_NAME(remus_run_autopilot)(rows, x, h, time_scale);
    simd_vec3_t displacement = integrate_rk4(x, &controls, h);
#pragma GCC unroll 13
    for (int i = 0; i < MOTION_ROW_COUNT; i++)
        ROW_SET(rows, ROW_MOTION + i, x[i]);

    // Add the current's displacement, and clamp the depth between the surface and the seabed.
    ROW_SET(rows, ROW_NORTH,
            ROW_GET(rows, ROW_NORTH) +
                (length_scale * displacement.x + step_s * ROW_GET(rows, ROW_CURRENT_NORTH)));
    ROW_SET(rows, ROW_EAST,
            ROW_GET(rows, ROW_EAST) +
                (length_scale * displacement.y + step_s * ROW_GET(rows, ROW_CURRENT_EAST)));
    simd_double_t depth = ROW_GET(rows, ROW_DEPTH) + length_scale * displacement.z;
    ROW_SET(rows, ROW_DEPTH, simd_max(depth, simd_broadcast(0)));

    simd_vec3_t down = compute_down_in_body(x);
    ROW_SET(rows, ROW_ROLL_SINE, down.y);
    ROW_SET(rows, ROW_ROLL_COSINE, down.z);
    ROW_SET(rows, ROW_SPEED,
            time_scale * simd_sqrt(x[SURGE] * x[SURGE] + x[SWAY] * x[SWAY] + x[HEAVE] * x[HEAVE]));
    ROW_SET(rows, ROW_PITCH, simd_asin(simd_clamp(-down.x, -1, 1)));
    ROW_SET(
        rows, ROW_HEADING,
        simd_atan2(2 * (x[QX] * x[QY] + x[QW] * x[QZ]), 1 - 2 * (x[QY] * x[QY] + x[QZ] * x[QZ])));
}

static void init_scaled_remus(row_view_t rows, double time_scale) {
    simd_double_t half_heading = 0.5 * ROW_GET(rows, ROW_HEADING);
    ROW_SET(rows, ROW_MOTION + QW, simd_cos(half_heading));
    ROW_SET(rows, ROW_MOTION + QZ, simd_sin(half_heading));
    ROW_SET(rows, ROW_MOTION + SURGE, ROW_GET(rows, ROW_SPEED) / time_scale);
    ROW_SET(rows, ROW_DEPTH_FILTER, ROW_GET(rows, ROW_DEPTH) / (time_scale * time_scale));
}

static double get_throttle(row_view_t column) {
    return fabs(column.data[(ROW_MOTION + RPM) * column.stride]) * (1 / RPM_LIMIT);
}

// Under Froude scaling, energy scales with the eighth power of the time scale, and power with the
// seventh. The interceptor's values are rounded.
#define BATTERY_remus100                                                                           \
    { .capacity_wh = 1000, .hotel_w = 25, .propulsion_w = 100, .sonar_w = 10 }
#define BATTERY_interceptor                                                                        \
    { .capacity_wh = 1160e3, .hotel_w = 12e3, .propulsion_w = 48e3, .sonar_w = 4.8e3 }

// Defines a model. The depth autopilot limits max_step_s: at twice that step, the stern plane
// oscillates between its limits.
#define SCALED_REMUS(symbol, model_name, time_scale)                                               \
    static void init_##symbol(row_view_t rows) {                                                   \
        init_scaled_remus(rows, time_scale);                                                       \
    }                                                                                              \
    static void step_##symbol(row_view_t rows, double step_s) {                                    \
        step_scaled_remus(rows, step_s, time_scale);                                               \
    }                                                                                              \
    const vehicle_model_t SIMD_NAME(symbol) = {.name = (model_name),                               \
                                               .row_count = REMUS_ROW_COUNT,                       \
                                               .actuators = ACTUATORS(FINS),                       \
                                               .max_speed_mps = MAX_SPEED * (time_scale),          \
                                               .turn_radius_m =                                    \
                                                   18.5 * (time_scale) * (time_scale),             \
                                               .max_step_s = 0.1 * (time_scale),                   \
                                               .init_state = init_##symbol,                        \
                                               .step = step_##symbol,                              \
                                               .default_battery = BATTERY_##symbol,                \
                                               .get_throttle = get_throttle};

SCALED_REMUS(remus100, "remus100", 1.0)
SCALED_REMUS(interceptor, "interceptor", INTERCEPTOR_TIME_SCALE)
