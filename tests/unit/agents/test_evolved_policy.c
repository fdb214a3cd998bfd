// Tests the evolved follower policy's scaling and model validation.
#include "agents/policies/evolved_policy.h"
#include "tests/support/simulation_fixture.h"

static float *get_cell(float *matrix, ndm_shape_t shape, size_t row, size_t column) {
    return &matrix[row * ndm_get_column_count(shape) + column];
}

Test(evolved_policy, inputs_and_outputs_are_scaled_as_in_the_paper) {
    evolved_config_t config = {0};
    ndm_shape_t shape = evolved_config_get_shape(&config);
    float matrix[NDM_MAX_CELLS] = {0};
    *get_cell(matrix, shape, 0, 4) = 5; // the range error, to speed
    *get_cell(matrix, shape, 3, 5) = 2; // the last bearing error, to heading
    static evolved_policy_t policy;
    evolved_policy_init(&policy, evolved_policy_model_new(get_test_arena(), &config, matrix));
    evolved_policy_steer(&policy, &(follower_errors_t){.bearing_error_rad = radians(18)}, 1, 2);
    follower_setpoint_t setpoint =
        evolved_policy_steer(&policy, &(follower_errors_t){.range_error_m = 2}, 1, 2);
    expect_near(setpoint.speed_mps, 2 / (1 + exp(-2 * 5 * 2.0 / 20)), 1e-12);
    expect_near(degrees(setpoint.turn_rad), 180 * tanh(2 * 0.1), 1e-9);

    config.heading = 1;
    evolved_policy_init(&policy, evolved_policy_model_new(get_test_arena(), &config, matrix));
    expect_near(evolved_policy_steer(&policy, &(follower_errors_t){0}, 1, 2).turn_rad, -1, 1e-12);
}

Test(evolved_policy, rejects_a_model_with_inconsistent_sizes) {
    float matrix[NDM_MAX_CELLS] = {0};
    error_info_t error;
    model_t *model =
        evolved_policy_model_new(get_test_arena(), &(evolved_config_t){.hidden = 3}, matrix);
    cr_expect(evolved_policy_check_model(model, &error));
    static const uint32_t invalid_sizes[] = {0, 5, 10, 51, UINT32_MAX};
    for (size_t i = 0; i < COUNT_OF(invalid_sizes); i++) {
        model->networks[0]->sizes[0] = invalid_sizes[i];
        cr_expect_not(evolved_policy_check_model(model, &error));
    }
}
