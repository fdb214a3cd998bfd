// Steps the vehicle models directly, and compares them with tables from their reference
// implementations.
#include "tests/support/reference_table.h"
#include "tests/support/simulation_fixture.h"
#include "world/dynamics/models/remus.h"

#include <string.h>

typedef struct {
    const vehicle_model_t *model;
    double rows[REMUS_ROW_COUNT];
} vehicle_fixture_t;

static vehicle_fixture_t vehicle_fixture_new(const char *model_name) {
    int model_index = 0;
    size_t simd_width = 1;
    while (strcmp(vehicle_models[model_index]->name, model_name) != 0)
        model_index++;
    vehicle_fixture_t vehicle = {dynamics_select_model(model_index, &simd_width), {0}};
    assert(vehicle.model->row_count <= REMUS_ROW_COUNT);
    return vehicle;
}

static void vehicle_fixture_step(vehicle_fixture_t *vehicle, double step_s) {
    vehicle->model->step((row_view_t){vehicle->rows, 1}, step_s);
}

enum {
    ROLL_INDEX = 3,
    YAW_INDEX = 5,
    POSE_STATE_COUNT = 6,
    TRACK_STATE_COUNT = 12,
    REFERENCE_STATE_COUNT = 15
};
static const char *const state_names[REFERENCE_STATE_COUNT] = {
    "north", "east", "down", "roll", "pitch",  "yaw",   "u",  "v",
    "w",     "p",    "q",    "r",    "rudder", "stern", "rpm"};

static double get_remus_state(const vehicle_fixture_t *vehicle, int state_index) {
    const double *rows = vehicle->rows;
    const double pose[] = {rows[ROW_NORTH], rows[ROW_EAST],
                           rows[ROW_DEPTH], atan2(rows[ROW_ROLL_SINE], rows[ROW_ROLL_COSINE]),
                           rows[ROW_PITCH], rows[ROW_HEADING]};
    return state_index < POSE_STATE_COUNT
               ? pose[state_index]
               : rows[ROW_MOTION + SURGE + state_index - POSE_STATE_COUNT];
}

static double compute_state_difference(int state_index, double a, double b) {
    return state_index >= ROLL_INDEX && state_index <= YAW_INDEX ? wrap_rad(a - b) : a - b;
}

static void set_remus_command(vehicle_fixture_t *vehicle, const reference_table_t *table,
                              size_t row) {
    vehicle->rows[ROW_STEER] = reference_get_number(table, row, "rudder_cmd");
    vehicle->rows[ROW_DIVE] = reference_get_number(table, row, "stern_cmd");
    vehicle->rows[ROW_DRIVE] = reference_get_number(table, row, "rpm_cmd");
}

// Returns a REMUS 100 whose first `given_state_count` states come from `row` of `table`.
static vehicle_fixture_t create_remus_from_row(const reference_table_t *table, size_t row,
                                               int given_state_count) {
    vehicle_fixture_t vehicle = vehicle_fixture_new("remus100");
    double x[REFERENCE_STATE_COUNT] = {0}, *motion = vehicle.rows + ROW_MOTION;
    for (int i = 0; i < given_state_count; i++)
        x[i] = reference_get_number(table, row, state_names[i]);
    memcpy(vehicle.rows + ROW_NORTH, x, ROLL_INDEX * sizeof *x);
    memcpy(motion + SURGE, x + POSE_STATE_COUNT,
           (REFERENCE_STATE_COUNT - POSE_STATE_COUNT) * sizeof *x);
    double cr = cos(x[3] / 2), sr = sin(x[3] / 2), cp = cos(x[4] / 2), sp = sin(x[4] / 2),
           cy = cos(x[5] / 2), sy = sin(x[5] / 2);
    motion[QW] = cr * cp * cy + sr * sp * sy;
    motion[QX] = sr * cp * cy - cr * sp * sy;
    motion[QY] = cr * sp * cy + sr * cp * sy;
    motion[QZ] = cr * cp * sy - sr * sp * cy;
    set_remus_command(&vehicle, table, row);
    return vehicle;
}

Test(dynamics, remus100_derivatives_match_in_still_water_and_forward_flow) {
    const double delta_s = 2e-6;
    reference_table_t table = reference_table_read("remus100/derivatives");
    double max_error = 0;
    size_t compared_count = 0;
    for (size_t row = 0; row < table.row_count; row++) {
        if (reference_get_number(&table, row, "current_speed") != 0 ||
            reference_get_number(&table, row, "u") <= 0)
            continue;
        vehicle_fixture_t after = create_remus_from_row(&table, row, REFERENCE_STATE_COUNT),
                          before = after;
        vehicle_fixture_step(&after, delta_s);
        vehicle_fixture_step(&before, -delta_s);
        for (int i = 0; i < REFERENCE_STATE_COUNT; i++) {
            double rate = compute_state_difference(i, get_remus_state(&after, i),
                                                   get_remus_state(&before, i)) /
                          (2 * delta_s);
            double expected = reference_get_number(&table, row, FORMAT("d_%s", state_names[i]));
            double error = (rate - expected) / (1 + fabs(expected));
            cr_expect(fabs(error) < 1e-7, "row %zu: d_%s is %.10g, not %.10g", row, state_names[i],
                      rate, expected);
            max_error = max_abs_error(max_error, error);
        }
        compared_count++;
    }
    cr_expect_geq(compared_count, 20);
    cr_log_info("remus100 derivatives: %zu states, worst error %.2g", compared_count, max_error);
}

// The bounds are about three times those of a plain RK4 on Euler angles.
static void expect_remus_trajectories(double step_s, double position_tolerance_m,
                                      double angle_tolerance_rad, double velocity_tolerance) {
    static const char *const names[] = {"acceleration", "turning_circle", "zigzag"};
    double max_errors[TRACK_STATE_COUNT / 3] = {0};
    for (size_t name_index = 0; name_index < COUNT_OF(names); name_index++) {
        reference_table_t table = reference_table_read(FORMAT("remus100/%s", names[name_index]));
        vehicle_fixture_t vehicle = create_remus_from_row(&table, 0, TRACK_STATE_COUNT);
        for (size_t row = 1; row < table.row_count; row++) {
            for (int64_t tick = 0; tick < time_to_tick_ceil(1, step_s); tick++)
                vehicle_fixture_step(&vehicle, step_s);
            for (int i = 0; i < TRACK_STATE_COUNT; i++)
                max_errors[i / 3] = max_abs_error(
                    max_errors[i / 3],
                    compute_state_difference(i, get_remus_state(&vehicle, i),
                                             reference_get_number(&table, row, state_names[i])));
            set_remus_command(&vehicle, &table, row);
        }
    }
    expect_between(max_errors[0], 0, position_tolerance_m);
    expect_between(max_errors[1], 0, angle_tolerance_rad);
    expect_between(max_abs_error(max_errors[2], max_errors[3]), 0, velocity_tolerance);
    cr_log_info("remus100 tracks at %g s: %.2g m, %.2g rad, %.2g m/s or rad/s", step_s,
                max_errors[0], max_errors[1], max_abs_error(max_errors[2], max_errors[3]));
}

Test(dynamics, remus100_matches_the_reference_trajectories) {
    expect_remus_trajectories(0.1, 2e-3, 2e-4, 6e-4);
    expect_remus_trajectories(0.02, 3e-6, 3e-7, 3e-7);
}

typedef struct {
    double speed_mps, turn_dps, radius_m; // in the horizontal plane
} steady_state_t;

static steady_state_t run_to_steady_state(const char *model_name, double rpm, double rudder_deg) {
    vehicle_fixture_t vehicle = vehicle_fixture_new(model_name);
    vehicle.rows[ROW_DEPTH] = 1000;
    vehicle.model->init_state((row_view_t){vehicle.rows, 1});
    vehicle.rows[ROW_DRIVE] = rpm;
    vehicle.rows[ROW_STEER] = radians(rudder_deg);
    for (int tick = 0; tick < 6000; tick++)
        vehicle_fixture_step(&vehicle, 0.1);
    double heading_rad = vehicle.rows[ROW_HEADING];
    vec_t start = {vehicle.rows[ROW_NORTH], vehicle.rows[ROW_EAST]};
    vehicle_fixture_step(&vehicle, 0.1);
    double speed_mps =
        vec_distance(start, (vec_t){vehicle.rows[ROW_NORTH], vehicle.rows[ROW_EAST]}) / 0.1;
    double turn_rate = wrap_rad(vehicle.rows[ROW_HEADING] - heading_rad) / 0.1;
    return (steady_state_t){speed_mps, degrees(turn_rate), speed_mps / turn_rate};
}

Test(dynamics, remus100_reaches_the_reference_speeds) {
    static const double cases[][2] = {{300, 0.486},  {500, 0.831},  {750, 1.254}, {1000, 1.674},
                                      {1250, 2.093}, {1525, 2.554}, {9000, 2.554}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_near(run_to_steady_state("remus100", cases[i][0], 0).speed_mps, cases[i][1], 0.0005);
}

// The reference gives three digits of the turn rate; one is 4.65 where this model makes 4.6447.
Test(dynamics, remus100_matches_the_reference_turns) {
    static const struct {
        double rpm, rudder_deg;
        steady_state_t expected;
    } cases[] = {{1525, 5, {2.544, 3.61, 40.4}},  {1525, 10, {2.528, 5.90, 24.6}},
                 {1525, 15, {2.506, 7.78, 18.5}}, {1525, 60, {2.506, 7.78, 18.5}},
                 {1000, 15, {1.645, 4.65, 20.3}}, {500, 15, {0.818, 1.82, 25.7}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        steady_state_t actual = run_to_steady_state("remus100", cases[i].rpm, cases[i].rudder_deg);
        expect_near(actual.speed_mps, cases[i].expected.speed_mps, 0.0005);
        expect_near(actual.turn_dps, cases[i].expected.turn_dps, 0.006);
        expect_near(actual.radius_m, cases[i].expected.radius_m, 0.05);
    }
}

Test(dynamics, interceptor_reaches_12_knots_with_a_108_m_turn_radius) {
    double knots = run_to_steady_state("interceptor", 1e4, 0).speed_mps / KNOT_MPS;
    double radius_m = run_to_steady_state("interceptor", 1e4, 15).radius_m;
    expect_near(knots, 12, 0.01);
    expect_near(radius_m, 108, 0.5);
    cr_log_info("interceptor: %.3f knots, %.1f m", knots, radius_m);
}

Test(dynamics, usimmarine_matches_the_reference_tracks) {
    static const char *const names[] = {"straight", "turn", "zigzag"};
    double position_error_m = 0, heading_error_deg = 0, speed_mps = 0;
    for (size_t name_index = 0; name_index < COUNT_OF(names); name_index++) {
        reference_table_t table =
            reference_table_read(FORMAT("usimmarine/legacy_%s", names[name_index]));
        vehicle_fixture_t vehicle = vehicle_fixture_new("usimmarine");
        for (size_t row = 0; row < table.row_count; row++) {
            vehicle.rows[ROW_STEER] = reference_get_number(&table, row, "rudder");
            vehicle.rows[ROW_DRIVE] = reference_get_number(&table, row, "thrust");
            vehicle_fixture_step(&vehicle, 0.1);
            position_error_m = max_abs_error(
                position_error_m, vehicle.rows[ROW_EAST] - reference_get_number(&table, row, "x"));
            position_error_m = max_abs_error(
                position_error_m, vehicle.rows[ROW_NORTH] - reference_get_number(&table, row, "y"));
            heading_error_deg = max_abs_error(
                heading_error_deg,
                degrees(wrap_rad(vehicle.rows[ROW_HEADING] -
                                 radians(reference_get_number(&table, row, "heading")))));
            speed_mps = max_abs_error(speed_mps, vehicle.rows[ROW_SPEED] -
                                                     reference_get_number(&table, row, "speed"));
        }
    }
    expect_between(position_error_m, 0, 1e-9);
    expect_between(heading_error_deg, 0, 1e-9);
    expect_between(speed_mps, 0, 1e-9);
    cr_log_info("usimmarine tracks: %.2g m, %.2g deg", position_error_m, heading_error_deg);
}

// The reference model gives 35 times the drag astern, and a lift that flips with the heave's sign.
Test(dynamics, drag_is_symmetric_ahead_and_astern) {
    vehicle_fixture_t vehicles[2];
    for (int i = 0; i < 2; i++) {
        vehicle_fixture_t *vehicle = &vehicles[i];
        *vehicle = vehicle_fixture_new("remus100");
        vehicle->rows[ROW_DEPTH] = 100;
        vehicle->rows[ROW_SPEED] = i ? -0.5 : 0.5;
        vehicle->model->init_state((row_view_t){vehicle->rows, 1});
        for (int tick = 0; tick < 600; tick++)
            vehicle_fixture_step(vehicle, 0.1);
    }
    expect_between(vehicles[0].rows[ROW_NORTH], 5, 15);
    expect_near(vehicles[1].rows[ROW_NORTH], -vehicles[0].rows[ROW_NORTH], 1e-6);
    expect_near(vehicles[1].rows[ROW_DEPTH], 100, 0.05);
}
